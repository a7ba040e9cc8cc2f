import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareTerms, compareTuples, sameTerm, termKey } from '../../logic/order.ts';
import { readTerm } from '../../logic/reader/read.ts';
import { itemsOf, listOf } from '../../logic/term.ts';
import { arbitraryTerm } from './arbitrary-terms.ts';

test('variables come before numbers, numbers before atoms and atoms before compounds', () => {
  const text = "[X, Y, -1.5, 2, 9007199254740993, 1e30, '1', 'Z', [], '[]', a, 'ｚ', '😀', z(a), z(b), [a], a(a, a)]";
  const terms = itemsOf(readTerm({ file: 'test', text }).term)!;
  terms.forEach((a, i) => terms.forEach((b, j) => expect(compareTerms(a, b)).toBe(Math.sign(i - j))));
});

test('a number and a bigint of equal value are the same term', () => {
  expect(sameTerm(2 ** 70, 2n ** 70n)).toBe(true);
  expect(termKey(2 ** 70)).toBe(termKey(2n ** 70n));
  expect(sameTerm(2 ** 70, 2n ** 70n + 1n)).toBe(false);
  expect(termKey(-0)).toBe(termKey(0));
});

test('keys are equal exactly when terms are', () => {
  fc.assert(
    fc.property(arbitraryTerm, arbitraryTerm, (a, b) => (termKey(a) === termKey(b)) === sameTerm(a, b)),
    { seed: 1, numRuns: 2000 },
  );
  expect(termKey('1')).not.toBe(termKey(1));
});

test('tuples compare from the left', () => {
  expect(compareTuples([1, 'b'], [2, 'a'])).toBe(-1);
  expect(compareTuples([1, 'b'], [1])).toBe(1);
});

test('long lists do not overflow the stack', () => {
  const ending = (last: number) => listOf([...Array(100_000).fill(0), last]);
  expect(compareTerms(ending(1), ending(2))).toBe(-1);
  expect(termKey(ending(1)) === termKey(ending(1))).toBe(true);
});
