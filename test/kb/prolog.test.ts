import { expect, test } from 'vitest';
import { Engine, verify } from '../../index.ts';
import { knownToCommute } from '../../kb/commutation.ts';
import { codesOf, programOf } from './support.ts';

/** The records of one `t(K, V)`. */
function run(rules, k = 1, v = 0) {
  const records = [];
  const onRecord = ({ kind, type, args, detail }) =>
    records.push(args ? `${type}(${args.join()})` : `${kind} ${detail}`);
  const engine = new Engine(programOf(rules), { onRecord });
  engine.push({ type: 't', time: 0, k, v });
  engine.finish();
  return records.join(' ');
}

const query = (goal, rules = '') => new Engine(programOf(rules), { onRecord() {} }).query(goal);

test.each([
  ['safe(A, B, X) :- catch(X is A / B, _, X = 0). event x(X) :- t(A, B), safe(A, B, X).', 'x(0)'],
  [
    'event x(X) :- t(A, B), catch((Y is A / B, X is Y + 1), error(E, _), (E = evaluation_error(X))).',
    'x(zero_divisor)',
  ],
  ['reaction r :- on t(A, B) do catch(X is B / A, _, X = none), send(out, x(X)).', 'x(0)'],
  ['event x(X) :- t(A, B), catch(X is A / B, E, true), (var(E) -> true ; X = failed).', 'x(failed)'],
  ['make(K, T) :- functor(T, f, 1), arg(1, T, K). event x(X) :- t(K, _), make(K, f(X)).', 'x(1)'],
  ['make(K, T) :- functor(T, f, 1), arg(1, T, K). event x(X) :- t(K, _), make(K, T), T = f(X).', 'x(1)'],
  ['event x(X) :- t(K, _), functor(T, f, 2), arg(1, T, K), T = f(X, _), \\+ b(X) in last(5).', 'x(1)'],
  ['event x(L) :- t(K, _), length(L, 2), maplist(=(K), L).', 'x(1,1)'],
  ['event x(X) :- t(K, _), G = succ(K, X), call(G).', 'x(2)'],
  ['event x(X) :- t(K, _) where (G =.. [g, K, X], G).', 'x(2)'],
  ['event x(X) :- t(_, _), G = succ(Y, X), call(G), f(Y).', 'x(2)'],
  ['event x(X) :- t(K, _), (K > 0 -> G = succ(K, X), call(G) ; X = 0).', 'x(2)'],
  ['reaction r :- on t(K, _) do assert(d(K)), G = d(X), call(G), send(out, x(X)).', 'x(1)'],
])('ordinary Prolog runs in a rule: %s', (rules, expected) => {
  expect(run(rules)).toBe(expected);
});

test('a predicate that only takes terms apart stays a condition', () => {
  const { predicates } = programOf('head(T, N, X) :- functor(T, N, _), arg(1, T, X).');
  expect(predicates.get('head/3').kind).toBe('condition');
});

test('recursion through findall sums a bill of materials', () => {
  const rules = `part(bike, wheel, 2). part(bike, frame, 1). part(wheel, spoke, 30). price(spoke, 1). price(frame, 100).
    cost(P, C) :- price(P, C).
    cost(P, C) :- \\+ price(P, _), findall(X, (part(P, Q, N), cost(Q, Each), X is N * Each), Xs), sum_list(Xs, C).`;
  expect(query('cost(bike, C)', rules)).toEqual([{ C: 160 }]);
});

test.each([
  ['setof(S, L^g(S, L), Ss)', { Ss: [1] }],
  ['bagof(S, g(S, L), Ss)', { L: 2, Ss: [1] }],
  ['aggregate_all(max(L), g(S, L), Most)', { Most: 2 }],
  ['f(S), aggregate_all(count, g(S, L), N)', { S: 1, N: 1 }],
  ['setof(S-Ls, setof(L, g(S, L), Ls), [_-First])', { First: [2] }],
  ['catch(findall(S, g(S, L), Ss, []), _, fail)', { Ss: [1] }],
])('%s shows no local variable', (goal, solution) => {
  expect(query(goal)).toEqual([solution]);
});

test('declarations that change nothing are accepted, and their words stay atoms', () => {
  const rules = ':- discontiguous p/1, q/0.\n:- table p/1.\n:- table(q/0).\np(table - 1). q.';
  expect(query('p(X - _)', rules)).toEqual([{ X: 'table' }]);
});

test('a rounded double is exact in a compiled rule too', () => {
  expect(run('event x(X) :- t(K, _), X is round(K) + 1.', 1e16)).toBe('x(10000000000000001)');
});

test.each([
  ['(retract(d(K)) -> send(out, had(K)) ; send(out, none(K)))', 'had(1)'],
  ['once(retract(d(_))), d(X), send(out, left(K, X))', 'left(1,2)'],
  ['ignore((retract(d(K)), fail)), d(X), send(out, left(X))', 'left(1)'],
])('a condition can take steps: %s', (steps, expected) => {
  expect(run(`d(1). d(2). reaction r :- on t(K, _) do ${steps}.`)).toBe(expected);
});

test('the steps of a condition keep their place, and count against commuting', () => {
  expect(codesOf('reaction r :- on a(_) do once(assert(d(X))), f(X).')).toEqual(['unsafe-variable']);
  const program = programOf(
    'reaction r :- on a(K) do ignore(assert(d(K))). reaction s :- on a(K) if d(K) do emit(b(K)).',
  );
  expect(knownToCommute(program, ...program.reactions)).toBe(false);
});

test('verify does not count on a condition to retract the right fact', { timeout: 600_000 }, async () => {
  const program = programOf(`d(1). d(2). situation s :- from a(_) lasting 1h. never n :- s, d(2).
    reaction mend :- on began(s) do ignore(retract(d(_))).`);
  expect((await verify(program, { timeout: 600_000 })).legality.verdict).toBe('refuted');
});
