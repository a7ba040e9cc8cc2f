// An aggregate's result is a function of its keys and the state, the same wherever the aggregate is written alike.
// A count or a sum over one dynamic predicate is also followed through each assert and retract.
import { entryOf } from '../../kb/memo.ts';
import type { AggregateSpec, GoalOf } from '../../kb/program.ts';
import { termsOfSpec } from '../../kb/walk.ts';
import { Compound, listOf, type Term, Var } from '../../logic/term.ts';
import { and, type Formula, ite, not, or, real, TRUE } from '../smt/formula.ts';
import type { Value } from '../smt/symbols.ts';
import { calculate } from './arithmetic.ts';
import { opaque, solve } from './goals.ts';
import { assume, isBound, type Path, type Setting, startIn, unifyAll, valuesOf } from './path.ts';
import type { Tally, World } from './world.ts';

type Aggregate = GoalOf<'aggregate'>;

const MOST_COPIES = real(2000);

/** The same for aggregates that differ only in their variables' names. */
function shapeOf({ joins }: Setting, { goal, keys }: Aggregate, spec: AggregateSpec, bound: boolean[]): string {
  const numbers = new Map<Var, number>(keys.map((key, index) => [key, index]));
  const hasWindow = goal.kind !== 'call';
  return JSON.stringify([keys.length, bound, goal, spec], (name, part: unknown) => {
    if (name === 'place') return undefined;
    if (typeof part === 'bigint') return { integer: String(part) };
    return part instanceof Var
      ? { variable: entryOf(numbers, part, () => numbers.size), joins: hasWindow && joins.has(part) }
      : part;
  });
}

function tallyOf(
  setting: Setting,
  whole: Aggregate,
  spec: AggregateSpec,
  keys: Value[],
  path: Path,
): Tally | undefined {
  const { goal } = whole;
  if (goal.kind !== 'call' || setting.program.predicates.get(goal.predicate)!.kind !== 'dynamic') return undefined;
  if (goal.args.some((arg) => arg instanceof Compound)) return undefined;
  if (spec.kind !== 'count' && !(spec.kind === 'sum' && spec.of instanceof Var)) return undefined;
  const share = (fact: readonly Value[]): string => {
    const [fitted] = unifyAll(setting, { ...path, condition: TRUE }, goal.args, fact);
    if (!fitted) return '0.0';
    const { value, defined } = calculate(setting, fitted, spec.kind === 'count' ? 1 : spec.of);
    return ite(and(fitted.condition, defined), value, '0.0');
  };
  return {
    store: goal.predicate,
    name: shapeOf(setting, whole, spec, []),
    keys,
    isCount: spec.kind === 'count',
    share,
  };
}

function totalOf(world: World, tally: Tally): Value {
  const total = world.tally(tally);
  return `(n ${tally.isCount ? total : ite(`(and (integral ${total}) (safe ${total}))`, total, `(rounded ${total} 1)`)})`;
}

/** True of any state: if no fact takes anything from a total, then no one or two of them add up to more than it. */
export function partsOfTotals(setting: Setting, goal: Aggregate, world: World): Formula[] {
  const { symbols, program } = setting;
  return goal.specs.flatMap((spec) => {
    const { mark } = symbols;
    const [keys, path] = valuesOf(setting, startIn(world), goal.keys);
    const tally = tallyOf(setting, goal, spec, keys, path);
    if (!tally || keys.length > 0) return [];
    const { arity } = program.predicates.get(tally.store)!;
    const [one, other] = [symbols.several(arity), symbols.several(arity)];
    const both = `(+ ${tally.share(one)} ${ite(symbols.allEqual(one, other), '0.0', tally.share(other))})`;
    const held = world.holds(tally.store, one);
    return or(
      symbols.exists(mark, and(held, `(< ${tally.share(one)} 0.0)`)),
      not(symbols.exists(mark, and(held, world.holds(tally.store, other), `(> ${both} ${world.tally(tally)})`))),
    );
  });
}

/** What holds of a result, whatever the state. */
function boundsOf(setting: Setting, { goal }: Aggregate, spec: AggregateSpec, result: Value, path: Path): Path[] {
  if (spec.kind === 'count' || spec.kind === 'count_distinct') {
    const most = goal.kind === 'window' && goal.window.kind === 'latest' ? real(goal.window.count) : '';
    return assume(path, `((_ is n) ${result})`, `(<= 0.0 (v ${result}) ${most})`);
  }
  const isMember =
    ['min', 'max', 'percentile'].includes(spec.kind) && !('witness' in spec && spec.witness !== undefined);
  if (!isMember) return [path];
  return solve(setting, goal, path).flatMap((solved) => {
    const { value, defined } = calculate(setting, solved, spec.of);
    return assume({ ...solved, bindings: path.bindings }, defined, `(= ${result} (n ${value}))`);
  });
}

/** Guesses at a group whose members are all alike. */
function guessed(setting: Setting, { goal, specs }: Aggregate, results: readonly Value[], path: Path): Path[] {
  const { symbols } = setting;
  const isCounted = specs.some(({ kind }) => kind.startsWith('count'));
  const copies = isCounted ? symbols.fresh() : symbols.literal(1);
  const members = solve(setting, goal, path).flatMap((solved) => {
    const equations = specs.map((spec, index): Formula => {
      const result = results[index]!;
      if (spec.kind.startsWith('count')) return `(= ${result} ${copies})`;
      const [term] = termsOfSpec(spec);
      if (spec.kind === 'first' || spec.kind === 'last')
        return `(= ${result} ${valuesOf(setting, solved, [term!])[0][0]})`;
      if (spec.kind === 'list' || spec.kind === 'set')
        return `(= ${result} ${valuesOf(setting, solved, [listOf([term!])])[0][0]})`;
      if (spec.kind === 'stddev' || termsOfSpec(spec).length > 1) return TRUE;
      const { value, defined } = calculate(setting, solved, term!);
      return and(defined, `(= ${result} (n ${spec.kind === 'sum' ? `(* (v ${copies}) ${value})` : value}))`);
    });
    const causes = solved.causes.map((cause, index) => (index < path.causes.length ? cause : { ...cause, copies }));
    return assume({ ...solved, causes }, ...equations, `(whole ${copies})`, `(<= 1.0 (v ${copies}) ${MOST_COPIES})`);
  });
  const canBeEmpty = specs.every(({ kind }) => kind.startsWith('count') || kind === 'sum');
  return [...(canBeEmpty ? assume(path, ...results.map((result) => `(= ${result} (n 0.0))`)) : []), ...members];
}

export function aggregate(setting: Setting, goal: Aggregate, start: Path): Path[] {
  const { symbols, signals, surely } = setting;
  const bound = goal.keys.map((key) => isBound(start, [key]));
  const [keys, path] = valuesOf(setting, start, goal.keys);
  const holders = goal.specs.map((): Term => new Var());
  const deliver = (from: Path, results: readonly Value[]): Path[] =>
    unifyAll(setting, from, holders, results).flatMap((held) =>
      unifyAll(setting, held, [goal.result], valuesOf(setting, held, [goal.listed ? listOf(holders) : holders[0]!])[0]),
    );
  if (setting.origins) {
    const results = symbols.several(holders.length);
    return surely ? [] : guessed(setting, goal, results, path).flatMap((guess) => deliver(guess, results));
  }

  const version = path.world?.version(signals.reads(goal));
  const isPlainCount = goal.specs.every(({ kind }) => kind === 'count') && ['call', 'window'].includes(goal.goal.kind);
  const faults: Formula[] = [];
  if (isPlainCount) solve({ ...setting, surely: false, faults }, goal.goal, path);
  if (!isPlainCount || faults.length > 0) opaque(setting, path, [], goal);
  if (surely && !(isPlainCount && faults.length === 0 && version !== undefined && !bound.includes(false))) return [];

  const results = goal.specs.map((spec) => {
    if (version === undefined) return symbols.fresh();
    const tally = tallyOf(setting, goal, spec, keys, path);
    if (tally) return totalOf(path.world!, tally);
    return symbols.apply(`${shapeOf(setting, goal, spec, bound)} in ${version}`, keys, 'T');
  });
  const paths = surely
    ? [path]
    : goal.specs.reduce(
        (before, spec, index) => before.flatMap((next) => boundsOf(setting, goal, spec, results[index]!, next)),
        [path],
      );
  return paths.flatMap((next) => deliver(next, results));
}
