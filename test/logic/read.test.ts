import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isUnfinished, readClauses, readTerm, tokensOf } from '../../logic/reader/read.ts';
import { placeText, textAt } from '../../logic/source.ts';
import { Compound, itemsOf, Var, variablesOf, type Term } from '../../logic/term.ts';

const read = (text: string) => readTerm({ file: 'f', text });
const readAll = (text: string) => readClauses({ file: 'f', text });
const errorsOf = (text: string) => readAll(text).errors.map((error) => `${placeText(error.place)} ${error.message}`);

function canonical(term: Term): string {
  if (term instanceof Var) return term.name;
  if (!(term instanceof Compound)) return String(term);
  return term.args.length === 0 ? 'nil' : `${term.functor}(${term.args.map(canonical).join(' ')})`;
}

describe('literals', () => {
  test.each<[string, Term]>([
    ['500ms', 500],
    ['1.1h', 3_960_000],
    ['1.005s', 1005],
    ['-15min', -900_000],
    ['2w', 1_209_600_000],
    ['1.5e-3', 0.0015],
    ['1E3', 1000],
    ['1_000_000', 1_000_000],
    ['-0', 0],
    ['0xFf', 255],
    ['0o17', 15],
    ['0b101', 5],
    ["0'a", 97],
    ["0'''", 39],
    ["0' ", 32],
    ["0'\\n", 10],
    ["0'😀", 0x1f600],
    ['9007199254740991', 2 ** 53 - 1],
    ['-9007199254740993', -9007199254740993n],
    ['"it\'\'s ""so"""', 'it\'\'s "so"'],
    ["'it''s'", "it's"],
    ["'\\x41\\\\101\\\\u00e9\\t\\\\\\''", "AAé\t\\'"],
    ["'\\x41\\'", 'A'],
    ["'a\\\r\nb'", 'ab'],
    ['`\\d+``\\`', '\\d+`\\'],
    ['größe', 'größe'],
    ['温度', '温度'],
    ['\ufeff/* a. */ x. % b.\r\n', 'x'],
  ])('%s has its exact value', (text, value) => expect(read(text).term).toBe(value));
});

describe('operators', () => {
  test.each([
    ['a within 1 seq b within 2', 'within(seq(within(a 1) b) 2)'],
    ['a or b seq c inside d(X) and e', 'and(inside(or(a seq(b c)) d(X)) e)'],
    ['a within 2 * D + 1 where G', 'where(within(a +(*(2 D) 1)) G)'],
    ['from a within 5 until b within 6 lasting 7', 'lasting(until(from(within(a 5)) within(b 6)) 7)'],
    ['5 times f(I) within 1 seq g', 'seq(within(times(5 f(I)) 1) g)'],
    ['no a inside c', 'inside(no(a) c)'],
    ['no (a or b) for 5', 'no(for(or(a b) 5))'],
    ['on (a or b) if c, d do x ensure y on_failure z', 'on_failure(ensure(do(if(on(or(a b)) ,(c d)) x) y) z)'],
    ['\\+ (a, b)', '\\+(,(a b))'],
    ['\\+(a, b)', '\\+(a b)'],
    ['p where \\+ g', 'where(p \\+(g))'],
    ['p where A > B seq q', 'seq(where(p >(A B)) q)'],
    ['\\+ e(X) at T in last(10)', '\\+(in(at(e(X) T) last(10)))'],
    ['p at S..E, X in 1..5', ',(at(p ..(S E)) in(X ..(1 5)))'],
    ['event h with policy(recent), time(end) :- a', ':-(event(with(h ,(policy(recent) time(end)))) a)'],
    [':- dynamic spare/1, action/1, at/2', ':-(dynamic(,(/(spare 1) ,(/(action 1) /(at 2)))))'],
    [':- dynamic on/1', ':-(dynamic(/(on 1)))'],
    [':- dynamic at/2', ':-(dynamic(/(at 2)))'],
    ['input up(from, to), event(id), mail(from: text)', 'input(,(up(from to) ,(event(id) mail(:(from text)))))'],
    ['event action :- request', ':-(event(action) request)'],
    ['event starts :- on', ':-(event(starts) on)'],
    ['on request do x', 'do(on(request) x)'],
    ['on starts do finishes', 'do(on(starts) finishes)'],
    ['on starts(X) do y', 'do(on(starts(X)) y)'],
    ['a where S = on seq b', 'seq(where(a =(S on)) b)'],
    ['S == no -> on-1 ; on', ';(->(==(S no) -(on 1)) on)'],
    ['f(a :- b, c ; d, - , +)', 'f(:-(a b) ;(c d) - +)'],
    ['X = \\+ a, b', ',(=(X \\+(a)) b)'],
    ['1 -2 - -3 -(4)', '-(-(-(1 2) -3) 4)'],
    ['- 1 + - - a ^ b', '+(-(1) -(-(^(a b))))'],
    ['a seq(b)', 'seq(a b)'],
    ["a '=' b", '=(a b)'],
    ['(a | b)', ';(a b)'],
    ['[a, [] | T]', '[|](a [|](nil T))'],
    ['{a, {}}', '{}(,(a {}))'],
  ])('%s is %s', (text, expected) => expect(canonical(read(text).term)).toBe(expected));
});

test('a name is one variable in its clause, and each _ is new', () => {
  const terms = readAll('f(X, X, _, _, Ä). g(X).').clauses.map(({ term }) => term);
  expect(variablesOf(terms).map(({ name }) => name)).toEqual(['X', '_', '_', 'Ä', 'X']);
});

test('each part knows its place', () => {
  const [head, body] = read(' p(-1, [a, b]) :- (q ; r), \\+ s.').args;
  expect([...head!.args, body!, ...body!.args].map(textAt)).toEqual([
    '-1',
    '[a, b]',
    '(q ; r), \\+ s',
    '(q ; r)',
    '\\+ s',
  ]);
});

describe('errors', () => {
  test.each([
    ['a :- b\nevent c :- d.', 'f:1:6 missing full stop'],
    [':- input a\n:- input b.', 'f:1:10 missing full stop'],
    ['a(1)', 'f:1:4 missing full stop'],
    ['a :- b\n  c.', 'f:2:3 missing operator or comma before c'],
    ['a.b.', 'f:1:2 a full stop must be followed by a space'],
    ["a('b).", 'f:1:3 unclosed quote'],
    ['a. /* b.', 'f:1:4 unclosed comment'],
    ['a(b, c(d).', 'f:1:2 unclosed bracket'],
    ['a([b).', 'f:1:5 expected ] to close the [ at 1:3'],
    ['a(b)).', 'f:1:5 this ) closes no bracket'],
    ['a(b,).', 'f:1:5 expected a term after the comma, but found )'],
    ['a seq .', 'f:1:7 expected a term after seq, but found the full stop'],
    ['a().', 'f:1:2 a name without arguments has no brackets'],
    ['a (b).', 'f:1:3 remove the space'],
    ['Order(b).', 'f:1:1 Order is a variable'],
    ['[a | b, c].', 'f:1:7 unexpected ,'],
    ['a within 5m.', 'f:1:10 unknown duration unit m; write 5min'],
    ['a within 2 hours.', 'f:1:12 a duration has no space in it; write 2h'],
    ['a(1h30min).', 'f:1:3 a duration has one unit; write 1h + 30min'],
    ['a(1y).', 'f:1:3 unknown duration unit y; the units are ms, s, min, h, d, w'],
    ['a(2027-01-04T09).', 'f:1:11 04T09 is not a number'],
    ['a(1e999).', 'f:1:3 this number is too large'],
    ['A <= B.', 'f:1:3 <= is not an operator; write =<'],
    ['A != B.', 'f:1:3 != is not an operator; write \\='],
    ['A>-1.', 'f:1:2 >- is not an operator; symbols that touch'],
    ['a || b.', 'f:1:3 || is not an operator'],
    ['a :- not b.', 'f:1:6 not is not an operator; write \\+'],
    ['1 < X < 3.', 'f:1:7 < cannot follow < here'],
    ['a(“b”).', 'f:1:3 “ is a typographic quote'],
    ['a\u200b.', 'f:1:2 unexpected invisible character U+200B'],
    ["a('x\\d').", 'f:1:5 unknown escape \\d'],
    ["a('\\x110000\\').", 'f:1:4 \\x110000\\ is past the last Unicode character'],
    ['# note\na.', 'f:1:1 a comment starts with %'],
  ])('%j gives %s', (text, start) => {
    expect(errorsOf(text).map((error) => error.slice(0, start.length))).toEqual([start]);
  });

  test('reading goes on after each error', () => {
    const { clauses, errors } = readAll("a(.\r\nb.\r\nc('x).\r\nd.\r\ne f.\r\ng.");
    expect(clauses.map(({ term }) => term)).toEqual(['b', 'd', 'g']);
    expect(errors.map(({ place }) => placeText(place))).toEqual(['f:1:2', 'f:3:3', 'f:5:3']);
  });

  test('a single term is neither empty nor followed by another', () => {
    expect(() => read(' ')).toThrow('expected a term, but found the end of the text');
    expect(() => read('a. b.')).toThrow('expected one term');
  });

  test('any text is covered by its tokens, and gives clauses or errors placed within it', () => {
    const unit = fc.constantFrom(
      ...Array.from('()[]{},|.\'"`\\%!-=aX01 \n😀'),
      '. ',
      "0'",
      '/*',
      ' no ',
      ' seq ',
      ' within ',
      ':-',
    );
    fc.assert(
      fc.property(fc.string({ unit, maxLength: 10 }), (text) => {
        expect(Array.from(tokensOf(text), (token) => token.text).join('')).toBe(text);
        return readAll(text).errors.every(({ place }) => place.from >= 0 && place.to <= text.length);
      }),
      { seed: 1, numRuns: 5000 },
    );
  });
});

describe('size', () => {
  test('long lists and conjunctions are not nesting', () => {
    expect(itemsOf(read(`[${Array(100_000).fill('a').join()}]`).term)).toHaveLength(100_000);
    expect(variablesOf([read(`h :- ${Array(10_000).fill('g(_)').join()}`).term])).toHaveLength(10_000);
  });

  test.each([
    ['f(', ')'],
    ['[', ']'],
    ['(', ')'],
    ['- ', ''],
    ['', '+1'],
  ])('%sa%s nests 1000 times and no more', (before, after) => {
    const nested = (depth: number) => errorsOf(`${before.repeat(depth)}a${after.repeat(depth)}.`);
    expect(nested(1000)).toEqual([]);
    for (const depth of [1001, 20_000])
      expect(nested(depth)).toEqual([expect.stringContaining('more than 1000 levels')]);
  });

  test('an unclosed quote full of escapes is given up without a search', () => {
    expect(errorsOf(`'${'\\1\\'.repeat(10_000)}`)).toEqual([expect.stringContaining('unclosed quote')]);
  });
});

test('a text is unfinished until its last clause has a full stop', () => {
  expect(['a', 'a. b(1,', "a('.')", 'a. /* b.', 'a % b.'].filter((text) => !isUnfinished(text))).toEqual([]);
  expect(['', '% a', 'a.', 'a. % b', 'a(.', "a('b)."].filter(isUnfinished)).toEqual([]);
});
