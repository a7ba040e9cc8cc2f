// Immutable bindings of variables, and unification.
import { sameTerm, termKey } from '../../logic/order.ts';
import { Compound, type Term, Var, variablesOf } from '../../logic/term.ts';

export type Bindings = ReadonlyMap<Var, Term>;
export type Tuple = readonly Term[];

export const NONE: Bindings = new Map();

export function resolve(term: Term, bindings: Bindings): Term {
  if (term instanceof Var) return bindings.has(term) ? resolve(bindings.get(term)!, bindings) : term;
  return term instanceof Compound ? new Compound(term.functor, resolveAll(term.args, bindings)) : term;
}

export const resolveAll = (terms: Tuple, bindings: Bindings): Term[] => terms.map((term) => resolve(term, bindings));

export const isGround = (term: Term, bindings: Bindings) => variablesOf([resolve(term, bindings)]).length === 0;

/** The one way to make the tuples equal, or none. */
export function unify(lefts: Tuple, rights: Tuple, bindings: Bindings): Bindings[] {
  const result = new Map(bindings);
  const all = (as: Tuple, bs: Tuple) => as.length === bs.length && as.every((a, i) => one(a, bs[i]!));
  function one(left: Term, right: Term): boolean {
    const [a, b] = [resolve(left, result), resolve(right, result)];
    if (a === b) return true;
    if (a instanceof Var) result.set(a, b);
    else if (b instanceof Var) result.set(b, a);
    else if (a instanceof Compound && b instanceof Compound) return a.functor === b.functor && all(a.args, b.args);
    else return sameTerm(a, b);
    return true;
  }
  return all(lefts, rights) ? [result] : [];
}

export const merge = (a: Bindings, b: Bindings): Bindings[] => unify([...b.keys()], [...b.values()], a);

/** `base`, and what `bindings` gives to these variables. */
export function only(variables: readonly Var[], bindings: Bindings, base = NONE): Bindings {
  const bound = variables.filter((variable) => bindings.has(variable));
  return new Map([...base, ...bound.map((variable) => [variable, resolve(variable, bindings)] as const)]);
}

/** The terms with new variables in place of their unbound ones, to hand to a clause. */
export function detached(terms: Tuple, bindings: Bindings): Tuple {
  const resolved = resolveAll(terms, bindings);
  return resolveAll(resolved, new Map(variablesOf(resolved).map((variable) => [variable, new Var()])));
}

export const tupleKey = (tuple: Tuple): string =>
  JSON.stringify(tuple.map((term) => (term instanceof Var ? null : termKey(term))));

export const bindingsKey = (bindings: Bindings): string =>
  [...bindings.keys()]
    .map((variable) => `${variable.id}=${tupleKey([resolve(variable, bindings)])}`)
    .toSorted()
    .join();

/** In order of first appearance. */
export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[][] {
  const groups = new Map<unknown, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}

export const distinct = <T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[] =>
  groupBy(items, keyOf).map((group) => group[0]!);
