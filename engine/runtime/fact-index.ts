// Facts that never change are indexed once for all runs, on whichever arguments the rules look them up by.
import { entryOf, memoised } from '../../kb/memo.ts';
import type { Fact, Predicate } from '../../kb/program.ts';
import { KeyMap } from './key-map.ts';

/** One level for each indexed argument, and under the last the facts, oldest first. */
export type FactIndex = KeyMap<FactIndex> | readonly Fact[];

const indexesOf = memoised((_predicate: Predicate) => new Map<string, FactIndex>());

export function factIndex(predicate: Predicate, columns: readonly number[]): FactIndex {
  if (columns.length === 0) return predicate.facts;
  return entryOf(indexesOf(predicate), columns.join(), () => {
    const root = new KeyMap<FactIndex>();
    for (const fact of predicate.facts) {
      let level: FactIndex = root;
      for (const column of columns) {
        const make = (): FactIndex => (column === columns.at(-1) ? [] : new KeyMap());
        level = entryOf(level as KeyMap<FactIndex>, fact.args[column]!, make);
      }
      (level as Fact[]).push(fact);
    }
    return root;
  });
}
