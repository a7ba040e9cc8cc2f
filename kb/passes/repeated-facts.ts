import type { Draft } from '../draft.ts';
import { entryOf } from '../memo.ts';
import type { Fact } from '../program.ts';
import { factKey, isClause } from './lower-clauses.ts';

/** A helper keeps its duplicates. The rows of a table share one place, and may repeat. */
export function warnOfRepeatedFacts({ program, report, written }: Draft): void {
  for (const { key, kind, facts, clauses } of program.predicates.values()) {
    const all = written.get(key) ?? [];
    if (kind === 'helper' || all.length <= facts.length + clauses.length) continue;
    const firsts = new Map<string, Fact>();
    const rows = new Set(all.flatMap(({ place }, index) => (place === all[index - 1]?.place ? [place] : [])));
    for (const fact of all) {
      if (isClause(fact) || rows.has(fact.place)) continue;
      const first = entryOf(firsts, factKey(fact), () => fact);
      if (first === fact) continue;
      const related = [{ place: first.place, message: 'it is first given here' }];
      report.warn('redundant', fact.place, `this fact of ${key} is given twice`, 'remove it', related);
    }
  }
}
