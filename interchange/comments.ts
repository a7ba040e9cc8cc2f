import { tokensOf } from '../logic/reader/read.ts';

const bare = (comment: string): string =>
  comment.startsWith('%') ? comment.replace(/^%+ ?/, '').trimEnd() : comment.slice(2, -2).trim();

/** The comments before and inside each clause, and after it on its last line, by the offset of its first token. */
export function commentsOf(text: string): Map<number, string> {
  const comments = new Map<number, string[]>();
  let lines: string[] = [];
  let last = lines;
  let state: 'between' | 'inside' | 'after' = 'between';
  for (const { type, text: spelling, offset } of tokensOf(text)) {
    if (type === 'comment') (state === 'after' ? last : lines).push(bare(spelling));
    else if (type === 'space') state = state === 'after' && spelling.includes('\n') ? 'between' : state;
    else if (type === 'end') [last, lines, state] = [lines, [], 'after'];
    else if (state !== 'inside') {
      comments.set(offset, lines);
      state = 'inside';
    }
  }
  if (state !== 'inside') for (const line of lines) last.push(line);
  return new Map(Array.from(comments, ([offset, found]) => [offset, found.join('\n').trim()]));
}
