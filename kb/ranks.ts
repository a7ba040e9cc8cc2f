// The order of work within a round, as levels: everything ranks above what it needs from the same position.
//
// A need is firm or loose. Inside a cycle the loose needs are dropped, and the members are levelled by the firm ones
// from a common base. Firm cycles are recursive predicates, which share a rank; any other is refused at load.
import type { Place } from '../logic/source.ts';
import { stronglyConnected } from './digraph.ts';
import { calleesOf, dependencies } from './graph.ts';
import { memoised } from './memo.ts';
import type { Goal, Key, Pattern, PatternOf, Program } from './program.ts';
import { goalsIn, isFluent, patternsIn, subpatterns } from './walk.ts';

export interface Need {
  readonly on: string;
  readonly firm: boolean;
  readonly place: Place;
}

/** Stands for the windows that a call of a predicate reads, so that they are not copied to every caller. */
const windowsOf = (key: Key): string => `${key} windows`;

/** The events of a pattern. One is firm if it can complete a match, and so is needed at the match's own position. */
export function eventNeeds(pattern: Pattern, firm = true): Need[] {
  if (pattern.kind === 'event') return [{ on: pattern.event, firm, place: pattern.place }];
  const parts = subpatterns(pattern);
  const waits = pattern.kind === 'deadline' || pattern.kind === 'throughout';
  const endsWithLast = pattern.kind === 'seq' || pattern.kind === 'lookback';
  return parts.flatMap((part, index) =>
    eventNeeds(part, firm && !waits && (!endsWithLast || index === parts.length - 1)),
  );
}

const hasContext = (pattern: Pattern): pattern is PatternOf<'inside' | 'throughout'> => 'context' in pattern;

const contextNeeds = (pattern: Pattern): Need[] =>
  patternsIn(pattern)
    .filter(hasContext)
    .map(({ context, place }) => ({ on: context.fluent, firm: false, place }));

function needsOf(program: Program): Map<string, Need[]> {
  const graph = dependencies(program);
  const windowNeeds = (goals: readonly Goal[], firm: boolean): Need[] =>
    goals.flatMap((goal) => {
      const callees = graph.mayCall(goal).filter((key) => !isFluent(program.predicates.get(key)!));
      const needed = goal.kind === 'window' ? [goal.event] : callees.map(windowsOf);
      return needed.map((on) => ({ on, firm, place: goal.place }));
    });
  const ownNeeds = (goal: Goal): Need[] => {
    const { place } = goal;
    if (goal.kind === 'window') return [{ on: goal.event, firm: true, place }];
    if (goal.kind !== 'span')
      return graph.mayCall(goal).map((on) => ({ on, firm: calleesOf(goal).includes(on), place }));
    return (goal.until ? [goal.from, goal.until] : [goal.from]).flatMap((pattern) => [
      ...eventNeeds(pattern).map((need) => ({ ...need, firm: true })),
      ...contextNeeds(pattern),
      ...windowNeeds(goalsIn(pattern), true),
    ]);
  };

  const needs = new Map<string, Need[]>();
  for (const { key, rules } of program.events.values()) {
    needs.set(
      key,
      rules.flatMap(({ pattern, body }) => [
        ...eventNeeds(pattern),
        ...contextNeeds(pattern),
        ...windowNeeds([...goalsIn(pattern), ...goalsIn(body)], false),
      ]),
    );
  }
  for (const key of program.predicates.keys()) {
    needs.set(key, graph.goalsOf(key).flatMap(ownNeeds));
    needs.set(windowsOf(key), windowNeeds(graph.goalsOf(key), true));
  }
  return needs;
}

export const ranks: (program: Program) => ReadonlyMap<Key, number> = memoised((program: Program) => {
  const needs = needsOf(program);
  const needed = (node: string): string[] => needs.get(node)!.map(({ on }) => on);
  const levels = new Map<Key, number>();
  // The lowest rank that lies above a node.
  const above = new Map<string, number>();
  const clearing = (nodes: readonly string[], least: number): number =>
    nodes.reduce((rank, node) => Math.max(rank, above.get(node) ?? 0), least);

  for (const cycle of stronglyConnected(needs.keys(), needed)) {
    const members = new Set(cycle);
    const base = clearing(cycle.flatMap(needed), 0);
    const firmlyNeeded = (node: string): string[] =>
      needs.get(node)!.flatMap(({ on, firm }) => (firm && members.has(on) ? [on] : []));
    for (const peers of cycle.length === 1 ? [cycle] : stronglyConnected(cycle, firmlyNeeded)) {
      const rank = clearing(peers.flatMap(firmlyNeeded), base);
      for (const node of peers) {
        const isDefinition = program.events.has(node) || program.predicates.has(node);
        if (isDefinition) levels.set(node, rank);
        above.set(node, isDefinition ? rank + 1 : rank);
      }
    }
    const top = clearing(cycle, base);
    for (const node of cycle) above.set(node, top);
  }
  return levels;
});
