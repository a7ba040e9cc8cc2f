import { memoise } from './bounded-memo.ts';

/** A name without its letter case, spaces and punctuation. Names that start with `$` match only exactly. */
export const looseName = memoise((name: string): string => {
  if (name.startsWith('$')) return name;
  const folded = name.normalize('NFKC').toLowerCase();
  return folded.replace(/[^\p{L}\p{M}\p{N}]/gu, '') || name;
});
