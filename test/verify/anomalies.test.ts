import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { check } from '../../index.ts';
import { load, readTable } from '../../io/sources.ts';
import { renderDiagnostic } from '../../kb/diagnostic.ts';

const INPUTS = ':- input a(k), b(k), c(k), t(k, v), u(k, v), n(k: text, v: integer), m(k: number).\n';
const OPEN = 'context open(K) :- from a(K) until b(K). ';
const COUNT = ':- dynamic e/2. e(x, 9). ';
const FLAG = ':- dynamic d/1. d(x). ';
const bump = (expression: string) => `retract(e(K, V)), N is ${expression}, assert(e(K, N))`;
const both = (first: string, second: string) => `reaction one :- on ${first}. reaction two :- on ${second}.`;

const codesOf = (rules: string) =>
  check(INPUTS + rules)
    .diagnostics.map(({ code }) => code)
    .filter((code) => code !== 'singleton');

const DRAWS: Record<string, string[]> = {
  contradictory: [
    'event x :- t(_, V), V > 3, V < 2.',
    'event x :- n(_, V), V > 3, V < 4.',
    'event x :- n(_, V), V >= 3, V =< 3, V \\== 3.',
    'event x :- t(A, B), A - B > 5, B > A.',
    'event x :- t(A, B), A > B + 5, A < B + 2.',
    'event x :- t(A, B), A > 1, B > 1, A + B < 2.',
    'event x :- t(_, V), W is V * 2, V > 5, W < 9.',
    'event x :- t(K, V) where V > 3 seq u(K, W) where W > V within 5, W < 3.',
    'event x :- t(_, V), V = null, V > 0.',
    'event x :- t(_, V), V > 3, \\+ V > 2.',
    'event x :- a(K), (K == p ; K == q), K == r.',
    'event x :- a(K), aggregate(count, b(K) in last(5), N), N < 0.',
    'event x :- a(K) seq no b(K) for 10 within 5.',
    'event x :- a(K), \\+ a(K) in last(5).',
    `${FLAG} never x(K) :- d(K), \\+ d(_).`,
    'reaction r :- on t(_, V) if V > 1, V < 1 do send(out, V).',
  ],
  unreachable: [
    'event hot(V) :- t(_, V), V > 30. event x :- hot(V), V < 10.',
    'event level(high) :- a(_). event x :- level(hihg).',
    ':- dynamic d/1.',
    `${COUNT} reaction r :- on a(K) if e(K, 2) do assert(e(K, 3)).`,
    'reaction r :- on a(K) do emit(x(K, 1)). reaction s :- on x(_, 2) do send(out, 1).',
    'action idle :- send(out, 1). reaction r :- on a(K) do send(out, K).',
    'never bad(one) :- a(_). reaction r :- on violated(bad(two)) do send(out, 1).',
  ],
  circular: [
    'p(X) :- q(X). q(X) :- p(X).',
    'event x(K) :- x(K) seq a(K) within 5.',
    'f(1). g(1). p(X) :- f(X). p(X) :- p(X), g(X).',
    both('x do emit(y)', 'y do emit(x)'),
  ],
  redundant: [
    'event x(V) :- t(_, V), V > 3. event x(V) :- t(p, V) where V >= 4.',
    'event x(K) :- a(K) seq b(K) within 5. event x(J) :- a(J) seq b(J) within 10.',
    'event x(K) :- 2 times a(K) within 5. event x(J) :- 2 times a(J) within 5.',
    'event x(K) :- a(K), aggregate(count, b(K) in last(5), N), N > 2. event x(K) :- a(K), aggregate(count, b(K) in last(5), N), N >= 3.',
    'f(1, 2). p(X) :- f(X, _). p(X) :- f(Y, X), f(X, Y).',
    'f(1). f(1).',
    `${COUNT} never low(K) :- e(K, V), V < 5. never low(K) :- e(K, V), V < 1, V > -1.`,
    both('t(K, V) if V > 1 do send(out, K)', 't(K, V) if V > 2 do send(out, K)'),
  ],
  unbounded: [
    'event x :- a(K) seq b(K).',
    'event x :- a(K) and b(K).',
    'event x(K) :- 3 times a(K).',
    'event x :- any(2, [a(K), b(K), c(K)]).',
    'event x :- a(K) during b(K).',
    'event x :- a(K) seq b(K) seq no c(K) for 5.',
    'event x :- a(K) seq no (b(K) seq c(K)) for 5.',
    'event x :- t(K, D) seq after(D), b(K) in match.',
    'event x :- no b(K) for D seq t(K, D).',
    'f(1). context always :- f(1). event x :- a(K) seq b(K) inside always.',
  ],
  'order-dependent': [
    COUNT + both(`a(K) do ${bump('V + 1')}`, `a(K) do ${bump('V * 2')}`),
    COUNT + both(`a(K) do ${bump('V + 1')}`, `a(K) do ${bump('V + 2')}, send(out, N)`),
    FLAG + both('a(K) if \\+ d(K) do assert(d(K))', 'a(K) if d(K) do send(out, K)'),
    `${FLAG} event x(K) :- a(K). event y(K) :- a(K). ${both('x(K) do assert(d(K))', 'y(K) do retract(d(K))')}`,
    `${FLAG} reaction r :- on a(K) do emit(x(K)), emit(y(K)). ${both('x(K) do assert(d(K))', 'y(K) do retract(d(K))')}`,
    `${FLAG} reaction r :- on x(K) do retract(d(K)). ${both('a(K) do assert(d(K))', 'a(K) do emit(x(K))')}`,
    `event z :- x seq y within 5. ${both('a(_) do emit(x)', 'a(_) do emit(y)')}`,
    `${FLAG} context at(K, V) :- from t(K, V) until t(K, _). ${both('began(at(K, _)) do assert(d(K))', 'ended(at(K, _)) do retract(d(K))')}`,
  ],
  type: [
    'event x(K) :- n(K, _). event y :- x(K), K > 1.',
    'event x :- n(K, _) seq m(K) within 5.',
    'event x :- n(K, _) seq no m(K) for 5.',
    'event x(V) :- n(_, V). event y :- x(high).',
    'event x(K) :- n(K, _). event y(S) :- a(_), aggregate(sum(K), x(K) in last(5), S).',
    'big(X) :- X > 1. event x :- n(K, _), big(K).',
    ':- dynamic d/1. reaction r :- on n(K, _) do assert(d(K)). event x :- m(K), d(K).',
  ],
};

test.each(Object.entries(DRAWS).flatMap(([code, programs]) => programs.map((rules) => [rules, code])))(
  '%s draws %s',
  (rules, code) => expect(codesOf(rules)).toEqual([code]),
);

test.each([
  'event x :- t(_, V), V > 3, V < 4.',
  'event x :- t(_, V), \\+ V > 3, \\+ V =< 3.',
  'event x :- t(_, V), V + 1 =< V.',
  'event x :- a(K) seq no b(K) for 5 within 5.',
  'event x(K) :- a(K), \\+ x(K) in last(5).',
  `${FLAG} action take(K) :- d(K), retract(d(K)), \\+ d(K). reaction r :- on a(K) do take(K).`,
  `${FLAG} event x :- (a(K) where d(K)) seq (b(K) where \\+ d(K)) within 5.`,
  `${COUNT} never low(K) :- e(K, V), V < 0. reaction r :- on violated(low(K)) do send(out, K).`,
  'action refuse :- fail. reaction r :- on a(_) do refuse.',
  'event x(K) :- a(K). event x(K) :- x(K) seq a(K) within 5.',
  'event x(V) :- t(_, V). event x(V) :- u(_, V).',
  'event x(V) :- t(_, V), V > 3. event x(V) :- t(_, V), \\+ V =< 4.',
  'event x(K) :- a(K) seq b(K) within 5. event x(null) :- a(null) seq b(null) within 5.',
  'event x with policy(chronicle) :- t(_, V) where V > 1 seq b(_) within 5. event x with policy(chronicle) :- t(_, V) where V > 2 seq b(_) within 5.',
  'event x :- a(_) seq no b(_) for 5. event x :- a(K) seq no b(K) for 5.',
  'f(1). event x(K, N) :- a(_), aggregate(count, b(K) in last(5), N). event x(K, N) :- a(_), f(K), aggregate(count, b(K) in last(5), N).',
  `${OPEN} event x(K) :- a(K) seq c(K) inside open(K), t(K, _) in match.`,
  'context at(K, V) :- from t(K, V) until t(K, _). event x(S) :- a(K), aggregate(sum(V), t(K, V) in latest(3), S).',
  'event x(K) with policy(continuous) :- a(K) seq every(1h).',
  COUNT + both(`a(K) do ${bump('V + 1')}`, `a(K) do ${bump('V + 1')}`),
  `${COUNT} action add(K, D) :- ${bump('V + D')}. ${both('t(K, D) do add(K, D)', 't(K, _) do add(K, -1)')}`,
  `${COUNT} action set(K, V) :- retractall(e(K, _)), assert(e(K, V)). ${both('a(V) do set(p, V)', 'a(V) do set(q, V)')}`,
  FLAG + both('t(K, V) if V > 5 do assert(d(K))', 't(K, V) if V =< 5 do retract(d(K))'),
  FLAG + both('t(K, V) if V > 5 do assert(d(K))', 't(K, V) if \\+ V > 5 do retract(d(K))'),
  FLAG + both('t(K, on) do assert(d(K))', 't(K, off) do retract(d(K))'),
  FLAG + both('a(K) do assert(d(K))', 'b(K) do retract(d(K))'),
  FLAG + OPEN + both('c(K) if open(K) do assert(d(K))', 'c(K) if \\+ open(K) do retract(d(K))'),
  FLAG + OPEN + both('began(open(K)) do assert(d(K))', 'ended(open(K)) do retract(d(K))'),
  FLAG +
    both(
      ...(['N > 2 do assert(d(K))', 'N =< 2 do retract(d(K))'].map(
        (rest) => `a(K) if aggregate(count, b(K) in last(5), N), ${rest}`,
      ) as [string, string]),
    ),
  `${FLAG} event hot(K) :- t(K, V), V > 30. event cold(K) :- t(K, V), V < 10. ${both('hot(K) do assert(d(K))', 'cold(K) do retract(d(K))')}`,
  `${COUNT} e(y, 0). e(z, 2). ${both('a(K) if e(K, 0) do retract(e(K, 0)), assert(e(K, 1))', 'a(K) if e(K, 2) do retract(e(K, 2)), assert(e(K, 3))')}`,
  `${FLAG} reaction one with priority(1) :- on a(K) do assert(d(K)). reaction two :- on a(K) do retract(d(K)).`,
  'event x(K) :- n(K, _). event x(K) :- m(K). event y :- x(K), K > 1.',
])('%s draws no warning', (rules) => expect(codesOf(rules)).toEqual([]));

test('an illegal starting state is an error, and leaves no program', () => {
  const { program, diagnostics } = check(`${FLAG} never bad :- d(x).`);
  expect([program, diagnostics.map(({ severity }) => severity)]).toEqual([undefined, ['error']]);
});

test.each(readdirSync('examples').filter((name) => name.endsWith('.situ')))(
  'the example %s draws no warning',
  (name) => {
    const file = `examples/${name}`;
    const { diagnostics } = check(readFileSync(file, 'utf8'), { file, load, readTable });
    expect(diagnostics.map((diagnostic) => renderDiagnostic(diagnostic))).toEqual([]);
  },
);

test('each message points at every place involved, and says what to do', async () => {
  const shown = Object.values(DRAWS)
    .flat()
    .flatMap((rules) => check(INPUTS + rules.replaceAll(/\. +(?=[a-z])/g, '.\n'), { file: 'rules.situ' }).diagnostics)
    .filter(({ code }) => code !== 'singleton')
    .map((diagnostic) => renderDiagnostic(diagnostic));
  await expect(`${shown.join('\n\n')}\n`).toMatchFileSnapshot('anomalies.golden.txt');
});

test('anomalies are found among thousands of rules that look alike', { timeout: 120_000 }, () => {
  const rules = Array.from(
    { length: 1000 },
    (_, at) =>
      `event x(V) :- t(k${at}, V), V > ${at}. reaction r${at} :- on u(k${at}, V) do retractall(e(_, _)), assert(e(V, ${at})).`,
  );
  const odd = 'event x(V) :- t(k700, V), V > 900. reaction odd :- on u(k700, _) do retractall(e(_, _)).';
  expect(codesOf([COUNT, ...rules, odd].join('\n'))).toEqual(['redundant', 'order-dependent']);
});
