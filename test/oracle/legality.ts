// Section 6.5: the violations that one state has and an earlier one had not.
import { Fault } from '../../logic/fault.ts';
import { distinct, NONE } from './bindings.ts';
import { presentView, solve } from './goals.ts';
import { violationOf } from './rounds.ts';
import type { Run } from './run.ts';
import type { Violation, World } from './world.ts';

/** The violations of the constraints that have no pattern. Throws a Fault if one cannot be evaluated. */
export function standingViolations(run: Run, { round }: World): Violation[] {
  if (!round) return [];
  const violations = run.program.constraints
    .filter(({ pattern }) => !pattern)
    .flatMap((constraint) => {
      const solutions = solve(constraint.body, NONE, {
        ...presentView(run, round, constraint.joins),
        strict: 'directly',
      });
      return Array.from(solutions, (bindings) => violationOf(constraint, bindings));
    });
  return distinct(violations, ({ id }) => id);
}

/** Throws a Fault if a constraint cannot be evaluated. */
export function addedViolations(run: Run, before: World, after: World): Violation[] {
  const old = new Set(standingViolations(run, before).map(({ id }) => id));
  const breaches = after.breaches.slice(before.breaches.length).map((breach) => {
    if (breach === 'fault') throw new Fault('a constraint could not be evaluated');
    return breach;
  });
  const once = distinct(breaches, ({ id }) => id);
  return [
    ...run.either('whether two matches of a never in one step are one violation', breaches, once),
    ...standingViolations(run, after).filter(({ id }) => !old.has(id)),
  ];
}

/** The result, or undefined if there was a fault. */
export function unlessFault<T>(compute: () => T): T | undefined {
  try {
    return compute();
  } catch (error) {
    if (error instanceof Fault) return undefined;
    throw error;
  }
}
