import type { Draft } from '../draft.ts';
import { calleesOf, dependencies } from '../graph.ts';
import type { Goal } from '../program.ts';
import { misuse } from '../report.ts';
import { isFluent, ownGoalsIn } from '../walk.ts';

const isNow = (goal: Goal): boolean => goal.kind === 'calendar' && goal.name === 'now';

/** A state is kept up to date by its changes, and the present time changes with no event to say so. */
export function checkClockUse({ program, report }: Draft): void {
  const readers = dependencies(program).reaching(isNow, (predicate) => !isFluent(predicate));
  const check = (body: Goal, what: string): void => {
    for (const goal of ownGoalsIn(body)) {
      const reader = calleesOf(goal).find((key) => readers.has(key));
      if (!isNow(goal) && reader === undefined) continue;
      const subject = reader === undefined ? 'now/1' : `${reader} reads now/1, which`;
      report.add(
        misuse(
          goal.place,
          `${subject} has no meaning in ${what}`,
          'use weekly, lasting or a window to follow the clock',
        ),
      );
    }
  };
  for (const { kind, clauses } of [...program.predicates.values()].filter(isFluent)) {
    for (const { body } of clauses) check(body, `a ${kind}`);
  }
  for (const { pattern, body } of program.constraints) if (!pattern) check(body, 'a never with no pattern');
}
