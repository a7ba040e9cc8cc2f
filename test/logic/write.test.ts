import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sameTerm } from '../../logic/order.ts';
import { readTerm } from '../../logic/reader/read.ts';
import { Compound, listOf, Var, variablesOf, type Term } from '../../logic/term.ts';
import { writeAtom, writeTerm } from '../../logic/write.ts';
import { arbitraryTerm } from './arbitrary-terms.ts';

const read = (text: string) => readTerm({ file: 'test', text }).term;

test('whatever is written reads back as the same term', () => {
  fc.assert(
    fc.property(arbitraryTerm, (term) => {
      const text = writeTerm(term);
      const again = read(text);
      const originals = variablesOf([term]);
      const copies = variablesOf([again]);
      expect(copies.length, text).toBe(originals.length);
      copies.forEach((copy, i) => (copy.value = originals[i]));
      expect(sameTerm(again, term), text).toBe(true);
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test.each([
  'overdrawn(a1, -2.5)',
  "f('A b', [1, 2|T], {x, y}, [], '[]', _)",
  'X is (1+2)*3- -4',
  'event late(Id) :- order(Id) seq no shipment(Id) for 10, \\+ known(Id)',
  '(a within 1) seq b',
  'f((a, b), (c :- d))',
  '[action/1, on-1, light(on), S = on]',
  '-(1)',
  '\\+ (a ; b)',
  '1.0e+21',
  '123456789012345678901234567890',
])('%s is written as it stands', (text) => {
  expect(writeTerm(read(text))).toBe(text);
});

test('control characters never reach a terminal as they are', () => {
  expect(writeAtom("it's\n\x1b[0m\u202e")).toBe("'it\\'s\\n\\x1b\\[0m\\x202e\\'");
});

test('a bound variable is written as its value', () => {
  const variable = new Var('X');
  variable.value = listOf(['a']);
  expect(writeTerm(new Compound('f', [variable]))).toBe('f([a])');
});

test('long lists and deep terms do not overflow the stack', () => {
  let deep: Term = 0;
  for (let i = 0; i < 50_000; i++) deep = new Compound('s', [deep]);
  expect(writeTerm(deep)).toBe(`${'s('.repeat(50_000)}0${')'.repeat(50_000)}`);
  expect(writeTerm(listOf(Array(200_000).fill(1)))).toHaveLength(600_000);
});
