// The Prolog goals of an ETALIS file, with its library's calls in Situlog's terms.
import { callOf, operandsOf, quoted } from '../../kb/syntax.ts';
import { COMPARISONS } from '../../logic/arithmetic.ts';
import type { Syntax } from '../../logic/source.ts';
import { type Term, type Var, variablesOf } from '../../logic/term.ts';
import { argsOf, chainOf, conjunction, Duration, keyOf, named, nameOf, phrase } from '../phrases.ts';
import { type RuleFile, Unsupported } from '../rule-file.ts';

const SECOND = new Duration(1000);

/** ETALIS counts in seconds. */
export const seconds = (count: Term): Term =>
  typeof count === 'number' ? new Duration(count * 1000) : phrase('*', count, SECOND);

/** Its times, `datime(...)`, are numbers of milliseconds here. */
const LIBRARY = new Map<string, (a: Term, b: Term, c: Term) => Term>([
  ['min/3', (a, b, least) => phrase('is', least, phrase('min', a, b))],
  ['max/3', (a, b, most) => phrase('is', most, phrase('max', a, b))],
  ['my_member/2', (item, list) => phrase('member', item, list)],
  ['my_length/2', (list, length) => phrase('length', list, length)],
  ['my_append/3', (a, b, both) => phrase('append', a, b, both)],
  ['my_reverse/2', (list, reversed) => phrase('reverse', list, reversed)],
  ['current_datime/1', (time) => phrase('now', time)],
  ['less_datime/2', (a, b) => phrase('<', a, b)],
  ['equal_datime/2', (a, b) => phrase('=:=', a, b)],
  ['datime_plus_sec/3', (time, count, sum) => phrase('is', sum, phrase('+', time, seconds(count)))],
  ['datime_minus_datime/3', (a, b, count) => phrase('is', count, phrase('//', phrase('-', a, b), SECOND))],
]);

const CONTROL = new Set([',/2', ';/2', '->/2', '\\+/1', 'not/1', 'once/1', 'forall/2']);
const PRINTING = new Set(['write/1', 'writeln/1', 'print/1', 'writeq/1', 'nl/0']);
const CHANGING = new Set(['assert/1', 'assertz/1', 'asserta/1', 'retract/1', 'retractall/1']);
const TESTS = new Set([
  'is',
  '=',
  '\\=',
  '==',
  '\\==',
  '@<',
  '@>',
  '@=<',
  '@>=',
  '\\+',
  'not',
  'now',
  'once',
  'findall',
]);

const keyAt = (goal: Syntax): string => callOf(goal)?.key ?? '';

export const isEffect = (goal: Syntax): boolean => PRINTING.has(keyAt(goal)) || CHANGING.has(keyAt(goal));

/** `times` are what `t1/1` and `t2/1` give, under `check`. */
export function goalOf(file: RuleFile, goal: Syntax, times?: readonly [Term, Term]): Term {
  const key = keyAt(goal);
  const args = goal.args.map(({ term }) => term) as [Term, Term, Term];
  if (key === ',/2') return conjunction(operandsOf(goal, ',').map((part) => goalOf(file, part, times)));
  if (CONTROL.has(key)) return phrase(nameOf(goal.term), ...goal.args.map((part) => goalOf(file, part, times)));
  if (key === 'findall/3') return phrase('findall', args[0], goalOf(file, goal.args[1]!, times), args[2]);
  if (key === 'db/1' || key === 'prolog/1') return goalOf(file, goal.args[0]!, times);
  if (times && (key === 't1/1' || key === 't2/1')) return phrase('=', args[0], times[key === 't1/1' ? 0 : 1]);
  if (isEffect(goal))
    throw new Unsupported(
      goal,
      `${key} has an effect, which is carried over only at the end of an event rule`,
      'in Situlog, effects belong in actions and reactions',
    );
  return (file.defined.has(key) ? undefined : LIBRARY.get(key)?.(...args)) ?? goal.term;
}

/** ETALIS takes only the first solution, which matters if the goal binds a variable and may have several. */
export function firstSolutionOf(goal: Term, bound: readonly Var[]): Term {
  const isSingle = chainOf(goal, ',').every((part) => TESTS.has(nameOf(part)) || COMPARISONS.has(nameOf(part)));
  return isSingle || variablesOf([goal]).every((variable) => bound.includes(variable)) ? goal : phrase('once', goal);
}

/** Effects as steps. What they print is sent as one term, on the channel `console`. */
export function stepsOf(file: RuleFile, effects: readonly Syntax[]): Term {
  const printed = effects.filter((effect) => PRINTING.has(keyAt(effect))).flatMap(({ term }) => argsOf(term));
  const changes = effects
    .filter((effect) => CHANGING.has(keyAt(effect)))
    .map(({ term, args: [fact] }) => {
      if (!callOf(fact!) || keyOf(fact!.term) === ':-/2')
        throw new Unsupported(fact!, `steps change facts, and ${quoted(fact!)} is not one`);
      return phrase(nameOf(term).startsWith('assert') ? 'assert' : nameOf(term), file.use('changed', fact!.term));
    });
  return conjunction([
    ...changes,
    ...(printed.length > 0 ? [phrase('send', 'console', named('printed', printed))] : []),
  ]);
}
