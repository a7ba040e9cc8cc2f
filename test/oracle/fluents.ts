// Section 5: what holds after a round, worked out afresh.
import type { GoalOf, Key } from '../../kb/program.ts';
import { compareTuples } from '../../logic/order.ts';
import { durationOf } from './arithmetic.ts';
import { type Bindings, groupBy, merge, only, resolveAll, type Tuple, tupleKey } from './bindings.ts';
import { consequences, fixpoint, presentView, type View } from './goals.ts';
import { type Facts, isBefore, type Round } from './history.ts';
import { type Match, oldestFirst, type Owner, type Scope, scopeOf } from './matches.ts';
import { endsOf, matchesOf } from './patterns.ts';
import type { Run } from './run.ts';
import { fluentsOf, nodesOf } from './syntax.ts';

export interface Span {
  readonly goal: GoalOf<'span'>;
  readonly from: Owner;
  readonly until?: Owner;
}

export function spansOf({ program }: Run): Span[] {
  return fluentsOf(program).flatMap(({ key: head, clauses }) =>
    clauses.flatMap(({ body, joins }) =>
      nodesOf(body)
        .filter((node) => node.kind === 'span')
        .map((goal) => ({
          goal,
          from: { head, joins, pattern: goal.from },
          until: goal.until && { head, joins, pattern: goal.until },
        })),
    ),
  );
}

export function tuplesHolding(run: Run, round: Round, facts: Facts, fluent: Key): Tuple[] {
  const view = {
    ...presentView(run, round, new Set(), facts),
    span: spanSolutions,
    onFault: () => (round.faulted = true),
  };
  const cycle = run.dependencies.cycleOf(fluent);
  if (cycle.length > 0) return run.note('recursive fluent', fixpoint(cycle, view).get(fluent)!);
  return consequences(fluent, view).toSorted(compareTuples);
}

/** The matches of a span's `from`, oldest first, each with the time at which it would run out. */
export function openings({ goal, from }: Span, run: Run, round: Round): (Match & { due: number })[] {
  return oldestFirst(matchesOf(goal.from, scopeOf(run, round, from))).flatMap((match) => {
    const duration = goal.lasting === undefined ? Infinity : durationOf(goal.lasting, match.bindings);
    return duration === undefined ? [] : [{ ...match, due: match.end.time + Math.max(duration, 0) }];
  });
}

export const hasRunOut = ({ end, due }: Match & { due: number }, line: Scope['line']): boolean =>
  line.some((round) => round.expiry && round.time >= due && isBefore(end, round));

/** A span holds for a key if nothing has ended it since its newest opening. */
function spanSolutions(goal: GoalOf<'span'>, bindings: Bindings, { run, round }: View): Bindings[] {
  const span = spansOf(run).find((each) => each.goal === goal)!;
  const ends = span.until && endsOf([span.until.pattern], scopeOf(run, round, span.until));
  return groupBy(openings(span, run, round), (match) => tupleKey(resolveAll(goal.keys, match.bindings))).flatMap(
    (group) => {
      const newest = group.at(-1)!;
      if (hasRunOut(newest, round.line)) {
        run.occurred.add('span lasting');
        return [];
      }
      return merge(bindings, only(goal.keys, newest.bindings)).filter((keyed) => {
        const closings = ends?.(keyed).filter((end) => isBefore(newest.end, end)) ?? [];
        return run.note('span until', closings).length === 0;
      });
    },
  );
}
