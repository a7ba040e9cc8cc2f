// One way through a rule, run on unknown values.
//
// Invariant: the paths of a goal cover each of its real solutions. With `surely`, each of them is a real solution.
import type { Program } from '../../kb/program.ts';
import { Compound, type Term, Var, variablesOf } from '../../logic/term.ts';
import { type Budget, Exhausted } from '../budget.ts';
import type { Signals, Store } from '../signals.ts';
import { and, FALSE, type Formula, or, TRUE } from '../smt/formula.ts';
import type { Symbols, Value } from '../smt/symbols.ts';
import type { Change } from '../signals.ts';
import type { World } from './world.ts';

export interface Effect {
  readonly goal: Change;
  readonly args: readonly Value[];
  /** If it happens any number of times: whenever the guard holds, for the variables that are newer than the mark. */
  readonly each?: { readonly mark: number; readonly guard: Formula };
}

/** An input that a path calls for. */
export interface Cause {
  readonly event: string;
  readonly args: readonly Value[];
  readonly time: Value;
  readonly copies: Value;
}

export interface Path {
  readonly bindings: ReadonlyMap<Var, Value>;
  readonly condition: Formula;
  /** Undefined where nothing is known of the state. */
  readonly world: World | undefined;
  readonly effects: readonly Effect[];
  readonly causes: readonly Cause[];
}

export interface Access {
  readonly store: Store;
  readonly manner: 'read' | 'add' | 'remove';
  /** Undefined stands for any value. */
  readonly args: readonly (Value | undefined)[];
}

export interface Setting {
  readonly program: Program;
  readonly signals: Signals;
  readonly symbols: Symbols;
  readonly budget: Budget;
  readonly surely: boolean;
  readonly joins: ReadonlySet<Var>;
  /** The predicates and events that are being unfolded. */
  readonly unfolding: readonly string[];
  /** Collects the conditions under which a goal may fault, or calculate with null. */
  readonly faults?: Formula[];
  readonly accesses?: Access[];
  /** Only when guessing inputs: the ways in which a store can have come by a tuple. Nothing then need be sound. */
  readonly origins?: (store: Store, values: readonly Value[], path: Path) => Path[];
}

const MOST_PATHS = 96;
const LONGEST_CONDITION = 200_000;
const LARGEST_TERM = 200;

export const startIn = (world: World | undefined): Path => ({
  bindings: new Map(),
  condition: TRUE,
  world,
  effects: [],
  causes: [],
});

export const conditionOf = (paths: readonly Path[]): Formula => or(...paths.map(({ condition }) => condition));

export function assume(path: Path, ...formulas: Formula[]): Path[] {
  const condition = and(path.condition, ...formulas);
  if (condition.length > LONGEST_CONDITION) throw new Exhausted('the rules unfold into too large a formula');
  return condition === FALSE ? [] : [{ ...path, condition }];
}

export function limited({ origins }: Setting, paths: Path[]): Path[] {
  if (paths.length <= MOST_PATHS) return paths;
  if (origins) return paths.slice(0, MOST_PATHS);
  throw new Exhausted(`a rule has more than ${MOST_PATHS} cases`);
}

function build(symbols: Symbols, whole: Term, valueOf: (variable: Var) => Value): Value {
  let parts = 0;
  const visit = (term: Term): Value => {
    if (++parts > LARGEST_TERM) throw new Exhausted(`a term has more than ${LARGEST_TERM} parts`);
    if (term instanceof Var) return valueOf(term);
    return term instanceof Compound ? symbols.compound(term.functor, term.args.map(visit)) : symbols.literal(term);
  };
  return visit(whole);
}

export const groundValue = (symbols: Symbols, term: Term): Value => build(symbols, term, () => symbols.fresh());

export const isBound = (path: Path, terms: readonly Term[]): boolean =>
  variablesOf(terms).every((variable) => path.bindings.has(variable));

/** Gives each of the terms' free variables some value. */
export function bindAll({ symbols }: Setting, path: Path, terms: readonly Term[]): Path {
  const free = variablesOf(terms).filter((variable) => !path.bindings.has(variable));
  return {
    ...path,
    bindings: new Map([...path.bindings, ...free.map((variable) => [variable, symbols.fresh()] as const)]),
  };
}

/** The terms' values, and the path on which their free variables have some. */
export function valuesOf(setting: Setting, path: Path, terms: readonly Term[]): [Value[], Path] {
  const bound = bindAll(setting, path, terms);
  return [terms.map((term) => build(setting.symbols, term, (variable) => bound.bindings.get(variable)!)), bound];
}

export function unifyAll(setting: Setting, path: Path, terms: readonly Term[], values: readonly Value[]): Path[] {
  const bindings = new Map(path.bindings);
  terms.forEach((term, index) => term instanceof Var && !bindings.has(term) && bindings.set(term, values[index]!));
  const [own, bound] = valuesOf(setting, { ...path, bindings }, terms);
  return assume(bound, setting.symbols.allEqual(own, values));
}

/** For a goal of which nothing is known but what it binds. */
export function unknown(setting: Setting, path: Path, outputs: readonly Term[]): Path[] {
  return setting.surely ? [] : [bindAll(setting, path, outputs)];
}

/** That there is a path, whatever the values of the variables that it brings in. */
export function somePath({ symbols }: Setting, run: () => readonly Path[]): Formula {
  const { mark } = symbols;
  return symbols.exists(mark, conditionOf(run()));
}
