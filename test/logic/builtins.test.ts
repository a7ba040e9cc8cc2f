import fc from 'fast-check';
import { RE2JS } from 're2js';
import { describe, expect, it } from 'vitest';
import { BUILTIN_KEYS, builtinOf } from '../../logic/builtins/index.ts';
import { nativeRegex } from '../../logic/builtins/native-regex.ts';
import { regexProblem } from '../../logic/builtins/regex.ts';
import { Fault } from '../../logic/fault.ts';
import { termOf, Var, type Term } from '../../logic/term.ts';
import { all, answers, hostWith, read, show, solverOf } from './solving.ts';

const PROGRAM =
  'age(ann, 11). age(bob, 7). age(cy, 11). age(di, null). big(N) :- N > 1. down(O, A, B) :- compare(O, B, A).';

describe('built-ins', () => {
  it.each([
    ['1 == 1.0, a \\== b, f(_) \\== f(_), a \\= b, \\+ f(_) \\= f(a), 1 @< a, integer(2.0), float(2.5)', 'yes'],
    ['compare(X, f(a), f(b))', '<'],
    ['atom([]), dif(a, b), dif(f(_), g(_)), \\+ dif(1, 1.0)', 'yes'],
    ['catch(dif(_, a), error(X, _), true)', 'instantiation_error'],
    ["char_type('7', digit(X)) ; char_type('É', upper(X)) ; char_type(a, space), X = no", '7 é'],
    ['catch(char_type(a, letter), error(domain_error(X, _), _), true)', 'char_type'],
    ["format(atom(X), '~w:~a:~d~~~n', [f('A', [1, 'b,c']), 'B', 12])", "'f(A,[1,b,c]):B:12~\\n'"],
    [
      "format(atom(A), '~q', 'A'), atom_length(A, X) ; format(string(X), '~2f/~0f/~1f', [3.14159, 2.5, 10 ** 21])",
      "3 '3.14/3/1000000000000000000000.0'",
    ],
    [
      "member(F-As, ['~w'-[], a-[b], '~t'-[]]), catch(format(atom(_), F, As), error(format(_), _), X = bad)",
      'bad bad bad',
    ],
    ['functor(f(a, b), N, A), X = N/A ; functor(X, g, 2) ; functor(X, 1, 0)', 'f/2 g(v0,v1) 1'],
    ['arg(X, f(a, b, a), a) ; arg(2, f(a, b), X) ; arg(0, f(a), X)', '1 3 b'],
    ['f(a) =.. X ; X =.. [g, 1] ; copy_term(f(A, A, _), X)', '[f,a] g(1) f(v0,v0,v1)'],
    ["atom_length('a😀', X) ; atom_chars(X, [a, b]) ; atom_codes(ab, X) ; char_code(X, 97)", '2 ab [97,98] a'],
    ["atom_number('-1.5', X) ; atom_number('5s', X) ; atom_number('9007199254740993', X)", '-1.5 9007199254740993'],
    ["number_chars(X, ['4', '2']) ; number_codes(X, \"17\") ; atom_chars(12, X)", "42 17 ['1','2']"],
    ['atom_concat(a, 1, X) ; atom_concat(X, b, ab) ; atom_concat(X, _, ab)', "a1 a '' a ab"],
    ['sub_atom(abab, X, _, _, ab) ; sub_atom(abc, 1, _, 0, X) ; sub_atom(abc, _, 2, _, X)', '0 2 bc ab bc'],
    ["sub_atom('😀b', X, _, _, b) ; sub_atom(ab, X, _, _, '') ; sub_atom(ab, 3, _, _, X)", '1 0 1 2'],
    [
      "atomic_list_concat([a, 1], '_', X) ; atomic_list_concat(X, ',', 'a,b') ; atomic_list_concat([a, X], '-', 'a-b')",
      'a_1 [a,b] b',
    ],
    [
      'split_string("a, b,", ",", " ", X) ; split_string(" a ", "", " ", X) ; split_string("/a//b/", "/", "", X)',
      "[a,b,''] [a] ['',a,'',b,'']",
    ],
    ["term_to_atom(X, 'f(A, A)') ; upcase_atom(ab, X)", "f(v0,v0) 'AB'"],
    ['length([a], X) ; length(X, 2) ; length([a|X], 1) ; length(_, X), X > 2, !', '1 [v0,v1] [] 3'],
    ['between(1, 2, X) ; succ(X, 4) ; succ(X, 0) ; plus(1, X, 6) ; numlist(1, 3, X)', '1 2 3 5 [1,2,3]'],
    ['member(X, [a, b]) ; memberchk(f(X), [g(1), f(2), f(3)]) ; memberchk(a, X)', 'a b 2 [a|v0]'],
    ['append(X, _, [a]) ; append([a|_], [X], [a, b, c]) ; append([[a], [b]], X)', '[] [a] c [a,b]'],
    ['nth0(1, [a, b], X) ; nth1(X, [a, b, a], a) ; nth1(2, X, a) ; nth1(0, [a], X)', 'b 1 3 [v0,a|v1]'],
    ['last([a, b], X) ; reverse([a, b], X) ; reverse(X, [a, b])', 'b [b,a] [b,a]'],
    ['msort([b, 1, b], X) ; sort([b, 1, b], X) ; keysort([b-1, a-2, a-1], X)', '[1,b,b] [1,b] [a-2,a-1,b-1]'],
    [
      'sort(1, @>=, [f(1, a), f(2, b), f(1, c)], X) ; predsort(down, [1, 3, 2, 3], X)',
      '[f(2,b),f(1,a),f(1,c)] [3,2,1]',
    ],
    ['sum_list([1, 2], X) ; max_list([1, 4], X) ; min_list([], X) ; max_member(X, [1, a])', '3 4 a'],
    ['list_to_set([b, a, b], X) ; delete([f(1), g], f(_), X) ; flatten([a, [[b], []]], X)', '[b,a] [g] [a,b]'],
    ['subtract([a, b], [a], X) ; union([a, b], [b], X) ; intersection([f(X)], [f(1)], _)', '[b] [a,b] 1'],
    ['select(a, [a, b, a], X) ; selectchk(a, [a, a], X) ; permutation([1, 2], X)', '[b,a] [a,b] [a] [1,2] [2,1]'],
    ['pairs_keys_values(X, [a], [1]) ; pairs_values([a-1], X)', '[a-1] [1]'],
    [
      'include(big, [1, 2], X) ; exclude(big, [1, 2], X) ; maplist(succ, X, [1, 2]) ; foldl(plus, [1, 2], 0, X)',
      '[2] [1] [0,1] 3',
    ],
    ['bagof(N, age(N, A), L), X = A-L', '7-[bob] 11-[ann,cy] null-[di]'],
    ['setof(A, N^age(N, A), X) ; bagof(N, age(N, 0), X) ; findall(N, age(N, 7), X, [z])', '[7,11,null] [bob,z]'],
    [
      'member(S, [count, sum(A), max(A), min(A, N), max(A, N)]), aggregate_all(S, age(N, A), X)',
      '4 29 11 min(7,bob) max(11,ann)',
    ],
    ['forall(member(A, [2, 3]), big(A)), ignore(fail), not(fail), once(member(X, [a, b]))', 'a'],
    ['subsumes_term(f(_), f(a)), \\+ subsumes_term(f(a), f(_)), \\+ unify_with_occurs_check(A, f(A))', 'yes'],
    ["unify_with_occurs_check(f(X, B), f([B, '[]', 1.5], 9007199254740993))", "[9007199254740993,'[]',1.5]"],
    ['term_variables(f(A, _, A), X) ; numbervars(f(A, _, A), 0, X)', '[v0,v1] 2'],
    [
      'matches(abc, `(x)?(b)`, X) ; matches(404, `^4(..)`, X) ; matches(null, `.`, X) ; matches(é, `(\\pL)`, X)',
      "[null,b] ['04'] [é]",
    ],
    ['distance(0, 0, 0, 1, M), X is round(M)', '111195'],
  ])('%s gives %s', (goal, expected) => expect(answers(goal, PROGRAM)).toBe(expected));

  it.each(['halt', 'open(f, read, _)', 'assertz(a)', 'consult(f)', 'set_prolog_flag(a, b)'])('has no %s', (goal) => {
    expect(() => answers(goal)).toThrow('no predicate is called');
  });

  const SAMPLES = [
    'a',
    'ab',
    "'12'",
    'null',
    '0',
    '1',
    '2',
    '2.5',
    '9007199254740993',
    '[]',
    '[a, b]',
    '[2, 1, 2]',
    '[[a], [b]]',
    '[b-1, a-2]',
    'f(a, 1)',
    "'@<'",
  ].map(read);
  const solver = solverOf('');

  function outcome(run: () => Term[]) {
    try {
      return run().map(show);
    } catch (error) {
      return (error as Error).constructor === TypeError || (error as Error).constructor === RangeError
        ? expect.unreachable(String(error))
        : String(error);
    }
  }

  it.each(BUILTIN_KEYS)('%s is defined, and its direct form agrees with the solver', (key) => {
    const [name, arity] = [key.slice(0, key.lastIndexOf('/')), Number(key.slice(key.lastIndexOf('/') + 1))];
    const { direct } = builtinOf(name, arity)!;
    if (direct === undefined) {
      const goal = termOf(name, Array(arity).fill('true'));
      expect(String(outcome(() => [solver.solve(goal, 'yes', hostWith()).next().value ?? 'no']))).not.toContain(
        `called ${key}`,
      );
      return;
    }
    const output = direct.mode.indexOf('-');
    const count = output < 0 ? arity : arity - 1;
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...SAMPLES), { minLength: count, maxLength: count }), (inputs) => {
        const result = output < 0 ? 'yes' : new Var();
        const goal = termOf(name, output < 0 ? inputs : inputs.toSpliced(output, 0, result));
        const directly = outcome(() => {
          const value = direct.run(...inputs);
          return value === undefined || value === false ? [] : [value === true ? 'yes' : value];
        });
        expect(outcome(() => all(solver.solve(goal, result, hostWith())))).toEqual(directly);
      }),
      { seed: 3, numRuns: 100 },
    );
  });
});

describe('regular expressions', () => {
  it('says what is wrong with a pattern', () => {
    expect(regexProblem('(a')).toContain('missing closing )');
    expect(regexProblem('a+')).toBeUndefined();
    expect(() => answers('matches(a, `(a`)')).toThrow(Fault);
  });

  it('keeps patterns that could blow up away from the backtracking engine', () => {
    expect(nativeRegex('(a+)+$')).toBeUndefined();
    expect(nativeRegex('a*a*a*a*a*a*a*b')!.suits('a'.repeat(60))).toBe(false);
    expect(nativeRegex(String.raw`^Failed password for .* from (\S+)`)!.suits('x'.repeat(150))).toBe(true);
    expect(answers(`matches('${'a'.repeat(5000)}!', \`^(a+)+$\`)`)).toBe('');
  });

  it('uses the backtracking engine only where it agrees with RE2', () => {
    const piece = fc.constantFrom(
      ...String.raw`a b a 1 - . \d \w \S \s \. \b ^ $ [ab] [^a] [a-c-] [\w-.] [^] * + ? *? {2} {1,2} {,1} ( ( ) ) )? (?: | (a) (b*) (a|ab) (?i)`.split(
        ' ',
      ),
    );
    const texts = fc.array(fc.string({ unit: fc.constantFrom(...Array.from('aabAc1-. \t\n\r\v😀')), maxLength: 6 }), {
      minLength: 8,
      maxLength: 8,
    });
    let compared = 0;
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 6 }), texts, (pieces, samples) => {
        const native = nativeRegex(pieces.join(''));
        for (const text of samples.filter((sample) => native?.suits(sample))) {
          const matcher = RE2JS.compile(pieces.join('')).matcher(text);
          const groups = matcher.find()
            ? Array.from({ length: matcher.groupCount() + 1 }, (_, i) => matcher.group(i) ?? undefined)
            : undefined;
          expect(native!.regex.exec(text)?.slice()).toEqual(groups);
          compared++;
        }
      }),
      { seed: 5, numRuns: 3000 },
    );
    expect(compared).toBeGreaterThan(1000);
  });
});
