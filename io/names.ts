import { looseName } from '../logic/loose-name.ts';
import { LayoutError, listNames, quote } from './errors.ts';

/** The spellings that stand for the first of `wanted` that has any. Exact spellings come before all others. */
export function spellingsOf(wanted: readonly string[], present: readonly string[]): string[] {
  const exact = wanted.find((name) => present.includes(name));
  if (exact !== undefined) return present.filter((name) => name === exact);
  for (const loose of wanted.map(looseName)) {
    const found = present.filter((name) => looseName(name) === loose);
    if (found.length > 0) return found;
  }
  return [];
}

export const ambiguity = (name: string, spellings: readonly string[]): string =>
  `${quote(name)} could be any of ${listNames(spellings)}; spell one of them exactly, or rename the others`;

export const missingField = (field: string, owner: string, present: Iterable<string>): LayoutError =>
  new LayoutError(`no field ${quote(field)}, which ${owner} declares; the file has ${listNames(present)}`);
