// What ETALIS's operators are called, and what those mean that are a formula.
import { callOf, has, quoted } from '../../kb/syntax.ts';
import type { Syntax } from '../../logic/source.ts';
import { Compound, type Term, type Var, variablesOf } from '../../logic/term.ts';
import { argsOf, named, nameOf, phrase } from '../phrases.ts';
import { Unsupported } from '../rule-file.ts';

const SYMBOLS: ReadonlyMap<string, string> = new Map([
  ['*', 'seq'],
  ['/\\', 'and'],
  ['\\/', 'or'],
  ['#', 'par'],
  ['timestamp', 'check'],
  ['iff', '<-'],
]);

/** The relations that ETALIS defines otherwise than Allen, over the starts and ends of the two sides. */
export const RELATIONS = new Map<string, (s1: Term, e1: Term, s2: Term, e2: Term) => Term[]>([
  ['par', (s1, e1, s2, e2) => [phrase('<', s1, e2), phrase('<', s2, e1)]],
  ['during', (s1, e1, s2, e2) => [phrase('=<', s2, s1), phrase('=<', e1, e2)]],
  ['starts', (s1, _, s2) => [phrase('=:=', s1, s2)]],
  ['finishes', (_s1, e1, _s2, e2) => [phrase('=:=', e1, e2)]],
]);

/** The first value of each aggregate, as in ETALIS, and the next. */
export const AGGREGATES = new Map<string, [first: number, next: (sofar: Term, value: Term) => Term]>([
  ['count/0', [0, (sofar) => phrase('+', sofar, 1)]],
  ['sum/1', [0, (sofar, value) => phrase('+', sofar, value)]],
  ['min/1', [100_000, (sofar, value) => phrase('min', sofar, value)]],
  ['max/1', [-100_000, (sofar, value) => phrase('max', sofar, value)]],
]);

export const operatorAt = (syntax: Syntax): string =>
  syntax.args.length === 2 ? (SYMBOLS.get(nameOf(syntax.term)) ?? nameOf(syntax.term)) : '';

export const isQuery = (syntax: Syntax): boolean => ['prolog', 'db', 'query'].some((name) => has(syntax, name, 1));

const namedVariables = (terms: readonly Term[]): Var[] => variablesOf(terms).filter(({ name }) => name !== '_');

export function eventOf(syntax: Syntax): Term {
  const call = callOf(syntax);
  if (!call) throw new Unsupported(syntax, `${quoted(syntax)} cannot be an event, which needs a name`);
  return named(call.name, call.args);
}

/** The variables that have a value after every match of a pattern and its goals. */
export function boundBy(term: Term): Var[] {
  const [name, args] = [term instanceof Compound ? term.functor : '', argsOf(term)];
  if (name === 'no' || name === '\\+') return [];
  if (name === 'findall' && args.length === 3) return namedVariables([args[2]!]);
  if (args.length === 0) return namedVariables([term]);
  const parts = args.map(boundBy);
  const isChoice = (name === 'or' || name === ';') && args.length === 2;
  return isChoice ? parts[0]!.filter((variable) => parts[1]!.includes(variable)) : [...new Set(parts.flat())];
}
