import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyse, compile } from '../../index.ts';
import { exportRuleml } from '../../interchange/index.ts';
import { load, readTable } from '../../io/sources.ts';
import { writeAtom } from '../../logic/write.ts';
import { situlog } from '../cli/harness.ts';
import { scenarios } from '../oracle/generators/scenarios.ts';
import { recordsOf, roundTrip } from './support.ts';

const EXAMPLES = join(import.meta.dirname, '../../examples');
const SLOW = { timeout: 300_000 };

const withEvents = readdirSync(EXAMPLES).filter((name) => name.endsWith('.events.jsonl'));

test.each(withEvents)('the rules for %s give the same records after a round trip', SLOW, async (name) => {
  const [events, file] = [join(EXAMPLES, name), join(EXAMPLES, name.replace('.events.jsonl', '.situ'))];
  const unplaced = ({ out }) => out.replace(/[^\s"(]*\.situ(?::\d+:\d+)?|"(?:line|column)":\d+/g, '');
  const before = await situlog(['run', file, events]);
  const after = await situlog(['run', 'back.situ', events], {
    'back.situ': roundTrip(load(file).text, { file, load, readTable }),
  });
  expect(before.records).not.toEqual([]);
  expect(unplaced(after)).toBe(unplaced(before));
});

test('generated programs give the same records, in the same order, after a round trip', SLOW, () => {
  const same = fc.property(scenarios(), ({ rules, inputs }) => {
    const { program } = analyse(rules);
    fc.pre(program !== undefined);
    expect(recordsOf(compile(roundTrip(rules)), inputs)).toEqual(recordsOf(program, inputs));
  });
  fc.assert(same, { numRuns: 60, seed: 1 });
});

test.each([
  'event x(K) with policy(recent), time(end) :- a(K) seq b(K) seq no b(K) seq no c(K) for 90min.',
  'event x(K) :- no b(K) for 1w seq a(K).',
  'event x(K) :- (a(K) seq after(500ms)) at S..E, E - S < 2s.',
  'event x(K) :- (3 times a(K) within 1min) seq b(K) where K > 1 where K < 9.',
  'event x(K) :- any(2, [a(K), b(K), c(K)]) causes (a(K) overlaps (b(K) or c(K))).',
  "event x :- cron('0 9 * * 1-5') seq every(1d).",
  'situation s(K) :- from a(K) until b(K) lasting 1h.\n\nevent x(K) :- (no c(K) inside s(K)) where K > 0.',
  'never n(K) :- a(K), \\+ (b(K) in last(1s) ; \\+ c(K) at _T in last(1s)).',
  'p(X, T) :- once(member(X, [1, 2 | T])), forall(member(Y, [1]), Y > 0), (X > 1 -> true).',
  'reaction r :- on a(K) do concurrently([send(x, K), emit(y)]) ensure K > 0 on_failure send(x, no).',
  "context s :- weekly([mon], '09:00:30', '24:00').\n\ncontext t :- s.\n\nconflict(s, t) :- 1 > 2.",
  'during(a, b).\n\np(X) :- during(X, (on) = (no)).',
  "p(123456789012345678901234567890, -0.5, 1.0e+300, '12', [], '[]', -(1), a - -1, [a | b]).",
])('%s comes back as it was written', (rules) => {
  const text = `:- input a(k).\n:- input b(k).\n:- input c(k).\n\n${rules}\n`;
  expect(roundTrip(text)).toBe(text);
});

test('any text survives as an atom, a name and a field', () => {
  const survives = fc.property(
    fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('', ' a', '\r\n', ']]>', '\ud800', '_', '1')),
    (text) => {
      const [atom, name] = [writeAtom(text), writeAtom(`p${text}`)];
      const program = compile(roundTrip(`:- input e(${name}).\n${name}(${atom}).`));
      expect(program.predicates.get(`p${text}/1`).facts[0].args).toEqual([text]);
      expect(program.events.get('e/1').input.fields).toEqual([{ name: `p${text}` }]);
    },
  );
  fc.assert(survives, { numRuns: 200, seed: 1 });
});

test('includes and tables become part of the document, in their places and with their comments', () => {
  const files = { 'more.situ': '% Second.\np(2).', 'q.csv': 'x\n7\n', 'none.csv': 'x\n' };
  const options = { load: (file) => ({ file, text: files[file] }), readTable };
  const text =
    ":- zone('Asia/Tokyo').\np(1). :- include('more.situ'). p(3). % Third.\n:- facts(q(x), 'q.csv'). :- facts(r(x), 'none.csv').";
  expect(roundTrip(text, options)).toBe(
    ":- dynamic r/1.\n:- zone('Asia/Tokyo').\n\np(1).\n\n% Second.\np(2).\n\n% Third.\np(3).\n\nq(7).\n",
  );
});

test("the document uses Reaction RuleML's own operators", () => {
  const xml = exportRuleml(
    ':- input a, b, c. :- dynamic p/0. reaction r :- on (a seq no b seq c) or (a and b) do assert(p), send(x, y).',
  );
  const elements = Array.from(
    xml.matchAll(/<(Rule|Disjunction|Not|Conjunction|Succession|Assert|Send)\b/g),
    ([, name]) => name,
  );
  expect(elements).toEqual(['Assert', 'Rule', 'Disjunction', 'Not', 'Conjunction', 'Succession', 'Assert', 'Send']);
});
