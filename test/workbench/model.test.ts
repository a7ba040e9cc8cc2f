import { readFileSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { adoption } from '../../editor/workbench/model/adopt.ts';
import { rulesIn, writeRule } from '../../editor/workbench/model/blocks.ts';
import { ADDITIONS, newRule, withAddition } from '../../editor/workbench/model/compose.ts';
import { lanesOf, markAt } from '../../editor/workbench/model/lanes.ts';
import { marksOfRecords } from '../../editor/workbench/model/marks.ts';
import { outlineOf } from '../../editor/workbench/model/outline.ts';
import { analyse, compile } from '../../kb/compile.ts';
import { readClauses } from '../../logic/reader/read.ts';

const EXAMPLES = new URL('../../examples/', import.meta.url);
const AWKWARD = `
event a(X) :- (b(X) or c(X)) seq (d(X) seq e(X)).
event a(X) :- (b(X) where (X > 1, X < 5 ; X = 'a  b')) and (2 times (c(X) or d(X))) within (1h + 1s), (p ; q).
event a(X, (1, 2)) :- b(X) % why
  seq no (c(X) seq d(X)) seq e(X) where (X + 1) * 2 > (3), (p, (q ; r)).
event 'A b' with policy(recent), time(end) :- no b(_) inside open(1) seq c at S..E, (S < E -> true ; (fail)).
event a :- b seq (c within 1s), (p).
event a :- (b) seq (c or d).
(event a :- b).
`;

const shapeOf = (term) => (term.functor ? [term.functor, term.args.map(shapeOf)] : (term.name ?? term));
const shapesOf = (text) => readClauses({ file: '', text }).clauses.map(({ term }) => shapeOf(term));

test('writing a rule back from its blocks never changes its terms', () => {
  const names = readdirSync(EXAMPLES).filter((name) => name.endsWith('.situ'));
  expect(rulesIn(AWKWARD)).toHaveLength(7);
  for (const text of [AWKWARD, ...names.map((name) => readFileSync(new URL(name, EXAMPLES), 'utf8'))]) {
    for (const rule of rulesIn(text)) {
      const written = writeRule(rule, rule.comments);
      expect(shapesOf(text.slice(0, rule.from) + written + text.slice(rule.to)), written).toEqual(shapesOf(text));
    }
  }
});

test('a comment inside a rule is kept above it', () => {
  const [rule] = rulesIn('event a :- b % why\n seq c.');
  expect(writeRule(rule, rule.comments)).toBe('% why\nevent a :- b seq c');
});

test.each(Object.keys(ADDITIONS))('adding %s to a new rule gives a valid rule', (addition) => {
  const text = ':- input order(id, sum), paid(id).\ncontext open(Id) :- from order(Id, _) until paid(Id).\n';
  const outline = outlineOf(compile(text));
  const rule = newRule(outline);
  const written = writeRule({ ...rule, pattern: withAddition(rule.pattern, addition, rule, outline) });
  expect(analyse(`${text}${written}.`).diagnostics).toEqual([]);
});

test('a discovered rule takes the declared order of fields, and brings the declarations that are missing', () => {
  const clause = 'event ab(K) :- a(K) seq b(K) within 1s.';
  const found = { declarations: ':- input a(key).\n:- input b(key).\n', rules: [{ clause }] };
  const adopted = (text) => adoption(clause, found, outlineOf(compile(text)));
  expect(adopted(':- input a(size, key).')).toBe(':- input b(key).\nevent ab(K) :- a(_, K) seq b(K) within 1s.');
  expect(() => adopted(':- input a(size).')).toThrow('needs the field key');
});

test('edges make bars, a retracted end reopens one, and bars that overlap get rows of their own', () => {
  const edge = (kind, key, time) => ({ kind, type: 'open', args: [key], time, start: 0 });
  const records = [edge('began', 'a', 0), edge('began', 'b', 5), edge('ended', 'a', 10), edge('ended', 'b', 20)];
  const all = [...records, { kind: 'retracted', record: records[3], time: 21 }].map((one, seq) => ({ ...one, seq }));
  const marks = marksOfRecords(all, undefined);
  expect(marks.map(({ start, end }) => `${start}..${end}`)).toEqual(['0..10', '5..Infinity']);
  const lanes = lanesOf(marks, 'type');
  expect([0, 1].map((row) => markAt(lanes, row, 15, 1)?.text)).toEqual([undefined, 'open(b)']);
});
