// Goals that change nothing: sections 1 and 3.
import type { Goal, GoalOf, Key } from '../../kb/program.ts';
import { Fault } from '../../logic/fault.ts';
import { compareTerms, compareTuples } from '../../logic/order.ts';
import { itemsOf, listOf, NULL, type Term, Var, variablesOf } from '../../logic/term.ts';
import { aggregateOf } from './aggregates.ts';
import { calculate, COMPARISONS } from './arithmetic.ts';
import { type Bindings, bindingsKey, detached, distinct, groupBy, isGround, merge, NONE } from './bindings.ts';
import { only, resolve, resolveAll, type Tuple, tupleKey, unify } from './bindings.ts';
import { calendarFields, weeklyHolds } from './calendar.ts';
import { type Facts, type Interval, isBefore, type Occurrence, type Round } from './history.ts';
import { boundByGoal, inputsOf } from './modes.ts';
import { type Run, Undetermined } from './run.ts';
import { isFluent } from './syntax.ts';

/** What a goal can see, and how it treats trouble. */
export interface View {
  readonly run: Run;
  readonly round: Round;
  readonly facts: Facts;
  readonly joins: ReadonlySet<Var>;
  readonly fluent: (key: Key) => readonly Tuple[];
  /** Whether windows hold this type's events of the present position. By default they do. */
  readonly sees?: (event: Key) => boolean;
  readonly match?: Interval;
  readonly span?: (goal: GoalOf<'span'>, bindings: Bindings, view: View) => Bindings[];
  /** The tuples found so far of the predicates whose fixpoint is being sought. */
  readonly assumed?: Facts;
  /** With this, a fault drops one solution. Without it, a fault is thrown. */
  readonly onFault?: () => void;
  readonly onRead?: (predicate: Key, args: Tuple) => void;
  /** Set in a `never` or an `ensure`; `indirectly` in a condition or a `where` that it uses. */
  readonly strict?: 'directly' | 'indirectly';
  /** Set in an aggregate, where each event of a window counts. */
  readonly counting?: boolean;
}

export const presentView = (run: Run, round: Round, joins: ReadonlySet<Var>, facts = round.facts): View => ({
  run,
  round,
  facts,
  joins,
  fluent: (key) => round.holding(key, facts),
});

export function* solve(goal: Goal, bindings: Bindings, view: View): Generator<Bindings> {
  view.run.spend(1);
  try {
    yield* solutions(goal, bindings, view);
  } catch (error) {
    if (!(error instanceof Fault) || !view.onFault) throw error;
    view.onFault();
  }
}

export const firstSolution = (goal: Goal, bindings: Bindings, view: View): Bindings | undefined =>
  solve(goal, bindings, { ...view, onFault: undefined }).next().value;

function solutions(goal: Goal, bindings: Bindings, view: View): Iterable<Bindings> {
  const { run, round } = view;
  const when = (holds: boolean) => (holds ? [bindings] : []);
  switch (goal.kind) {
    case 'and':
      return conjunction(goal.goals, bindings, view);
    case 'or':
      if (view.span && view.assumed) run.occurred.add('disjunction in a recursive fluent');
      return disjunction(goal.goals, bindings, view);
    case 'if': {
      if (view.span && view.assumed) run.occurred.add('if-then-else in a recursive fluent');
      const found = firstSolution(goal.condition, bindings, view);
      return found ? solve(goal.ifTrue, found, view) : solve(goal.ifFalse, bindings, view);
    }
    case 'not':
      return run.note('goal negation', when(!firstSolution(goal.goal, bindings, view)));
    case 'unify':
      return unify([goal.left], [goal.right], bindings);
    case 'compare': {
      const [left, right] = [calculate(goal.left, bindings), calculate(goal.right, bindings)];
      return left === undefined || right === undefined ? missing(view) : when(COMPARISONS[goal.operator](left, right));
    }
    case 'is': {
      const value = calculate(goal.expression, bindings);
      return value === undefined ? missing(view) : unify([goal.result], [value], bindings);
    }
    case 'call':
      return tuplesOf(goal, bindings, view).flatMap((tuple) => unify(goal.args, tuple, bindings));
    case 'builtin':
      return builtin(goal, bindings);
    case 'findall': {
      const found = [...solve(goal.goal, bindings, { ...view, onFault: undefined })];
      return unify([goal.result], [listOf(found.map((solution) => resolve(goal.template, solution)))], bindings);
    }
    case 'aggregate':
      return aggregate(goal, bindings, view);
    case 'window':
      return run.note(`window ${goal.window.kind}`, window(goal, bindings, view));
    case 'calendar': {
      if (goal.name === 'now') return unify(goal.args, [round.time], bindings);
      const time = calculate(goal.args[0]!, bindings);
      if (time === undefined) return missing(view);
      return unify(goal.args.slice(1), calendarFields(goal.name, time, run.program.zone), bindings);
    }
    case 'weekly':
      return run.note('weekly', when(weeklyHolds(goal, round.time, run.program.zone)));
    case 'span':
      return view.span!(goal, bindings, view);
    default:
      throw new Undetermined(`the oracle has no ${goal.kind} among its goals`);
  }
}

function missing({ run, strict }: View): [] {
  if (strict === 'indirectly') throw new Undetermined('null in a condition or a where that a constraint uses');
  if (strict) throw new Fault('a value is missing');
  run.occurred.add('null in arithmetic');
  return [];
}

function* disjunction(goals: readonly Goal[], bindings: Bindings, view: View): Generator<Bindings> {
  for (const goal of goals) yield* solve(goal, bindings, view);
}

function* conjunction(goals: readonly Goal[], bindings: Bindings, view: View): Generator<Bindings> {
  const { program } = view.run;
  const binds = (goal: Goal, variable: Var) => boundByGoal(goal, program).includes(variable);
  const waits = (goal: Goal) =>
    inputsOf(goal, program).some(
      (variable) => !isGround(variable, bindings) && goals.some((other) => binds(other, variable)),
    );
  const next = goals.find((goal) => !waits(goal)) ?? goals[0];
  if (next === undefined) return yield bindings;
  if (next !== goals[0]) view.run.occurred.add('a goal that waits');
  const rest = goals.filter((goal) => goal !== next);
  for (const solution of solve(next, bindings, view)) yield* conjunction(rest, solution, view);
}

const ORDER_TESTS: Record<string, (order: number) => boolean> = {
  '==': (order) => order === 0,
  '\\==': (order) => order !== 0,
  '\\=': (order) => order !== 0,
  '@<': (order) => order < 0,
  '@>': (order) => order > 0,
  '@=<': (order) => order <= 0,
  '@>=': (order) => order >= 0,
};

function builtin({ name, args }: GoalOf<'builtin'>, bindings: Bindings): Bindings[] {
  const [first, second] = resolveAll(args, bindings) as [Term, Term];
  if (name in ORDER_TESTS) return ORDER_TESTS[name]!(compareTerms(first, second)) ? [bindings] : [];
  if (name === 'member') return itemsOf(second)!.flatMap((item) => unify([first], [item], bindings));
  if (name === 'length') return unify([second], [itemsOf(first)!.length], bindings);
  throw new Undetermined(`the oracle has no built-in ${name}`);
}

function tuplesOf({ predicate: key, args }: GoalOf<'call'>, bindings: Bindings, view: View): readonly Tuple[] {
  const { program, dependencies } = view.run;
  const predicate = program.predicates.get(key)!;
  if (view.assumed?.has(key)) return view.assumed.get(key)!;
  if (isFluent(predicate)) return view.fluent(key);
  if (predicate.kind === 'helper') throw new Undetermined('the oracle has no helpers');
  if (predicate.kind !== 'condition') {
    view.onRead?.(key, resolveAll(args, bindings));
    return view.facts.get(key)!;
  }
  const inner: View = { ...view, strict: view.strict && 'indirectly', counting: false };
  const cycle = dependencies.cycleOf(key).filter((other) => !isFluent(program.predicates.get(other)!));
  if (cycle.length > 0) return view.run.note('recursive condition', fixpoint(cycle, inner).get(key)!);
  return view.run.note('condition', consequences(key, inner, detached(args, bindings)));
}

/** What a predicate's clauses give in one go. */
export function consequences(key: Key, view: View, wanted?: Tuple): Tuple[] {
  const { facts, clauses } = view.run.program.predicates.get(key)!;
  const derived = clauses.flatMap(({ args, body, joins }) =>
    unify(wanted ?? args, args, NONE)
      .flatMap((entry) => [...solve(body, entry, { ...view, joins })])
      .map((solution) => resolveAll(args, solution)),
  );
  return distinct([...facts.map((fact) => fact.args), ...derived], tupleKey);
}

/** The least model of predicates that are recursive together, in standard order. */
export function fixpoint(cycle: readonly Key[], view: View): Map<Key, Tuple[]> {
  let model = new Map<Key, Tuple[]>(cycle.map((key) => [key, []]));
  for (;;) {
    const inner = { ...view, assumed: new Map([...(view.assumed ?? []), ...model]) };
    const next = new Map(cycle.map((key) => [key, consequences(key, inner).toSorted(compareTuples)]));
    if (cycle.every((key) => next.get(key)!.length === model.get(key)!.length)) return next;
    model = next;
  }
}

/** Unifies an event's arguments, unless that would give `null` to one of `joins`. */
export function fit(args: Tuple, event: Occurrence, bindings: Bindings, joins: (variable: Var) => boolean): Bindings[] {
  return unify(args, event.args, bindings).filter(
    (result) => !variablesOf(args).some((variable) => joins(variable) && resolve(variable, result) === NULL),
  );
}

/** Binds a variable of the window's own to the event, so that equal events are different solutions. */
const identities = new WeakMap<Goal, Var>();

function window(goal: GoalOf<'window'>, bindings: Bindings, view: View): Bindings[] {
  const { round, match } = view;
  const { args, keys, window: extent } = goal;
  const newest = (view.sees?.(goal.event) ?? true) ? round : round.line.at(-2);
  let events = newest?.eventsSoFar(goal.event) ?? [];
  view.run.spend(events.length);
  if (extent.kind === 'last')
    events = events.filter(
      ({ end }) => end.time + extent.duration >= round.time && end.time + extent.duration > round.expired,
    );
  else if (extent.kind === 'match')
    events = events.filter(({ end }) => !isBefore(end, match!.start) && !isBefore(match!.end, end));
  else {
    const keyed = events.flatMap((event) => unify(args, event.args, NONE).map((own) => ({ event, own })));
    const kept = groupBy(keyed, ({ own }) => tupleKey(resolveAll(keys, own))).flatMap((group) =>
      group.slice(-extent.count),
    );
    events = events.filter((event) => kept.some((entry) => entry.event === event));
  }
  if (!identities.has(goal)) identities.set(goal, new Var());
  return events.flatMap((event, serial) =>
    fit(
      args,
      event,
      bindings,
      (variable) => view.joins.has(variable) || keys.includes(variable) || isGround(variable, bindings),
    )
      .flatMap((result) => unify([goal.time ?? event.end.time], [event.end.time], result))
      .map((result) => (view.counting ? new Map([...result, [identities.get(goal)!, serial]]) : result)),
  );
}

function aggregate(goal: GoalOf<'aggregate'>, bindings: Bindings, view: View): Bindings[] {
  const found = distinct(solve(goal.goal, bindings, { ...view, onFault: undefined, counting: true }), bindingsKey);
  const open = goal.keys.filter((key) => !isGround(key, bindings));
  const sorted = found.toSorted((a, b) => compareTuples(resolveAll(open, a), resolveAll(open, b)));
  const groups = open.length > 0 ? groupBy(sorted, (solution) => tupleKey(resolveAll(open, solution))) : [found];
  return groups.flatMap((group) => {
    const values = goal.specs.flatMap((spec) => aggregateOf(spec, group) ?? []);
    if (values.length < goal.specs.length) return [];
    for (const spec of goal.specs) view.run.note(`aggregate ${spec.kind}`, group);
    return merge(bindings, only(open, group[0] ?? NONE)).flatMap((keyed) =>
      unify([goal.result], [goal.listed ? listOf(values) : values[0]!], keyed),
    );
  });
}
