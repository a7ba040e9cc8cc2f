// Guesses at what is true of every state. Each guess is a ladder of claims, from the strongest to the weakest.
import type { Constraint, Key } from '../../kb/program.ts';
import { around, type Flow, flowsOf, numbersOf } from '../flows.ts';
import type { Store } from '../signals.ts';
import { and, type Formula, not, real } from '../smt/formula.ts';
import type { Value } from '../smt/symbols.ts';
import { conditionOf, type Setting } from '../symbolic/path.ts';
import { violations } from '../symbolic/transitions.ts';
import type { World } from '../symbolic/world.ts';

/** That the claim is false of a state, for some values of the formula's new variables. */
export type Claim = (world: World) => Formula;

export interface Ladder {
  readonly stores: ReadonlySet<Store>;
  readonly claims: readonly Claim[];
  readonly constraint?: Constraint;
  /** Its claim number N is that the first N arguments of this predicate decide the rest. */
  readonly keysOf?: Key;
}

interface Relation {
  readonly store: Store;
  readonly columns: readonly Flow[];
}

const MOST_BOUNDS = 12;
const MOST_PAIRED = 10;

function aboutOne({ symbols }: Setting, { store, columns }: Relation): Ladder[] {
  const ladder = (tests: readonly ((fact: Value[]) => Formula)[]): Ladder => ({
    stores: new Set([store]),
    claims: tests.map((isWrong) => (world) => {
      const fact = symbols.several(columns.length);
      return and(world.holds(store, fact), isWrong(fact));
    }),
  });
  const ofColumn = (flow: Flow, index: number): Ladder[] => {
    const bounds = around([0, ...numbersOf(flow).slice(0, MOST_BOUNDS)]);
    const beyond = (operators: readonly string[], marks: readonly number[]): Ladder =>
      ladder(
        marks.flatMap((mark) =>
          operators.map(
            (operator) => (fact: Value[]) =>
              `(and (numeric ${fact[index]}) (${operator} (value ${fact[index]}) ${real(mark)}))`,
          ),
        ),
      );
    return [
      ladder(['whole', '(_ is n)'].map((test) => (fact) => not(`(${test} ${fact[index]})`))),
      beyond(['>=', '>'], bounds),
      beyond(['<=', '<'], bounds.toReversed()),
    ];
  };
  return [ladder([() => 'true']), ...columns.flatMap((flow, index) => (flow.numeric ? ofColumn(flow, index) : []))];
}

function keys({ symbols }: Setting, { store, columns }: Relation): Ladder[] {
  const decidedBy =
    (from: number, to: number): Claim =>
    (world) => {
      const one = symbols.several(columns.length);
      const other = one.map((value, index) => (index >= from && index < to ? value : symbols.fresh()));
      return and(world.holds(store, one), world.holds(store, other), not(symbols.allEqual(one, other)));
    };
  const stores = new Set([store]);
  return [
    { stores, claims: columns.map((_, count) => decidedBy(0, count)), keysOf: store },
    ...columns.slice(1).map((_, index) => ({ stores, claims: [decidedBy(index + 1, index + 2)] })),
  ];
}

/** That a tuple of one relation rules out, or calls for, a tuple of the other that agrees with it. */
function aboutTwo({ symbols }: Setting, a: Relation, b: Relation, withExclusion: boolean): Ladder[] {
  const links = b.columns.map((flow, index) =>
    flow.numeric ? -1 : a.columns[index] === flow ? index : a.columns.indexOf(flow),
  );
  const claim =
    (isExcluded: boolean): Claim =>
    (world) => {
      const fact = symbols.several(a.columns.length);
      const { mark } = symbols;
      const partner = world.holds(
        b.store,
        links.map((index) => fact[index] ?? symbols.fresh()),
      );
      return and(world.holds(a.store, fact), isExcluded ? partner : not(symbols.exists(mark, partner)));
    };
  const kinds = [...(withExclusion ? [true] : []), ...(links.includes(-1) ? [] : [false])];
  return kinds.map((isExcluded) => ({ stores: new Set([a.store, b.store]), claims: [claim(isExcluded)] }));
}

export function candidatesFor(setting: Setting): Ladder[] {
  const { program, signals } = setting;
  const flows = flowsOf(program);
  const relation = (store: Store, { key, arity }: { key: Key; arity: number }): Relation => ({
    store,
    columns: Array.from({ length: arity }, (_, index) => flows.column(key, index)),
  });
  const facts = [...program.predicates.values()]
    .filter(({ kind }) => kind === 'dynamic')
    .map((each) => relation(each.key, each));
  const emitted = [...program.events.values()]
    .filter((type) => type.emitted)
    .map((type) => relation(`emitted ${type.key}`, type));
  const spans = [...signals.spans.values()].map(({ store, goal }) => ({
    store,
    columns: goal.keys.map((key) => flows.variable(key)),
  }));
  const pairs = [facts, spans].flatMap((all) => {
    const some = all.slice(0, MOST_PAIRED);
    return some.flatMap((a, i) => some.flatMap((b, j) => (i === j ? [] : aboutTwo(setting, a, b, i < j))));
  });
  const laws = program.constraints
    .filter(({ pattern }) => pattern === undefined)
    .map((constraint): Ladder => ({
      stores: signals.reads(constraint.body),
      claims: [(world) => conditionOf(violations(setting, constraint, world))],
      constraint,
    }));
  return [
    ...laws,
    ...[...facts, ...emitted, ...spans].flatMap((each) => aboutOne(setting, each)),
    ...[...facts, ...spans].flatMap((each) => (each.columns.length > 0 ? keys(setting, each) : [])),
    ...pairs,
  ];
}
