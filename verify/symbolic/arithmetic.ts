// The engine's arithmetic as formulas. When guessing inputs, numbers are taken to be ideal.
import type { Comparison } from '../../kb/program.ts';
import { subtermsOf } from '../../kb/walk.ts';
import { operationOf } from '../../logic/arithmetic.ts';
import { Compound, isNumber, type Term, Var } from '../../logic/term.ts';
import { Exhausted } from '../budget.ts';
import { and, FALSE, type Formula, ite, not, real, TRUE } from '../smt/formula.ts';
import { exactness } from './exactness.ts';
import { type Path, type Setting, valuesOf } from './path.ts';

export interface Calculation {
  /** A real. */
  readonly value: string;
  /** That it meets no null and no fault. */
  readonly defined: Formula;
}

const LONGEST_CALCULATION = 100_000;
const HUGE = real(2 ** 1000);

const ALWAYS_EXACT = new Map<string, (x: string, y: string) => string>([
  ['-/1', (x) => `(- ${x})`],
  ['+/1', (x) => x],
  ['abs/1', (x) => `(size ${x})`],
  ['sign/1', (x) => `(ite (> ${x} 0.0) 1.0 (ite (< ${x} 0.0) (- 1.0) 0.0))`],
  ['floor/1', (x) => `(down ${x})`],
  ['ceiling/1', (x) => `(- (down (- ${x})))`],
  ['truncate/1', (x) => `(inward ${x})`],
  ['round/1', (x) => `(inward (+ ${x} (ite (< ${x} 0.0) (- 0.5) 0.5)))`],
  ['min/2', (x, y) => `(ite (< ${y} ${x}) ${y} ${x})`],
  ['max/2', (x, y) => `(ite (> ${y} ${x}) ${y} ${x})`],
]);

const ON_INTEGERS = new Map<string, (x: string, y: string) => string>([
  ['///2', (x, y) => `(inward (/ ${x} ${y}))`],
  ['div/2', (x, y) => `(down (/ ${x} ${y}))`],
  ['mod/2', (x, y) => `(- ${x} (* ${y} (down (/ ${x} ${y}))))`],
  ['rem/2', (x, y) => `(- ${x} (* ${y} (inward (/ ${x} ${y}))))`],
]);

export const comparing = (operator: Comparison, a: string, b: string): Formula =>
  operator === '=\\='
    ? `(not (= ${a} ${b}))`
    : `(${{ '=<': '<=', '=:=': '=' }[operator as string] ?? operator} ${a} ${b})`;

export function calculate(setting: Setting, path: Path, term: Term): Calculation {
  if (isNumber(term)) return { value: real(term), defined: TRUE };
  if (term instanceof Var) {
    const [[value]] = valuesOf(setting, path, [term]);
    return setting.origins
      ? { value: `(v ${value})`, defined: `((_ is n) ${value})` }
      : { value: `(value ${value})`, defined: `(numeric ${value})` };
  }
  if (!(term instanceof Compound) || !operationOf(term.functor, term.args.length))
    return { value: '0.0', defined: FALSE };
  const operands = term.args.map((arg) => calculate(setting, path, arg));
  const { value, defined } = operate(setting, term, operands[0]!.value, operands.at(-1)!.value);
  if (value.length + defined.length > LONGEST_CALCULATION) throw new Exhausted('an expression is too large');
  return { value, defined: and(...operands.map((operand) => operand.defined), defined) };
}

function operate({ symbols, program, origins }: Setting, term: Compound, x: string, y: string): Calculation {
  const name = `${term.functor}/${term.args.length}`;
  const simple = ALWAYS_EXACT.get(name);
  if (simple) return { value: simple(x, y), defined: TRUE };

  const [left, right] = [term.args[0]!, term.args.at(-1)!];
  const spelling = subtermsOf([term]).map((part) =>
    part instanceof Var ? `_${part.id}` : part instanceof Compound ? part.functor + part.args.length : `${part}`,
  );
  const tag = `(ite (and (safe ${x}) (safe ${y})) 0 ${symbols.id(spelling.join())})`;
  const operands = [`(n ${x})`, `(n ${y})`, `(a ${tag})`];
  const opaque = {
    value: symbols.apply(`value of ${name}`, operands, 'Real'),
    defined: symbols.apply(`${name} is defined`, operands),
  };
  const isExact = origins !== undefined || exactness(program)(term);
  const integers = `(and (integral ${x}) (integral ${y}))`;
  const fits = not(and(`(>= (+ (size ${x}) (size ${y})) ${real(2 ** 400)})`, not(opaque.defined)));
  const byConstant = origins !== undefined || (isNumber(right) && Math.abs(Number(right)) > 2 ** -400);
  const nonZero = isNumber(right) ? String(right !== 0) : `(not (= ${y} 0.0))`;

  if (name === '+/2' || name === '-/2') {
    const addend = name === '+/2' ? y : `(- ${y})`;
    if (isExact) return { value: `(${origins ? '+' : 'summed'} ${x} ${addend})`, defined: TRUE };
    const overflows = and(`(>= (+ (size ${x}) (size ${y})) ${HUGE})`, not(opaque.defined));
    return { value: `(added ${x} ${addend} ${tag})`, defined: not(overflows) };
  }
  if (name === '*/2') {
    if (!byConstant && !isNumber(left)) return { value: `(multiplied ${x} ${y} ${tag})`, defined: fits };
    const product = `(* ${x} ${y})`;
    if (isExact) return { value: product, defined: TRUE };
    return { value: ite(and(integers, `(= ${tag} 0)`), product, `(rounded ${product} ${tag})`), defined: fits };
  }
  if (name === '//2' && byConstant) {
    const quotient = `(/ ${x} ${y})`;
    return origins ? { value: quotient, defined: nonZero } : { value: `(rounded ${quotient} ${tag})`, defined: fits };
  }
  const division = ON_INTEGERS.get(name);
  if (division && byConstant) {
    const otherwise = name === '///2' && !origins ? opaque.defined : FALSE;
    return {
      value: ite(integers, division(x, y), opaque.value),
      defined: and(nonZero, ite(integers, TRUE, otherwise)),
    };
  }
  if (origins && right === 2 && (name === '**/2' || name === '^/2')) return { value: `(* ${x} ${x})`, defined: TRUE };
  return opaque;
}
