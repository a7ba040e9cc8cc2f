import fc from 'fast-check';
import { expect, test } from 'vitest';
import { evaluate } from '../../logic/arithmetic.ts';
import { Compound } from '../../logic/term.ts';
import { results, start } from './notation.ts';

test('arithmetic that is written in line gives what logic/ gives', () => {
  const numbers = fc.oneof(
    fc.integer({ min: -9, max: 9 }),
    fc.constantFrom(2.5, -2.5, -0.5, 0.1, 2 ** 53 - 1, 1 - 2 ** 53, 2 ** 31, 1e300),
  );
  const binary = ['+', '-', '*', '/', '//', 'rem', 'mod', 'min', 'max'];
  for (const name of [
    ...binary.map((one) => [one, 2]),
    ...['-', 'abs', 'sqrt', 'floor', 'ceiling', 'truncate', 'round'].map((one) => [one, 1]),
  ]) {
    const [functor, arity] = name;
    const { engine, records } = start(
      `:- input n(a, b).\nevent r(R) :- n(A, _B), R is '${functor}'(${['A', '_B'].slice(0, arity).join()}).`,
    );
    const property = fc.property(numbers, numbers, (a, b) => {
      engine.push({ type: 'n', time: 0, a, b });
      const record = records.pop();
      const compute = () => evaluate(new Compound(functor, [a, b].slice(0, arity)));
      if (record.kind === 'error') expect(compute).toThrow();
      else expect(record.args[0], `${functor}(${a}, ${b})`).toBe(compute());
    });
    fc.assert(property, { seed: 1, numRuns: 400 });
  }
});

test('text is never evaluated, and a fault under negation does not make it succeed', () => {
  const rules = ':- input n(v).\nevent twice(R) :- n(V), R is V * 2.\nevent small(V) :- n(V), \\+ V > 3.';
  expect(results(rules, '0 n pi')).toEqual(['error', 'error']);
});

test('a chain of 100,000 facts is followed without a stack, by left and by right recursion', () => {
  const edges = Array.from({ length: 100_000 }, (_, i) => `edge(${i}, ${i + 1}).`).join('\n');
  const rules =
    'left(X, Y) :- edge(X, Y).\nleft(X, Z) :- left(X, Y), edge(Y, Z).\nright(X, Y) :- edge(X, Y).\nright(X, Z) :- edge(X, Y), right(Y, Z).';
  const { engine } = start(`${edges}\n${rules}`);
  expect(engine.query('aggregate(count, left(0, _), N), right(0, 100000)')).toEqual([{ N: 100_000 }]);
});

test('a recursive condition follows its dynamic facts, also through a rollback', () => {
  const run = start(`:- input join(a, b).
    :- dynamic edge/2.
    path(X, Y) :- edge(X, Y).
    path(X, Z) :- path(X, Y), edge(Y, Z).
    never cycle(X) :- path(X, X).
    reaction add :- on join(A, B) do assert(edge(A, B)), path(A, B).`);
  expect(run.push('0 join a b; 1 join b c; 2 join c a')).toEqual(['rollback add constraint 2']);
  expect(run.engine.query('path(X, c)')).toEqual([{ X: 'a' }, { X: 'b' }]);
  expect(run.engine.query('path(c, X)')).toEqual([]);
});

test('a condition with no end is cut off, and the next event is served', () => {
  const rules =
    ':- input n(v).\nnatural(0).\nnatural(N) :- natural(M), N is M + 1.\nevent e(V) :- n(V), (V > 0 -> true ; natural(-1)).';
  expect(results(rules, '0 n 0; 1 n 1')).toEqual(['error', 'e(1) 1']);
});

test('a helper reads facts, fluents, windows and aggregates, as they were before the round', () => {
  const rules = `:- input ping(k).
    :- output kind/2.
    context seen(K) :- from ping(K) lasting 100.
    vip(b).
    class(K, vip) :- vip(K), !.
    class(K, busy(N)) :- aggregate(count, ping(K) in last(10), N), N > 2, !.
    class(K, known) :- seen(K), ping(K) at T in last(10), T < 1, !.
    class(_, new).
    event kind(K, C) :- ping(K), class(K, C).`;
  expect(results(rules, '0 ping a; 1 ping a; 2 ping a; 3 ping b')).toEqual([
    'kind(a, new) 0',
    'kind(a, known) 1',
    'kind(a, busy(3)) 2',
    'kind(b, vip) 3',
  ]);
});

test('a fluent follows what a helper, a condition or a negated join reads', () => {
  const rules = `:- input put(k, z), shut(z).
    :- output safe/1, placed/1.
    context in(K, Z) :- from put(K, Z) until put(K, _).
    context closed(Z) :- from shut(Z) lasting 5.
    trapped(K) :- in(K, Z), closed(Z).
    first_zone(K, Z) :- in(K, Z), !.
    person(a).
    situation safe(K) :- person(K), \\+ trapped(K).
    situation placed(Z) :- person(K), first_zone(K, Z).`;
  expect(results(rules, '0 put a z1; 1 shut z2; 2 put a z2; 9 -').sort()).toEqual(
    [
      'began safe(a) 0',
      'began placed(z1) 0',
      'ended placed(z1) 0..2',
      'began placed(z2) 2',
      'ended safe(a) 0..2',
      'began safe(a) 6',
    ].sort(),
  );
});

test('a goal waits for the later goal that binds its variable', () => {
  expect(start('p(1). p(2). q(2).\nr(X) :- \\+ q(X), X > 0, p(X).').engine.query('r(X)')).toEqual([{ X: 1 }]);
});

test('a branch that can only fail binds nothing, and needs to bind nothing', () => {
  expect(
    results(':- input a(k).\np(1). p(2).\nevent c(Y, Z) :- a(_), once(p(Y)), (p(Z), Z > Y -> true ; fail).', '0 a x'),
  ).toEqual(['c(1, 2) 0']);
});

test('a clause of 100 goals runs, and one of 20,000 is refused by its place', () => {
  const rules = (length) =>
    `:- input n(v).\nevent e :- n(V), ${Array.from({ length }, (_, i) => `V > ${-i}`).join(', ')}.`;
  expect(results(rules(100), '0 n 1')).toEqual(['e 0']);
  expect(() => start(rules(20_000))).toThrow(/too long to compile[^]*rules.situ:2/);
});

test('a value that is too deep for a record is an error, and the run goes on', () => {
  const rules =
    ':- input n(v).\nwrap(0, x) :- !.\nwrap(N, f(T)) :- M is N - 1, wrap(M, T).\nevent e(T) :- n(N), wrap(N, T).';
  expect(results(rules, '0 n 2000; 1 n 1')).toEqual(['error', 'e(f(x)) 1']);
});

test.each([
  ['with a horizon', ':- input ping(n).', { horizon: 10 }],
  ['in a request', ':- request ping(n).', {}],
  ['in a cascade', ':- input go(n).\n:- output pong/1.\nreaction r :- on go(N) do emit(ping(N)).', {}],
])('every solution of a helper stands while changes are being trailed, %s', (_, declarations, options) => {
  const run = start(`${declarations}\nevent pong(I) :- ping(N), between(1, N, I).`, options);
  expect(run.push(`0 ${declarations.includes('go') ? 'go' : 'ping'} 2`)).toEqual(['pong(1) 0', 'pong(2) 0']);
});

test('events that lack a key form no group', () => {
  expect(
    results(
      ':- input a(k).\nsituation s(K) :- aggregate(count, a(K) in last(5), N), N >= 2.',
      '0 a null; 1 a null; 2 a x; 3 a x',
    ),
  ).toEqual(['began s(x) 3']);
});

test('many choices in a row do not multiply the code', () => {
  const choices = Array.from({ length: 14 }, (_, i) => `(X${i} > ${i} -> X${i + 1} is X${i} + 1 ; X${i + 1} = X${i})`);
  expect(results(`:- input n(v).\nevent e(X14) :- n(X0), ${choices.join(', ')}.`, '0 n 1; 1 n 0')).toEqual([
    'e(15) 0',
    'e(0) 1',
  ]);
});

test('dates and times of day are those of the zone', () => {
  const rules =
    ":- zone('Asia/Kolkata').\n:- input t(k).\nevent e(Y, M, D, H, Min) :- t(_) at T, date(T, Y, M, D), time_of_day(T, H, Min, _).";
  const time = Date.parse('2026-12-31T20:00:00Z');
  expect(results(rules, `${time} t x`)).toEqual([`e(2027, 1, 1, 1, 30) ${time}`]);
});

test('a query may use a window that a rule keeps, a shorter one, or one that was named beforehand', () => {
  const rules = ':- input n(k, v).\nevent e(S) :- n(K, _), aggregate(sum(V), n(K, V) in last(10), S).';
  const run = start(rules, { queries: ['n(_, _) in last(100)'] });
  run.push('0 n a 1; 50 n a 2; 57 n b 3; 58 n a 4');
  expect(run.engine.query('n(a, V) in last(10)')).toEqual([{ V: 2 }, { V: 4 }]);
  expect(run.engine.query('aggregate(list(V), n(_, V) in last(5), L)')).toEqual([{ L: [3, 4] }]);
  expect(run.engine.query('aggregate(count, n(_, _) in last(100), N)')).toEqual([{ N: 4 }]);
  expect(() => run.engine.query('n(_, V) in last(1h)')).toThrow(/no rule keeps the events for n\(_, V\) in last\(1h\)/);
});
