import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { complete, definitions, hover, outline, references, rename, survey } from '../../editor/language/index.ts';
import { wordsOf } from '../../editor/language/vocabulary.ts';
import { analyse } from '../../kb/compile.ts';
import { PATTERN_OPERATORS } from '../../kb/lower/mistakes.ts';
import { positionOf } from '../../logic/source.ts';

const file = 'r.situ';
const RULES = `:- input crash(server), drain(server, why: text).
:- dynamic spare/1.
context night :- weekly([mon], '22:00', '06:00').
situation down(S) :- from crash(S) lasting 1h.
event meltdown :- 3 times crash(_) within 1h.
action take(S) :- retract(spare(S)).
never empty :- \\+ spare(_).
reaction rescue :- on meltdown do take(_).
big(S) :- spare(S).
`;

/** The cursor is at the §. */
const at = (marked: string) =>
  [survey({ file, text: marked.replace('§', '') }), { file, offset: marked.indexOf('§') }] as const;

const offered = (marked: string) => complete(...at(marked)).items.map(({ label }) => label);

function renamed(marked: string, name: string) {
  const { text, places } = rename(...at(marked), name);
  return places
    .toSorted((a, b) => b.from - a.from)
    .reduce((all, { from, to }) => all.slice(0, from) + text + all.slice(to), marked.replace('§', ''));
}

const EXAMPLES = readdirSync('examples', { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.situ'))
  .map((name) => readFileSync(`examples/${name}`, 'utf8'))
  .filter((text) => analyse(text).program);

describe('completion', () => {
  test.each([
    ['§', 'event reaction conflict', 'crash seq'],
    ['si§', 'situation', 'si'],
    [':- §', 'input include', 'event crash'],
    [':- input a(x: §', 'number time', 'crash'],
    [':- output §', 'meltdown/0 down/1', 'crash/1'],
    ['event e §', 'with', 'seq'],
    ['event e with §', 'policy', 'crash'],
    ['event e with policy(§)', 'chronicle', 'policy'],
    ['event e :- §', 'crash meltdown no began', 'spare take seq member'],
    ['event e :- crash(S) §', 'seq within where', 'crash do'],
    ['event e :- crash(S) se§', 'seq', 'crash'],
    ['event e :- (crash(S) §', 'seq', 'crash'],
    ['event e :- crash(S) seq no §', 'drain', 'big'],
    ['event e :- crash(S) inside §', 'night down', 'crash'],
    ['event e :- began(§', 'down', 'crash'],
    ['event e :- crash(S) seq (§', 'drain', 'big'],
    ['event e :- crash(S), §', 'big spare aggregate member S', 'take assert from'],
    ['event e :- crash(S), drain(S, _) §', 'in', 'seq'],
    ['event e :- crash(S), drain(S, _) in §', 'last match', 'crash'],
    ['event e :- crash(S), aggregate(§', 'count avg', 'crash'],
    ['event e :- crash(S), findall(X, §', 'big', 'take'],
    ['event e(Id) :- crash(I§', 'Id', 'I crash'],
    ['event e :- violated(§', 'empty', 'rescue'],
    ['event e :- rolled_back(§', 'rescue', 'empty'],
    ['situation s :- §', 'from big', 'take'],
    ['situation s :- from crash(S) §', 'until lasting seq', 'do'],
    ['reaction r :- §', 'on', 'crash'],
    ['reaction r :- on crash(S) §', 'if do seq', 'crash'],
    ['reaction r :- on crash(S) do §', 'take send', 'seq'],
    ['reaction r :- on crash(S) do assert(§', 'spare', 'big'],
    ['never n :- §', 'crash big began', 'take'],
    ['conflict(§', 'down', 'take'],
  ])('fits the place in %s, before other clauses and after them', (typed, wanted, unwanted) => {
    for (const labels of [offered(RULES + typed), offered(`${typed}\n${RULES}`)]) {
      expect(labels).toEqual(expect.arrayContaining(wanted.split(' ')));
      expect(labels.filter((label) => unwanted.split(' ').includes(label))).toEqual([]);
    }
  });

  test.each(['% a §', 'p :- /* §*/ q.', "p('a§b').", "p('a§", 'p(10§).', 'p.§', 'p. % §\nq.'])(
    'is silent in %s',
    (typed) => {
      expect(offered(RULES + typed)).toEqual([]);
      expect(offered(typed)).toEqual([]);
    },
  );

  test('knows each pattern operator of the compiler', () => {
    const known = wordsOf('pattern').map(({ name, args }) => `${name}/${args.length}`);
    expect(known).toEqual(expect.arrayContaining([...PATTERN_OPERATORS]));
  });
});

test.each([
  ['p :- §drain(_, _) in last(1h).', 'drain(server, why: text)', 'drain/2: input'],
  ['event e(W) :- drain(_, §W).', 'W', 'why: text, a field of drain/2'],
  ['event e :- crash(S) s§eq crash(S).', 'P seq Q', 'Q starts after P ends.'],
  ['event e :- every(1.5§h).', '1.5h', '5,400,000 ms'],
  ['p(N) :- atom_le§ngth(a, N).', 'atom_length(+, -)', 'atom_length/2: built-in'],
])('hover explains %s', (typed, code, first) => {
  const found = hover(...at(RULES + typed))!;
  expect([found.code, found.paragraphs[0]]).toEqual([code, first]);
});

test('the outline joins clauses of one name, and survives errors of every kind', () => {
  const text =
    ":- input a(x), b.\np(1). p(2).\nq(X) :- p(X\nevent e :- a(5m) seq seq b b.\nr :- 'oops.\nnever n :- 1 = 2 = 3.\nreaction go :- on";
  const items = outline(survey({ file, text }), file);
  expect(items.map(({ label }) => label)).toEqual(['a/1', 'b/0', 'p/1', 'q/1', 'e/0', 'r/0', 'n/0', 'go']);
  expect(text.slice(items[2]!.place.from, items[2]!.place.to)).toBe('p(1). p(2).');
});

test('an unfinished call leads to its definition, and an emitted event to its emit', () => {
  const lines = (marked: string) => definitions(...at(marked)).map((place) => positionOf(place).line);
  expect(lines(`${RULES}event e :- dr§ain(S`)).toEqual([1]);
  expect(lines('event e :- pi§ng.\naction a :- emit(ping).')).toEqual([2]);
});

test('every question has an answer at every stage of typing, within the text', () => {
  for (let offset = 0; offset <= RULES.length; offset++) {
    for (const text of [RULES.slice(0, offset), RULES.slice(0, offset) + RULES.slice(offset + 3)]) {
      const [known, cursor] = [survey({ file, text }), { file, offset }];
      const places = [
        complete(known, cursor),
        ...definitions(known, cursor),
        ...[hover(known, cursor) ?? [], references(known, cursor), outline(known, file)]
          .flat()
          .map(({ place }) => place),
      ];
      expect(places.filter(({ from, to }) => from < 0 || to < from || to > text.length)).toEqual([]);
    }
  }
});

describe('rename', () => {
  // Each @ is a use of the name p, and each p is something else.
  test.each([
    ':- dynamic @§/1, p/2. @(p). p(1, 2). action a :- retract(@(X)), assert(@(p(X))), send(p, p(X)). % p',
    ':- input @§(p). :- output e/0. event e :- @(X) seq no (@(X)) for 1h, \\+ @(_) at _ in last(1h).',
    ':- input i. :- output @/1, @(p). event @§(1) :- i. event e :- retracted(@(_)) or any(1, [@(2), i]). action a :- emit(@(3)).',
    '@§(1, 2). q(L) :- maplist(@, [1], L), maplist(@(1), L), call(@, 1, _), setof(X, Y^ @(X, Y), _), aggregate(count, @(_, _), _).',
    ':- input i. situation @§ :- from i lasting 1h. conflict(@, fail). event e :- began(@) seq i inside @. event v :- violated(conflict(@, fail)).',
    ':- input p. reaction @§ :- on p do fail. event e :- rolled_back(@, failed).',
    ':- input p. never @ :- p. event e :- violated(@§).',
    ':- input i. action @§. reaction r :- on i do concurrently([@, @]), forall(true, @) on_failure (@ ; @).',
    ":- facts(@§(p), 'p.csv'). q :- @(_).",
  ])('changes each use and nothing else in %s', (text) => {
    expect(renamed(text.replaceAll('@', 'p'), 'fresh')).toBe(text.replace('§', '').replaceAll('@', 'fresh'));
  });

  test('quotes and unquotes as the name needs', () => {
    expect(renamed('\'a b\'§(1). q :- "a b"(_).', 'c')).toBe('c(1). q :- c(_).');
    expect(renamed('c§(1).', "'Case ID'")).toBe("'Case ID'(1).");
  });

  test('keeps a variable to its clause', () => {
    expect(renamed("p(X§) :- q(X, 'X', X1).\nq(X, X, X).", 'Y')).toBe("p(Y) :- q(Y, 'X', X1).\nq(X, X, X).");
  });

  test('tells of a term that is spelt the same but is data', () => {
    expect(rename(...at('p§. q :- G = p, G.'), 'r').notes).toEqual([expect.stringContaining('r.situ:1:13')]);
  });

  test.each([
    ['p§(1). q(2).', 'q', 'q/1 is already the name of the condition at r.situ:1:7'],
    ['p§(1). r :- q(2).', 'q', 'q/1 is already used'],
    ['p§(1, 2).', 'member', 'would hide the built-in'],
    ['p§(1).', 'began', 'part of the language'],
    ['p§.', 'seq', 'operator'],
    ['p§.', 'Big', 'not a name'],
    ['p§.', "'\\q'", 'not a name'],
    ['p§.', '', 'not a name'],
    [':- input a§(x), case_id(x, y).', 'caseID', 'already belongs to the input case_id/2'],
    ['p(X§, Y).', 'Y', 'already has a variable Y'],
    ['p(X§, X).', '_', 'shared'],
    ['p(X§).', 'x', 'not a variable'],
    ['p :- mem§ber(1, [1]).', 'q', 'do not define member/2'],
    ['p§(1).\nq :- r(p(', 's', 'first mend the clause at r.situ:2:1'],
    ['in§(1, 2). q :- 1 in 2.', 's', 'written as an operator'],
  ])('refuses %s as %s', (text, name, message) => {
    expect(() => renamed(text, name)).toThrow(message);
  });

  test('of any name in the examples leaves a program that compiles', () => {
    expect(EXAMPLES.length).toBeGreaterThan(0);
    for (const text of EXAMPLES) {
      for (const { label, namePlace } of outline(survey({ file, text }), file)) {
        if (label === 'conflict/2') continue;
        const after = renamed(`${text.slice(0, namePlace.from)}§${text.slice(namePlace.from)}`, 'fresh');
        expect(analyse(after).diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
      }
    }
  });
});
