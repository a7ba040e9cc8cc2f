// A sound and incomplete decision procedure for conjunctions of literals: what it calls impossible is impossible.
import { entryOf } from '../../kb/memo.ts';
import { HOLDS } from '../../kb/passes/types.ts';
import type { Comparison, FieldType } from '../../kb/program.ts';
import { sameTerm } from '../../logic/order.ts';
import { isNumber, NULL, type Term, Var, variablesOf } from '../../logic/term.ts';
import { type Case, type Literal, mapTerms } from './literals.ts';
import { Ordering } from './ordering.ts';
import { Unifier } from './unifier.ts';

const OPPOSITES: Readonly<Record<Comparison, Comparison>> = {
  '<': '>=',
  '=<': '>',
  '>': '=<',
  '>=': '<',
  '=:=': '=\\=',
  '=\\=': '=:=',
};

const NUMERIC: ReadonlySet<FieldType> = new Set(['number', 'integer', 'time']);

/** The other literals with the equations applied; undefined if those have no solution. */
function solved(literals: Case, unifier: Unifier): Case | undefined {
  const isSame = (a: Term, b: Term): boolean => sameTerm(unifier.resolve(a), unifier.resolve(b));
  for (const { kind, terms } of literals) if (kind === 'same' && !unifier.unify(terms[0]!, terms[1]!)) return undefined;
  const functions = literals.filter((literal) => literal.kind === 'function');
  for (const [index, a] of functions.entries()) {
    for (const b of functions.slice(0, index)) {
      const agree =
        a.name === b.name &&
        a.moment === b.moment &&
        a.terms.every((term, at) => at === 0 || isSame(term, b.terms[at]!));
      if (agree && !unifier.unify(a.terms[0]!, b.terms[0]!)) return undefined;
    }
  }
  return mapTerms(
    literals.filter(({ kind }) => kind !== 'same' && kind !== 'function'),
    (term) => unifier.resolve(term),
  );
}

function isRefuted(literal: Literal, others: Case): boolean {
  const [first, second] = literal.terms as [Term, Term];
  switch (literal.kind) {
    case 'false':
      return true;
    case 'different':
      return sameTerm(first, second);
    case 'typed':
      return !(first instanceof Var) && first !== NULL && !HOLDS[literal.type](first);
    case 'absent':
      return others.some(
        (other) =>
          other.kind === 'atom' &&
          other.key === literal.key &&
          other.moment === literal.moment &&
          literal.terms.every((term, at) => literal.open.includes(at) || sameTerm(term, other.terms[at]!)),
      );
    default:
      return false;
  }
}

function orderingOf(literals: Case): Ordering {
  const ordering = new Ordering();
  const types = new Map<Term, FieldType[]>();
  for (const literal of literals) {
    if (literal.kind === 'compare') ordering.add(literal.operator, literal.terms[0]!, literal.terms[1]!);
    if (literal.kind === 'typed') entryOf(types, literal.terms[0]!, () => []).push(literal.type);
  }
  for (const [term, own] of types) if (own.includes('integer') && ordering.hasValue(term)) ordering.markInteger(term);
  // An untyped field can hold an expression, which differs from its value.
  const isPlainNumber = (term: Term): boolean =>
    isNumber(term) || (ordering.hasValue(term) && types.get(term)?.some((type) => NUMERIC.has(type)) === true);
  for (const literal of literals) {
    const [left, right] = literal.terms as [Term, Term];
    if (literal.kind === 'different' && isPlainNumber(left) && isPlainNumber(right)) ordering.add('=\\=', left, right);
    if (literal.kind === 'unless' && literal.terms.every((side) => isNeverNull(side, ordering))) {
      ordering.add(OPPOSITES[literal.operator], left, right);
    }
  }
  return ordering;
}

function isNeverNull(expression: Term, ordering: Ordering): boolean {
  const variables = variablesOf([expression]);
  const blank = new Unifier();
  for (const variable of variables) blank.unify(variable, 1);
  return ordering.hasValue(blank.resolve(expression)) && variables.every((variable) => ordering.hasValue(variable));
}

export function isImpossible(literals: Case): boolean {
  const rest = solved(literals, new Unifier());
  if (rest === undefined || rest.some((literal) => isRefuted(literal, rest))) return true;
  return rest.some(({ kind }) => kind === 'compare' || kind === 'unless') && !orderingOf(rest).isSatisfiable();
}

/** Whether a test surely succeeds, without a fault, given the literals. */
export function implies(literals: Case, test: Literal): boolean {
  const unifier = new Unifier();
  const rest = solved(literals, unifier);
  if (rest === undefined) return true;
  const terms = test.terms.map((term) => unifier.resolve(term));
  switch (test.kind) {
    case 'same':
      return sameTerm(terms[0]!, terms[1]!);
    case 'different':
      return isImpossible([...literals, { ...test, kind: 'same' }]);
    case 'compare': {
      const ordering = orderingOf(rest);
      if (!terms.every((term) => ordering.hasValue(term))) return false;
      ordering.add(OPPOSITES[test.operator], terms[0]!, terms[1]!);
      return !ordering.isSatisfiable();
    }
    default:
      return false;
  }
}

const MOST_MINIMISED = 64;

/** Some literals of an impossible case that are impossible by themselves, with none to spare. */
export function coreOf(literals: Case): Case {
  let core = literals;
  for (const literal of literals.length > MOST_MINIMISED ? [] : literals) {
    const rest = core.filter((other) => other !== literal);
    if (isImpossible(rest)) core = rest;
  }
  return core;
}
