// A Program keeps its clauses by kind. This puts them back as they were written, with what only the text has.
import type { CompileOptions } from '../../kb/compile.ts';
import { entryOf } from '../../kb/memo.ts';
import { has } from '../../kb/syntax.ts';
import { numberOf } from '../../logic/reader/literals.ts';
import { readClauses, tokensOf } from '../../logic/reader/read.ts';
import type { Place, Source } from '../../logic/source.ts';
import type { Term } from '../../logic/term.ts';
import { commentsOf } from '../comments.ts';

export interface Written<Item> {
  readonly item: Item;
  readonly comment: string;
  /** The numbers that its clause spells with a unit, and never without one. */
  readonly durations: ReadonlySet<Term>;
}

function durationsAt({ source, from, to }: Place): Set<Term> {
  const numbers = [...tokensOf(source.text.slice(from, to))].filter(({ type }) => type === 'number');
  const hasUnit = (text: string): boolean => /^[\d_.]+(?:ms|s|min|h|d|w)$/.test(text);
  const durations = new Set<Term>(numbers.filter(({ text }) => hasUnit(text)).map((token) => numberOf(token, source)));
  for (const token of numbers) if (!hasUnit(token.text)) durations.delete(numberOf(token, source));
  return durations;
}

/** An included file's items stand in place of its directive. The comment of a clause with no item goes to the next. */
export function inSourceOrder<Item extends { readonly place: Place }>(
  items: readonly Item[],
  root: Source,
  load: CompileOptions['load'],
): Written<Item>[] {
  const byFile = new Map<string, Item[]>();
  for (const item of items) entryOf(byFile, item.place.source.file, () => []).push(item);
  const written: Written<Item>[] = [];
  const seen = new Set<string>();
  let comment = '';
  const visit = (source: Source): void => {
    if (seen.has(source.file) || (source !== root && source.text === root.text)) return;
    seen.add(source.file);
    const waiting = (byFile.get(source.file) ?? []).sort((a, b) => a.place.from - b.place.from).reverse();
    const comments = commentsOf(source.text);
    for (const clause of readClauses(source).clauses) {
      comment = `${comment}\n${comments.get(clause.from) ?? ''}`.trim();
      const included = has(clause, ':-', 1) && has(clause.args[0]!, 'include', 1) && clause.args[0]!.args[0]!.term;
      if (typeof included === 'string') visit(load!(included, source.file));
      const durations = durationsAt(clause);
      for (; waiting.length > 0 && waiting.at(-1)!.place.from < clause.to; comment = '')
        written.push({ item: waiting.pop()!, comment, durations });
    }
  };
  visit(root);
  return written;
}
