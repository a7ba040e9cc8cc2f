// Evaluates expressions from left to right, and stops at the first null or fault. No atom has a value here, so that
// data is never taken for a constant: `withConstants` puts the numbers into a program's own text beforehand.
import { chargeReading } from './meter.ts';
import { BINARY, UNARY, type Numeric, type Operation } from './numbers.ts';
import { Compound, CONS, deref, indicator, isNumber, NULL, type Term } from './term.ts';
import { isoFault, quote, typeFault } from './thrown.ts';
import { MAX_CELLS, repeats, sameNumber, tooLarge } from './unify.ts';

export const NAMED_CONSTANTS: ReadonlyMap<string, number> = new Map([
  ['pi', Math.PI],
  ['e', Math.E],
  ['epsilon', Number.EPSILON],
  ['max_integer', Number.MAX_SAFE_INTEGER],
  ['min_integer', Number.MIN_SAFE_INTEGER],
  ['max_tagged_integer', Number.MAX_SAFE_INTEGER],
  ['min_tagged_integer', Number.MIN_SAFE_INTEGER],
]);

export const COMPARISONS: ReadonlyMap<string, (a: Numeric, b: Numeric) => boolean> = new Map([
  ['<', (a: Numeric, b: Numeric) => a < b],
  ['=<', (a, b) => a <= b],
  ['>', (a, b) => a > b],
  ['>=', (a, b) => a >= b],
  ['=:=', sameNumber],
  ['=\\=', (a, b) => !sameNumber(a, b)],
]);

export function operationOf(name: string, arity: number): Operation | undefined {
  if (arity === 2) return BINARY.get(name);
  return arity === 1 ? UNARY.get(name) : undefined;
}

export const isEvaluable = (name: string, arity: number): boolean =>
  arity === 0 ? NAMED_CONSTANTS.has(name) : operationOf(name, arity) !== undefined;

/** Undefined when the expression meets null. */
export function evaluate(expression: Term): Numeric | undefined {
  return typeof expression === 'number' ? expression : fold(expression, valueOf, apply);
}

function valueOf(term: Term): Numeric | undefined {
  if (isNumber(term)) return term;
  if (term === NULL) return undefined;
  if (!(term instanceof Compound) || term.args.length === 0 || term.functor === CONS)
    throw typeFault('evaluable', term);
  const { functor, args } = term;
  const message = `no arithmetic function is called ${indicator(functor, args.length)}, in ${quote(term)}`;
  throw isoFault(message, 'type_error', 'evaluable', new Compound('/', [functor, args.length]));
}

const apply = ({ functor, args }: Compound, a: Numeric, b: Numeric): Numeric =>
  operationOf(functor, args.length)!(a, b);

export function withConstants(expression: Term): Term {
  return fold<Term>(
    expression,
    (term) => (typeof term === 'string' ? (NAMED_CONSTANTS.get(term) ?? term) : term),
    (term, a, b) => {
      if (a === term.args[0] && b === term.args.at(-1)) return term;
      return new Compound(term.functor, term.args.length === 1 ? [a] : [a, b]);
    },
  )!;
}

/** Folds an expression of any depth from its leaves up, unless a leaf gives undefined. A lone operand is given twice. */
function fold<T>(
  expression: Term,
  leaf: (term: Term) => T | undefined,
  combine: (term: Compound, a: T, b: T) => T,
): T | undefined {
  const parents: Compound[] = [];
  const lefts: (T | undefined)[] = [];
  let cells = 0;
  for (let term = deref(expression); ;) {
    while (term instanceof Compound && operationOf(term.functor, term.args.length) !== undefined) {
      if ((cells += 2) > MAX_CELLS || repeats(parents, term)) throw tooLarge();
      parents.push(term);
      lefts.push(undefined);
      term = deref(term.args[0]!);
    }
    let value = leaf(term);
    while (
      value !== undefined &&
      parents.length > 0 &&
      (lefts.at(-1) !== undefined || parents.at(-1)!.args.length === 1)
    ) {
      value = combine(parents.pop()!, lefts.pop() ?? value, value);
    }
    if (value === undefined || parents.length === 0) {
      chargeReading(cells);
      return value;
    }
    lefts[lefts.length - 1] = value;
    term = deref(parents.at(-1)!.args[1]!);
  }
}
