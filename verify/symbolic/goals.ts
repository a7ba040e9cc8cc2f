// Goals and steps, run on unknown values.
import { dependencies } from '../../kb/graph.ts';
import { boundAfter, isBarrier, runsInSolver, schedule } from '../../kb/modes.ts';
import type { Clause, Goal, GoalOf, Predicate } from '../../kb/program.ts';
import { isFluent, termsOf, variablesIn } from '../../kb/walk.ts';
import { type Term, Var } from '../../logic/term.ts';
import { Exhausted } from '../budget.ts';
import { type Store, WEEK } from '../signals.ts';
import { and, type Formula, not, or, real, TRUE } from '../smt/formula.ts';
import type { Value } from '../smt/symbols.ts';
import { aggregate } from './aggregates.ts';
import { calculate, comparing } from './arithmetic.ts';
import { builtin } from './builtins.ts';
import {
  assume,
  bindAll,
  isBound,
  limited,
  type Path,
  type Setting,
  somePath,
  unifyAll,
  unknown,
  valuesOf,
} from './path.ts';
import { occurred } from './patterns.ts';
import { change, forall, unfollowed } from './steps.ts';
import { tableOf } from './tables.ts';

const DAY = 86_400_000;
const DEEPEST_UNFOLDING = 40;

export function solve(setting: Setting, goal: Goal, path: Path): Path[] {
  setting.budget.spend(0.005);
  return limited(setting, pathsOf(setting, goal, path));
}

export const solveEach = (setting: Setting, goal: Goal, paths: readonly Path[]): Path[] =>
  limited(
    setting,
    paths.flatMap((path) => solve(setting, goal, path)),
  );

function pathsOf(setting: Setting, goal: Goal, path: Path): Path[] {
  switch (goal.kind) {
    case 'and': {
      const order = schedule(setting.program, goal.goals, new Set(path.bindings.keys())) ?? goal.goals;
      return order.reduce((paths, part) => solveEach(setting, part, paths), [path]);
    }
    case 'or':
      return goal.goals.flatMap((branch) => solve(setting, branch, path));
    case 'not':
      return isBound(path, goal.keys) ? assume(path, fails(setting, goal.goal, path)) : opaque(setting, path, []);
    case 'if': {
      // Only the first solution of the condition counts, and which one that is cannot be told.
      const hasChoice =
        isBarrier(setting.program, goal.condition) ||
        !isBound(
          path,
          variablesIn(goal.condition).filter(({ name }) => name !== '_'),
        );
      const taken = setting.surely && hasChoice ? [] : solve(setting, goal.condition, path);
      const passed = assume(path, fails(setting, goal.condition, path));
      return [...solveEach(setting, goal.ifTrue, taken), ...solveEach(setting, goal.ifFalse, passed)];
    }
    case 'unify': {
      const [known, other] = isBound(path, [goal.left]) ? [goal.left, goal.right] : [goal.right, goal.left];
      const [values, bound] = valuesOf(setting, path, [known]);
      return unifyAll(setting, bound, [other], values);
    }
    case 'compare': {
      const [left, right] = [calculate(setting, path, goal.left), calculate(setting, path, goal.right)];
      const defined = requiring(setting, path, and(left.defined, right.defined));
      return assume(path, defined, comparing(goal.operator, left.value, right.value));
    }
    case 'is': {
      const { value, defined } = calculate(setting, path, goal.expression);
      return assume(path, requiring(setting, path, defined)).flatMap((next) =>
        unifyAll(setting, next, [goal.result], [`(n ${value})`]),
      );
    }
    case 'call':
      return call(setting, goal, path);
    case 'span':
      return read(setting, setting.signals.spans.get(goal)!.store, goal.keys, path);
    case 'weekly':
      return path.world ? assume(path, weekly(setting, goal, path.world.version([WEEK])!)) : unknown(setting, path, []);
    case 'window':
      setting.accesses?.push({ store: `window ${goal.event}`, manner: 'read', args: [] });
      return occurred(setting, goal, path).map((next) => bindAll(setting, next, termsOf(goal)));
    case 'aggregate':
      return aggregate(setting, goal, path);
    case 'builtin':
      return builtin(setting, goal, path) ?? uninterpreted(setting, goal, goal.name, path);
    case 'findall':
      return opaque(setting, path, [goal.result], goal);
    case 'calendar':
      return goal.name === 'now' ? unknown(setting, path, goal.args) : uninterpreted(setting, goal, goal.name, path);
    case 'cut':
      return unknown(setting, path, []);
    case 'forall':
      return forall(setting, goal, path);
    case 'concurrently':
      setting.faults?.push(path.condition);
      return goal.parts.reduce((paths, part) => solveEach(setting, part, paths), unknown(setting, path, []));
    default:
      return change(setting, goal, path);
  }
}

function requiring({ faults }: Setting, path: Path, defined: Formula): Formula {
  faults?.push(and(path.condition, not(defined)));
  return defined;
}

/** That a goal has no solution. A fault in it fails the goal around it too. */
export function fails(setting: Setting, goal: Goal, path: Path): Formula {
  const start = { ...path, condition: TRUE };
  const { symbols, surely } = setting;
  const inner = { ...setting, surely: !surely, faults: undefined };
  if (!surely && (setting.faults || setting.accesses)) solve(setting, goal, path);
  if (!surely) return not(somePath(inner, () => solve(inner, goal, start)));
  const { mark } = symbols;
  const faults: Formula[] = [];
  const solutions = solve({ ...inner, faults }, goal, start);
  return not(symbols.exists(mark, or(...solutions.map(({ condition }) => condition), ...faults)));
}

/** For a goal that is not followed: it may fault, and may read any part of what it depends on. */
export function opaque(setting: Setting, path: Path, outputs: readonly Term[], goal?: Goal): Path[] {
  setting.faults?.push(path.condition);
  for (const store of goal ? setting.signals.reads(goal) : [])
    setting.accesses?.push({ store, manner: 'read', args: [] });
  return unknown(setting, path, outputs);
}

/** With ground arguments and the same state, a goal gives the same answer each time. */
function uninterpreted(
  setting: Setting,
  goal: GoalOf<'call' | 'builtin' | 'calendar'>,
  name: string,
  path: Path,
): Path[] {
  const { signals, symbols, program } = setting;
  const paths = opaque(setting, path, goal.args, goal);
  const stores = signals.reads(goal);
  const version = stores.size === 0 ? '' : path.world?.version(stores);
  const isRelation = goal.kind === 'call' && program.predicates.get(goal.predicate)!.kind !== 'helper';
  if (version === undefined || setting.origins || !(isRelation || isBound(path, goal.args))) return paths;
  const [values, bound] = valuesOf(setting, path, goal.args);
  return assume(bound, symbols.apply(`${goal.kind} ${name} ${values.length} in ${version}`, values));
}

export function read(setting: Setting, store: Store, terms: readonly Term[], path: Path): Path[] {
  const [values, bound] = valuesOf(setting, path, terms);
  const args = values.map((value, index) => (isBound(path, [terms[index]!]) ? value : undefined));
  setting.accesses?.push({ store, manner: 'read', args });
  const { world } = path;
  if (world) {
    // Naming the facts that were just asserted adds no solution, but the solver would not think of trying them.
    const asserted =
      setting.surely && args.includes(undefined)
        ? path.effects.filter(({ goal, each }) => goal.kind === 'assert' && goal.predicate === store && !each)
        : [];
    return [
      ...assume(bound, world.holds(store, values)),
      ...asserted.flatMap((fact) =>
        unifyAll(setting, path, terms, fact.args).flatMap((next) => assume(next, world.holds(store, fact.args))),
      ),
    ];
  }
  return setting.origins && !setting.surely ? setting.origins(store, values, bound) : unknown(setting, bound, []);
}

function weekly({ symbols }: Setting, { days, from, to }: GoalOf<'weekly'>, version: string): Formula {
  const moment = `(to_real (mod ${symbols.apply(`moment of ${version}`, [], 'Int')} ${7 * DAY}))`;
  const starts = days.flatMap((day) => [(day - 1) * DAY, (day - 8) * DAY]);
  const end = to > from ? to : to + DAY;
  return or(...starts.map((start) => `(and (<= ${real(start + from)} ${moment}) (< ${moment} ${real(start + end)}))`));
}

function call(setting: Setting, goal: GoalOf<'call'>, path: Path): Path[] {
  const { program, symbols } = setting;
  const predicate = program.predicates.get(goal.predicate)!;
  if (predicate.kind === 'dynamic') return read(setting, predicate.key, goal.args, path);
  if (runsInSolver(program, predicate) || dependencies(program).isRecursive(predicate.key)) {
    if (predicate.kind === 'action') return unfollowed(setting, goal, path);
    if (!setting.origins || predicate.kind === 'helper') return uninterpreted(setting, goal, predicate.key, path);
    if (setting.unfolding.filter((key) => key === predicate.key).length > 2) return [];
  }
  const [values, bound] = valuesOf(setting, path, goal.args);
  // A fluent is worked out by itself, whatever its caller has bound. Nothing that goes wrong there reaches the caller.
  const inner = isFluent(predicate) ? { ...setting, faults: undefined } : setting;
  return [
    ...assume(bound, tableOf(symbols, predicate, values)),
    ...predicate.clauses.flatMap((clause) =>
      unfold(inner, predicate, clause, goal.args, path, (within, entered) =>
        isFluent(predicate) ? solve(within, clause.body, entered) : given(within, clause, goal.args, path, entered),
      ),
    ),
  ];
}

/** Solves a clause's body with the arguments that its caller has bound. */
function given(setting: Setting, { args, body }: Clause, terms: readonly Term[], caller: Path, entered: Path): Path[] {
  const inputs = [...terms.keys()].filter((index) => isBound(caller, [terms[index]!]));
  const [values] = valuesOf(
    setting,
    caller,
    inputs.map((index) => terms[index]!),
  );
  return solveEach(
    setting,
    body,
    unifyAll(
      setting,
      entered,
      inputs.map((index) => args[index]!),
      values,
    ),
  );
}

/** Runs a clause with variables of its own, and unifies its head with the caller's terms. */
export function unfold(
  setting: Setting,
  { key }: Pick<Predicate, 'key'>,
  { args, joins }: Pick<Clause, 'args' | 'joins'>,
  terms: readonly Term[],
  caller: Path,
  run: (setting: Setting, entered: Path) => Path[],
): Path[] {
  if (setting.unfolding.length > DEEPEST_UNFOLDING) throw new Exhausted('the rules are nested too deeply');
  const inner = { ...setting, joins, unfolding: [...setting.unfolding, key] };
  return run(inner, { ...caller, bindings: new Map() }).flatMap((solved) => {
    const [values, bound] = valuesOf(setting, solved, args);
    return unifyAll(setting, { ...bound, bindings: caller.bindings }, terms, values);
  });
}

/** The paths on which a fluent holds for these values. */
export function fluentHolds(setting: Setting, fluent: string, values: readonly Value[], path: Path): Path[] {
  const predicate = setting.program.predicates.get(fluent)!;
  const args = variablesFor(values.length);
  const goal: Goal = { kind: 'call', predicate: fluent, args, place: predicate.place };
  return solveEach(setting, goal, unifyAll(setting, { ...path, bindings: new Map() }, args, values)).map((solved) => ({
    ...solved,
    bindings: path.bindings,
  }));
}

export const variablesFor = (count: number): Term[] => Array.from({ length: count }, () => new Var());

/** Solves a goal that may read variables which the path has not bound, as a pattern's goals may. */
export function solveIfReady(setting: Setting, goal: Goal, path: Path): Path[] {
  const isReady = boundAfter(setting.program, goal, new Set(path.bindings.keys())) !== undefined;
  return isReady ? solve(setting, goal, path) : opaque(setting, path, [], goal);
}
