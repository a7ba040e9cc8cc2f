// The log's names as a rule file spells them. Input matches names whatever their case, spaces and punctuation.
import { looseName } from '../logic/loose-name.ts';

const wordsOf = (name: string): string[] => name.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

/** `ER Triage` as `er_triage`. A name that needs no quotes stays, and so does one that would need them anyway. */
export function tidied(name: string): string {
  const snake = lowerWords(name).join('_');
  return /^[a-z]\w*$/.test(name) || !/^[a-z]\w*$/.test(snake) || looseName(snake) !== looseName(name) ? name : snake;
}

export const lowerWords = (name: string): string[] =>
  wordsOf(name.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').toLowerCase());

/** The name that a user means, spelt exactly or else loosely. */
export function meant<Item>(wanted: string, items: readonly Item[], nameOf: (item: Item) => string): Item | undefined {
  return (
    items.find((item) => nameOf(item) === wanted) ?? items.find((item) => looseName(nameOf(item)) === looseName(wanted))
  );
}

/** `name`, or else the first of `name_2`, `name_3`... that is free. It is then taken. */
export function claim(name: string, taken: Set<string>): string {
  let free = name;
  for (let number = 2; taken.has(free); number++) free = `${name}_${number}`;
  taken.add(free);
  return free;
}
