// Whether two reactions surely give the same facts, fluents, events and sends, as sets, in either order: they do if
// their footprints do not clash.
import { type Access, footprintOf } from './footprint.ts';
import { dependencies } from './graph.ts';
import { entryOf, memoised } from './memo.ts';
import type { Goal, Program, Reaction } from './program.ts';
import { mayUnify } from './term-index.ts';
import { goalsIn } from './walk.ts';

const WRITES: ReadonlySet<string> = new Set<Goal['kind']>(['assert', 'retract', 'retractall', 'emit']);

const writers = memoised((program: Program) => dependencies(program).reaching(({ kind }) => WRITES.has(kind)));

/** Whether steps can reach `assert`, `retract`, `retractall` or `emit`. */
export function hasEffects(program: Program, steps: Goal): boolean {
  return goalsIn(steps).some(
    (goal) => WRITES.has(goal.kind) || (goal.kind === 'call' && writers(program).has(goal.predicate)),
  );
}

/** Accesses of one manner commute with each other, except `reorder`. */
export const mannersClash = (a: Access['manner'], b: Access['manner']): boolean => a !== b || a === 'reorder';

const clash = (a: Access, b: Access): boolean => mannersClash(a.manner, b.manner) && mayUnify(a.args, b.args);

const verdicts = memoised((program: Program) => {
  const footprint = memoised((reaction: Reaction) => {
    const byTarget = new Map<Access['target'], Access[]>();
    for (const access of footprintOf(program, reaction)) entryOf(byTarget, access.target, () => []).push(access);
    return byTarget;
  });
  return memoised((a: Reaction) =>
    memoised((b: Reaction) =>
      [...footprint(a)].every(([target, own]) =>
        (footprint(b).get(target) ?? []).every((other) => !own.some((access) => clash(access, other))),
      ),
    ),
  );
});

export const knownToCommute = (program: Program, a: Reaction, b: Reaction): boolean => verdicts(program)(a)(b);
