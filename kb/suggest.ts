// Did you mean?
import { distance } from 'fastest-levenshtein';
import type { Key } from './program.ts';

/** The candidate that is nearest to a word, if it is near enough to be a slip of the hand. */
function nearest(word: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let least = Math.max(word.length < 3 ? 0 : word.length < 5 ? 1 : 2, Math.floor(word.length / 3)) + 1;
  const letters = (text: string): string => text.split('').toSorted().join('');
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - word.length) >= least) continue;
    let cost = distance(word.toLowerCase(), candidate.toLowerCase());
    // Two letters that changed places are one slip.
    if (cost === 2 && letters(word) === letters(candidate)) cost = 1;
    if (cost < least) [best, least] = [candidate, cost];
  }
  return best;
}

export const nameOfKey = (key: Key): string => key.slice(0, key.lastIndexOf('/'));

/** Among keys: the same name with another arity, or else a similar name, with the same arity if there is one. */
export function suggestKey(key: Key, keys: Iterable<Key>): string | undefined {
  const name = nameOfKey(key);
  const arity = key.slice(name.length);
  const all = [...keys];
  const names = [...all.filter((other) => other.endsWith(arity)), ...all].map(nameOfKey);
  const meant = nearest(name, names);
  if (meant === undefined) return undefined;
  const namesakes = all.includes(meant + arity) ? [meant + arity] : all.filter((other) => nameOfKey(other) === meant);
  return `did you mean ${namesakes.join(' or ')}?`;
}

/** Among a short, fixed list of words: the nearest, or else all of them. */
export function suggestWord(word: string, words: readonly string[]): string {
  const meant = nearest(word, words);
  return meant === undefined ? `use one of ${words.join(', ')}` : `did you mean ${meant}?`;
}
