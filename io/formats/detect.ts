import type { InputFormat } from '../options.ts';

const EXTENSIONS: readonly (readonly [RegExp, InputFormat])[] = [
  [/\.(?:csv|tsv|tab)$/i, 'csv'],
  [/\.(?:situ|pl|terms)$/i, 'terms'],
];
const TELLING_LENGTH = 4096;

/** The format, by the file's name or else its first lines. Undefined if more of the text is needed. */
export function detectFormat(name: string, head: string, isWhole: boolean): InputFormat | undefined {
  const stem = name.replace(/\.gz$/i, '');
  const byName = EXTENSIONS.find(([extension]) => extension.test(stem))?.[1];
  if (byName !== undefined) return byName;
  const text = head.trimStart().slice(0, TELLING_LENGTH);
  if (/^\[\s*(?:[{\]]|$)/.test(text)) return 'json';
  if (!isWhole && !text.includes('\n') && head.length < TELLING_LENGTH) return undefined;
  if (text.startsWith('{')) return /^\{ *\n|^\{.*[,{[] *\n +["{]/.test(text) ? 'json' : 'jsonl';
  if (/\.(?:jsonl?|ndjson)$/i.test(stem) || /^\{"/m.test(text)) return 'jsonl';
  return /^(?:%|\/\*|[a-z]\w*\( *\n|[a-z'][^\n]*[\s)]at\s[^\n]*\.\s*(?:%.*)?(?:\n|$))/.test(text) ? 'terms' : 'csv';
}
