import { expect, test } from 'vitest';
import { analyse, compile, CompileError } from '../../kb/compile.ts';
import { diagnosticJson, renderDiagnostic } from '../../kb/diagnostic.ts';
import { codesOf, PRELUDE } from './support.ts';

const MISTAKES: Record<string, string[]> = {
  syntax: [
    'event x :- a(_) seq .',
    'event x :- a(K), matches(K, `(`).',
    'event x(K) :- a(K) before b(K).',
    'situation s(K) :- from a(K) to b(K).',
  ],
  'unknown-predicate': [
    'event x :- tpyed(_, _).',
    'event x :- t(_).',
    'event x :- shipment(_).',
    'p(X) :- membr(X, [1]).',
    'p(L) :- maplist(g, L).',
    'action x :- assertz(d(1)).',
    'action x :- assert(stock(1)).',
    ':- output lat/1. event late(K) :- a(K).',
    'never over :- d(_). reaction r :- on violated(ovr) do true.',
  ],
  'unsafe-variable': [
    'event x(K, _Y) :- a(K).',
    'event x(K) :- a(K), _Y > 1.',
    'event x(K) :- a(_), \\+ f(K).',
    'event x(K) :- a(K) or b(_).',
    'event x :- (a(K) or b(_)) seq c(K).',
    'event x(K) :- a(_) seq no b(K) for 1h.',
    'event x :- a(A) where A > B and b(B).',
    'event x(K) :- no b(K) inside open(_).',
    'event x :- a(_) seq after(D), f(D).',
    'event x(Y) :- a(K), (g(K, Y) ; true).',
    'big(X) :- X > 1. event x(Y) :- a(_), big(Y).',
    'p(X) :- X > _Y. q(X) :- p(X). event x :- a(K), q(K).',
    'p(X) :- q(Y), X > Y. q(Y) :- p(Y).',
    'situation s(K) :- f(K), from a(_) until b(K).',
    'situation s(X) :- X > 1.',
    'situation s(K) :- g(K, L), from t(K, V) where V > L until b(K).',
    'event x(T) :- a(_), functor(T, f, 1).',
    'event x(K) :- a(K), functor(T, f, 1), arg(1, T, K), _Y > 1.',
    'reaction r :- on a(_) do send(out, X), d(X).',
    'reaction r :- on a(_) do retract(d(X)) on_failure send(out, X).',
  ],
  unstratified: [
    'p(X) :- f(X), \\+ q(X). q(X) :- p(X).',
    'situation s(N) :- aggregate(count, s(_), N).',
    'p(X) :- f(X), findall(Y, (f(Y), \\+ p(Y)), []).',
    'event x :- a(_) seq y. event y :- x.',
  ],
  type: [
    'event x :- typed(_, many).',
    'event x :- typed(7, _).',
    'event x :- typed(Name, _), Name > 3.',
    'event x :- a(K), K > high.',
    'event x(Y) :- a(K), Y is cube(K).',
  ],
  misuse: [
    'event x(K) :- a(K) seq no b(K) within 48h.',
    'event x(K) :- a(K) seq no b(K).',
    'event x :- no b(_).',
    'event x :- no b(_) for 1h.',
    'event x(K) :- a(K) seq no b(K) for 1h where K > 1.',
    'event x :- after(1h).',
    'event x(K) :- a(K), b(K).',
    'event x(K) :- a(K) ; b(K).',
    'event x(K) :- a(K) seq f(K).',
    'event x(K) :- open(K).',
    'event x(K) :- a(K), K > 1 within 1h.',
    'event x :- began(f(_)).',
    'event x :- 0 times a(_).',
    "event x :- cron('61 * * * *').",
    'event x with policy(recnt) :- a(_) seq b(_).',
    'event x with chronicle :- a(_) seq b(_).',
    'event x with priority(1) :- a(_).',
    'event x :- a(K), b(_) in last(K).',
    'event x :- a(K), b(K) in latest(2).',
    'event x :- a(K), K in [1, 2].',
    'event x(S) :- t(_, V), aggregate(sum(V), t(_, V) in last(1h), S).',
    'event x(S) :- a(_), aggregate(mean(V), b(V) in last(1h), S).',
    'event x :- a(K), f(K), !.',
    'event x :- a(K), assert(d(K)).',
    'p(K) :- a(K).',
    'p(K) :- a(K) in match.',
    'p(K) :- a(K) seq b(K).',
    'p(K) :- from a(K) until b(K).',
    'a(1).',
    'd(X) :- f(X).',
    'situation f(X) :- d(X).',
    'situation s :- from a(_).',
    "context s :- weekly([monday], '09:00', '17:00').",
    "context s :- weekly([mon], '09:00', '25:00').",
    'late :- now(T), T > 5. situation s :- late.',
    'action x :- \\+ retract(d(1)).',
    'action x :- \\+ once(retract(d(1))).',
    'action x :- findall(K, (retract(d(K)) -> true), _).',
    'p :- once(retract(d(_))).',
    'action x :- assert(f(2)).',
    'event x(K) :- a(K) if K > 1.',
    'event x(K, L) :- a(K), K > 1 -> L = hi ; L = lo.',
    'event x(K) :- a(K), K > 1 ; K < 0.',
    'situation s(K) :- from a(K) for 5.',
    'event x(K) :- a(K) where K > 1 and K < 3 and f(K).',
    'event x(K) :- a(K) where K > 1 or K < 0.',
    'event x(N) :- a(K), aggregate(count, t(K, V) in last(5) where V > 1, N).',
    'event x(N) :- a(K), aggregate(count, b(K), N).',
    'greeting --> [hello].',
    'p(L) :- maplist([X, Y] >> (Y is X * 2), [1], L).',
    ':- op(700, xfx, likes).',
    ':- table g(_, min).',
    'reaction r :- on a(_).',
    'reaction r with deferred, decoupled :- on a(_) do true.',
    'input z(k).',
    ':- inputs(z(k)).',
    ':- input z(k: string).',
    ':- input z/1.',
    ':- input a(k, v).',
    ':- output a/1.',
    ":- zone('Mars/Olympus').",
    ":- include('more.situ').",
  ],
  limit: [`event x :- any(5, [${Array(10).fill('a(_)').join(', ')}]).`],
  unevaluated: ['event x(K, V * 2) :- t(K, V).', 'reaction r :- on t(K, V) do send(out, pair(K - V, V - 1)).'],
  singleton: ['event x(K) :- t(K, Value).'],
};

const cases = Object.entries(MISTAKES).flatMap(([code, programs]) => programs.map((rules) => [code, rules] as const));

test.each(cases)('%s is the one diagnostic of %s', (code, rules) => {
  expect(codesOf(rules)).toEqual([code]);
});

test('each message shows its place and what was probably meant', async () => {
  const diagnostics = cases.flatMap(([, rules]) => analyse(PRELUDE + rules, { file: 'rules.situ' }).diagnostics);
  const text = diagnostics.map((diagnostic) => `${renderDiagnostic(diagnostic)}\n`).join('\n');
  await expect(text).toMatchFileSnapshot('messages.golden.txt');
});

test('one run finds errors of several kinds, in source order', () => {
  const rules = 'event x(_Y) :- a(_).\nevent y :- zzz seq yyy.\np :- \\+ p.';
  expect(codesOf(rules)).toEqual(['unsafe-variable', 'unknown-predicate', 'unknown-predicate', 'unstratified']);
});

test('checking stops after a hundred errors', () => {
  const codes = codesOf('p :- missing.\n'.repeat(500));
  expect([codes.length, codes.at(-1)]).toEqual([101, 'limit']);
});

test('compile throws the rendered diagnostics', () => {
  expect(() => compile('p :- q.')).toThrow(CompileError);
  expect(() => compile('p :- q.', { file: 'x.situ' })).toThrow(/unknown-predicate.*\n --> x.situ:1:6/);
});

test('the JSON form has a place and the hint', () => {
  expect(analyse('\npath(1).\np :- pth(1).', { file: 'x.situ' }).diagnostics.map(diagnosticJson)).toEqual([
    {
      severity: 'error',
      code: 'unknown-predicate',
      message: 'no event or condition is called pth/1; did you mean path/1?',
      file: 'x.situ',
      line: 3,
      column: 6,
    },
  ]);
});

test('control characters in a program never reach the terminal', () => {
  const [diagnostic] = analyse("p :- '\u001B[2Jq'.").diagnostics;
  expect(renderDiagnostic(diagnostic!)).not.toContain('\u001B');
  expect(renderDiagnostic(diagnostic!, { colour: true })).toContain('\u001B[1;31merror');
});
