// Arithmetic on small numbers.
import { Fault } from '../../logic/fault.ts';
import { Compound, NULL, type Term } from '../../logic/term.ts';
import { type Bindings, resolve } from './bindings.ts';
import { Undetermined } from './run.ts';

const FUNCTIONS: Record<string, (a: number, b: number) => number> = {
  '+/2': (a, b) => a + b,
  '-/2': (a, b) => a - b,
  '-/1': (a) => -a,
  '*/2': (a, b) => a * b,
  '//2': (a, b) => a / b,
  '///2': (a, b) => Math.trunc(a / b),
  'mod/2': (a, b) => a - b * Math.floor(a / b),
  'min/2': Math.min,
  'max/2': Math.max,
  'abs/1': Math.abs,
  'round/1': (a) => Math.sign(a) * Math.round(Math.abs(a)),
};

export const COMPARISONS = {
  '<': (a: number, b: number) => a < b,
  '=<': (a: number, b: number) => a <= b,
  '>': (a: number, b: number) => a > b,
  '>=': (a: number, b: number) => a >= b,
  '=:=': (a: number, b: number) => a === b,
  '=\\=': (a: number, b: number) => a !== b,
};

/** Undefined where it meets `null`. */
export function calculate(expression: Term, bindings: Bindings): number | undefined {
  const term = resolve(expression, bindings);
  if (typeof term === 'number') return term;
  if (term === NULL) return undefined;
  if (typeof term === 'bigint') throw new Undetermined('the oracle has no long integers');
  if (!(term instanceof Compound)) throw new Fault('not a number');
  const apply = FUNCTIONS[`${term.functor}/${term.args.length}`];
  if (!apply) throw new Undetermined(`the oracle has no function ${term.functor}`);
  const values = term.args.map((argument) => calculate(argument, bindings));
  if (values.includes(undefined)) return undefined;
  const result = apply(...(values as [number, number]));
  if (!Number.isFinite(result)) throw new Fault('no finite result');
  return result === 0 ? 0 : result;
}

export function durationOf(expression: Term, bindings: Bindings): number | undefined {
  const value = calculate(expression, bindings);
  return value === undefined ? undefined : Math.floor(value);
}
