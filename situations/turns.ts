// The order in which the reactions that are ready together run.
import { compareTuples } from '../logic/order.ts';
import { byStart, type Occurrence } from '../engine/runtime/derivations.ts';
import type { State } from '../engine/runtime/state.ts';
import { type CompiledReaction, NO_SOLUTION, type Solution } from './reactions.ts';

/** One reaction, with its matches oldest first. */
export interface Turn {
  readonly reaction: CompiledReaction;
  readonly matches: Occurrence[];
}

/** The turns in groups of equal priority, highest first, and each group in source order. */
export function groupsOf(matches: readonly Occurrence[], reactions: readonly CompiledReaction[]): Turn[][] {
  const priority = (match: Occurrence): number => reactions[match.clause]!.reaction.priority;
  const sorted = matches.toSorted(
    (a, b) => priority(b) - priority(a) || a.clause - b.clause || a.position - b.position || byStart(a, b),
  );
  const groups: Turn[][] = [];
  sorted.forEach((match, index) => {
    const previous = sorted[index - 1];
    if (previous === undefined || priority(previous) !== priority(match)) groups.push([]);
    const group = groups.at(-1)!;
    if (previous?.clause === match.clause) group.at(-1)!.matches.push(match);
    else group.push({ reaction: reactions[match.clause]!, matches: [match] });
  });
  return groups;
}

const UNCONDITIONAL = [NO_SOLUTION];

/** The solutions of `if`, in standard order. Each but the first must be tested again when its run comes. */
export function solutionsOf(state: State, { condition }: CompiledReaction, match: Occurrence): readonly Solution[] {
  if (condition === undefined) return UNCONDITIONAL;
  const solutions = condition.solve(state, match);
  return solutions.length > 1 ? solutions.sort(compareTuples) : solutions;
}
