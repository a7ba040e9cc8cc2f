import fc from 'fast-check';
import tau from 'tau-prolog';
import { describe, expect, it } from 'vitest';
import { Fault, LimitExceeded } from '../../logic/fault.ts';
import { Solver } from '../../logic/solver/solver.ts';
import { Compound, listOf, Var, type Term } from '../../logic/term.ts';
import { all, answers, hostWith, read, show, solverOf } from './solving.ts';

const NUMBERS = 'n(1). n(2). n(3).';

describe('control', () => {
  it.each([
    ['n(X), X > 1, !', '2'],
    ['n(X), call(!)', '1 2 3'],
    ['(n(X), ! ; X = 4)', '1'],
    ['(n(X) -> true ; X = 4)', '1'],
    ['(n(X) *-> true ; X = 4)', '1 2 3'],
    ['(n(4) *-> X = a ; X = b)', 'b'],
    ['((!, fail) -> X = a ; X = b)', 'b'],
    ['n(X), \\+ (n(Y), !, Y = X)', '2 3'],
    ['n(Y), (Y > 1 -> X = big ; X = small)', 'small big big'],
    ['catch((n(X), X > 1, throw(got(X))), got(Y), X = Y)', '2'],
    ['catch(catch(throw(a), b, X = inner), a, X = outer)', 'outer'],
    ['catch((catch(n(Y), _, X = inner), throw(Y)), _, X = outer)', 'outer'],
    ['catch((n(X), (X = 2 -> throw(a) ; true)), a, X = c)', '1 c'],
    ['catch(_ is 1 / 0, error(X, _), true)', 'evaluation_error(zero_divisor)'],
    ['catch(nope(1), error(X, _), true)', 'existence_error(procedure,nope/1)'],
    ['catch(call(_), error(X, _), true)', 'instantiation_error'],
  ])('%s gives %s, as a query and as a clause', (goal, expected) => {
    expect(answers(goal, NUMBERS)).toBe(expected);
    expect(answers('t(X)', `${NUMBERS} t(X) :- ${goal}.`)).toBe(expected);
  });

  it("lets a program hide a built-in without changing the library's own calls", () => {
    const program = 'member(mine, _). call(mine). p(1, a). p(2, b).';
    expect(answers('member(X, [1]) ; call(X) ; bagof(A, p(A, _), X)', program)).toBe('mine mine [1] [2]');
    expect(() => answers('joined(_, _, [])')).toThrow('no predicate is called joined/3');
  });

  it('reads pi as a number in clauses, but never in data', () => {
    const program = 'a(X) :- X is floor(pi). b(X) :- findall(Y, Y is floor(e), X). c(V, X) :- X is V.';
    expect(answers('a(X) ; b(X)', program)).toBe('3 [2]');
    expect(() => answers('c(e, X)', program)).toThrow('expected a number, but found e');
  });
});

describe('size', () => {
  it('recurses a million deep', () => {
    const program = 'len([], 0). len([_|T], N) :- len(T, M), N is M + 1.';
    expect(answers('length(L, 1000000), copy_term(L, C), L = C, len(C, X)', program)).toBe('1000000');
  }, 60_000);

  it('nests findall, negation, catch and call without the JavaScript stack', () => {
    const program = `d(0) :- !. d(N) :- M is N - 1, findall(x, \\+ \\+ catch(d(M), _, fail), [x]).
      w(0, true) :- !. w(N, call(G)) :- M is N - 1, w(M, G).`;
    expect(answers('d(30000), w(30000, G), G', program)).toBe('yes');
  });

  it('finds one of 100,000 clauses by any argument, without a scan or a choice point', () => {
    const solver = new Solver(
      Array.from({ length: 100_000 }, (_, i) => ({ head: new Compound('f', [i, `k${i}`]), body: 'true' })),
    );
    let marks = 0;
    const host = hostWith({ budget: { left: 10 }, mark: () => marks++ });
    const { args } = read('(f(99999, A), f(B, k99998)) - [A, B]') as Compound;
    expect(all(solver.solve(args[0], args[1], host)).map(show)).toEqual(['[k99999,99998]']);
    expect(marks).toBe(1);
  });

  it('runs a clause whose head is a very long open list', () => {
    const item = new Var();
    const solver = new Solver([{ head: new Compound('p', [listOf(Array(50_000).fill(item)), item]), body: 'true' }]);
    const { args } = read('(p(L, a), last(L, X)) - X') as Compound;
    expect(all(solver.solve(args[0], args[1], hostWith()))).toEqual(['a']);
  });

  it.each([
    'loop',
    'catch(loop, _, true)',
    'repeat, fail',
    'between(1, inf, _), fail',
    'length(_, _), fail',
    'numlist(1, 1000000000, _)',
    'functor(_, f, 1000000000)',
    'grow(a)',
  ])('%s is cut off', (goal) => {
    const program = 'loop :- loop. grow(A) :- atom_concat(A, A, B), grow(B).';
    expect(() => answers(goal, program, hostWith({ budget: { left: 100_000 } }))).toThrow(LimitExceeded);
  });

  it('charges a clause for the large terms that it builds', () => {
    const program = 'pad(0, _) :- !. pad(N, L) :- M is N - 1, pad(M, [a, b, c, d, e, f, g, h, i, j|L]).';
    expect(() => answers('pad(1000, [])', program, hostWith({ budget: { left: 10_000 } }))).toThrow(LimitExceeded);
  });

  it.each(['X = f(X)', 'A = 1 + A, _ is A', 'A = f(A), B = f(B), A = B', 'L = [a|L], length(L, _)', 'G = (G, G), G'])(
    '%s is a fault',
    (goal) => {
      expect(() => answers(goal)).toThrow(/cyclic/);
    },
    60_000,
  );
});

describe('the host', () => {
  function hostWithLog() {
    const log: Term[] = [];
    const host = hostWith({
      mark: () => log.length,
      undo: (mark) => void (log.length = mark),
      foreign(name, args) {
        if (name === 'note') return log.push(args[0]) ? [args] : [];
        if (name === 'notes') return [[listOf(log)]];
        return name === 'pick' ? new Set([['a'], ['b']]) : undefined;
      },
    });
    return { log, host };
  }

  it('has its effects undone on backtracking', () => {
    const { log, host } = hostWithLog();
    expect(answers('note(0), pick(P), note(P), \\+ \\+ note(no1), (note(no2), fail ; notes(X))', '', host)).toBe(
      '[0,a] [0,b]',
    );
    expect(log).toEqual([]);
  });

  it.each(['_ is null + 1', '1 < null', 'sum_list([1, null], _)', 'succ(null, _)'])(
    'is told that %s met null',
    (goal) => {
      expect(answers(goal)).toBe('');
      const missing = () => {
        throw new Fault('missing');
      };
      expect(() => answers(goal, '', hostWith({ missing }))).toThrow('missing');
    },
  );

  it('can interleave queries over the same goal, which stays unbound', () => {
    const solver = solverOf(NUMBERS);
    const goal = read('n(X)');
    const [a, b] = [solver.solve(goal, goal, hostWith()), solver.solve(goal, goal, hostWith())];
    expect([a, b, b, a].map((query) => show(query.next().value))).toEqual(['n(1)', 'n(1)', 'n(2)', 'n(2)']);
    expect(show(goal)).toBe('n(v0)');
  });
});

describe('against tau-prolog', () => {
  const variable = fc.constantFrom('A', 'B', 'C');
  const leaf = fc.oneof(variable, variable, fc.constantFrom('a', 'b', '1', '[]', '_'));
  const term = fc.oneof(
    leaf,
    leaf,
    leaf,
    leaf.map((x) => `f(${x})`),
    fc.tuple(leaf, leaf).map(([x, y]) => `[${x}|${y}]`),
  );
  const call = (levels: number[]) =>
    fc.tuple(fc.constantFrom(...levels), term, term).map(([p, x, y]) => `p${p}(${x}, ${y})`);
  function goal(levels: number[], depth: number, cuts: boolean): fc.Arbitrary<string> {
    const test = fc.tuple(variable, fc.constantFrom('=', '=', '==', '\\=='), term).map((parts) => parts.join(' '));
    const simple = fc.oneof(call(levels), call(levels), test, fc.constant(cuts ? '!' : 'true'));
    if (depth === 0) return simple;
    const [part, condition] = [goal(levels, depth - 1, cuts), goal(levels, depth - 1, false)];
    return fc.oneof(
      simple,
      fc.tuple(part, fc.constantFrom(',', ';'), part).map((parts) => `(${parts.join(' ')})`),
      fc.tuple(condition, part, part).map(([c, t, e]) => `(${c} -> ${t} ; ${e})`),
      condition.map((g) => `\\+ (${g})`),
    );
  }
  const clauses = (level: number, body: fc.Arbitrary<string>) =>
    fc.array(
      fc.tuple(call([level]), body).map(([h, b]) => `${h} :- ${b}.`),
      { minLength: 2, maxLength: 4 },
    );
  const programs = fc
    .tuple(clauses(0, fc.constant('true')), clauses(1, goal([0], 2, true)), clauses(2, goal([0, 1], 2, true)))
    .map((groups) => groups.flat().join('\n'));

  function tauAnswers(program: string, query: string, occursCheck: boolean) {
    const session = tau.create();
    session.consult(`:- set_prolog_flag(occurs_check, ${occursCheck}).\n${program}`, {
      file: false,
      url: false,
      script: false,
      html: false,
    });
    session.query(`Answer = ${query}, ${query}.`);
    const { thread } = session;
    const found: string[] = [];
    while (thread.points.length > 0) {
      if (thread.head_point().goal !== null) thread.step();
      else found.push(show(read(thread.points.pop().substitution.links.Answer.toString({ quoted: true }))));
    }
    return found;
  }

  it('gives the same answers in the same order', () => {
    let answered = 0;
    fc.assert(
      fc.property(programs, fc.constantFrom('p2(X, Y)', 'p2(a, Y)', 'p2(X, f(Y))', 'p1(X, X)'), (program, query) => {
        // Where the occurs check matters, Prolog leaves the answers undefined.
        const checked = tauAnswers(program, query, true);
        const goalTerm = read(query);
        const solver = solverOf(program);
        const expected = tauAnswers(program, query, false);
        fc.pre(checked.join() === expected.join());
        answered += expected.length;
        expect(all(solver.solve(goalTerm, goalTerm, hostWith())).map(show)).toEqual(expected);
      }),
      { seed: 7, numRuns: 300 },
    );
    expect(answered).toBeGreaterThan(300);
  }, 60_000);
});
