// The two ways in which a state changes: by a round, and by the steps of one reaction.
import type { Constraint, Goal, Pattern, Reaction } from '../../kb/program.ts';
import { CLOCK, type Signal, type Span, stepsOf } from '../signals.ts';
import { and, FALSE, type Formula, not, or, TRUE } from '../smt/formula.ts';
import type { Value } from '../smt/symbols.ts';
import { fails, fluentHolds, solve, solveEach } from './goals.ts';
import { conditionOf, type Path, type Setting, somePath, startIn, unifyAll } from './path.ts';
import { match, matchThen, type Round } from './patterns.ts';
import type { World } from './world.ts';

/** A round as far as it follows from one signal. */
export function roundOf(setting: Setting, signal: Signal, args: readonly Value[], world?: World): Round {
  return { signal, args, company: new Set(), world: world?.duringRound(), id: setting.symbols.fresh() };
}

/** The whole round: edges come several at once, and nothing is assumed of what the clock brings together. */
export function wholeRound(setting: Setting, signal: Signal, args: readonly Value[], world: World): Round {
  const { edges, events, all } = setting.signals;
  const timers = all.filter((other) => !edges.has(other) && !events.includes(other));
  const company = new Set(edges.has(signal) ? edges.keys() : timers.includes(signal) ? timers : []);
  return { ...roundOf(setting, signal, args, world), company };
}

function spanAfter(setting: Setting, { store, goal, rule }: Span, round: Round, world: World): World {
  const matches = (pattern: Pattern | undefined, keys: readonly Value[], surely: boolean): Formula => {
    const inner = { ...setting, surely, joins: rule.joins, faults: undefined, accesses: undefined };
    const keyed = (path: Path): Path[] => unifyAll(inner, path, goal.keys, keys);
    if (pattern === undefined) return FALSE;
    return somePath(inner, () =>
      pattern === goal.from
        ? match(inner, pattern, startIn(undefined), round).flatMap(keyed)
        : keyed(startIn(undefined)).flatMap((path) => match(inner, pattern, path, round)),
    );
  };
  const mayExpire = goal.lasting !== undefined && round.company.has(CLOCK);
  const surelyOpens = goal.lasting === undefined || typeof goal.lasting === 'number';
  return world.between(store, (keys, held) => [
    or(
      mayExpire ? FALSE : and(held, not(matches(goal.until, keys, false))),
      surelyOpens ? matches(goal.from, keys, true) : FALSE,
    ),
    or(and(held, not(matches(goal.until, keys, true))), matches(goal.from, keys, false)),
  ]);
}

export const changedIn = ({ signals }: Setting, { signal, company }: Round): Set<string> =>
  new Set([signal, ...company].flatMap((each) => [...signals.changedBy(each)]));

export function afterRound(setting: Setting, round: Round, before: World): World {
  const spans = new Map([...setting.signals.spans.values()].map((span) => [span.store, span]));
  return [...changedIn(setting, round)].reduce(
    (world, store) => (spans.has(store) ? spanAfter(setting, spans.get(store)!, round, world) : world.forget(store)),
    before,
  );
}

/** That an edge with these values lies between two states. */
export function edgeBetween(
  setting: Setting,
  signal: Signal,
  values: readonly Value[],
  before: World,
  after: World,
): Formula {
  const { kind, fluent } = setting.signals.edges.get(signal)!;
  const [without, within] = kind === 'began' ? [before, after] : [after, before];
  const opposite = { ...setting, surely: !setting.surely };
  return and(
    conditionOf(fluentHolds(setting, fluent, values, startIn(within))),
    not(somePath(opposite, () => fluentHolds(opposite, fluent, values, startIn(without)))),
  );
}

export const about = (setting: Setting, { joins }: Reaction | Constraint): Setting => ({ ...setting, joins });

/** A reaction's matches. By the time that it runs, the state that they were made in may have passed. */
export function triggers(setting: Setting, reaction: Reaction, path: Path, round?: Round): Path[] {
  const start = { ...path, bindings: new Map(), effects: [] };
  return matchThen(about(setting, reaction), reaction.pattern, reaction.filter, start, round);
}

export const enabled = (setting: Setting, reaction: Reaction, matches: readonly Path[]): Path[] =>
  solveEach(about(setting, reaction), reaction.condition, matches);

/** That some steps have no solution, or fault, on a path. */
export function failing(setting: Setting, steps: Goal, path: Path): Formula {
  const faults: Formula[] = [];
  solve({ ...setting, faults }, steps, { ...path, condition: TRUE });
  return or(fails(setting, steps, path), ...faults);
}

/** The ways in which a reaction's steps, or its `on_failure`, can succeed. */
export const runs = (setting: Setting, reaction: Reaction, matches: readonly Path[]): Path[] => {
  const ready = enabled(setting, reaction, matches);
  return stepsOf(reaction).flatMap((steps) => solveEach(about(setting, reaction), steps, ready));
};

/** The violations of a constraint on a state; with `identity`, only that one. */
export function violations(
  setting: Setting,
  constraint: Constraint,
  world: World,
  identity?: readonly Value[],
): Path[] {
  const paths = solve(about(setting, constraint), constraint.body, startIn(world));
  return identity ? paths.flatMap((path) => unifyAll(setting, path, constraint.identity, identity)) : paths;
}
