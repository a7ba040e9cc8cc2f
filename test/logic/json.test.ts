import { expect, test } from 'vitest';
import { Fault } from '../../logic/fault.ts';
import { fromValue, parseJson, stringifyJson, toValue } from '../../logic/json.ts';
import { writeTerm } from '../../logic/write.ts';

test.each([
  '["a",1.5,true,false,null,[],"[]",{}]',
  '{"functor":"f","args":[1,{"a":[2]}]}',
  '{"args":[],"functor":"f"}',
  '{"args":[1],"extra":2,"functor":"f"}',
  '{"__proto__":{"a":1}}',
  '{"\\"\\n":-9007199254740993,"__proto__":{"a":1},"isLosslessNumber":true}',
  '12345678901234567890',
])('%s comes back from a term unchanged', (text) => {
  expect(stringifyJson(toValue(fromValue(parseJson(text))))).toBe(text);
});

test('an object is the same term whatever the order of its keys', () => {
  expect(writeTerm(fromValue({ b: 1, a: undefined }))).toBe('json([a = null, b = 1])');
});

test('only integers past 2^53 become bigints', () => {
  const text = '[9007199254740991, 9007199254740993, 12345678901234567890.5, 12345678901234567890e1]';
  expect(parseJson(text)).toEqual([2 ** 53 - 1, 2n ** 53n + 1n, 1.2345678901234567e19, 1.2345678901234568e20]);
  expect(fromValue(5n)).toBe(5);
});

test('the last of two equal keys wins, with or without long integers', () => {
  expect(parseJson('{"a":1,"a":9007199254740993}')).toEqual({ a: 9007199254740993n });
  expect(parseJson('{"a":1,"a":2}')).toEqual({ a: 2 });
});

test('what JSON cannot hold is a fault', () => {
  const cyclic: unknown[] = [];
  cyclic.push(cyclic);
  for (const value of [NaN, [Infinity], () => 1, Symbol(), new Map(), new Date(NaN), cyclic]) {
    expect(() => fromValue(value)).toThrow(Fault);
  }
});

test('bad JSON with a long integer is a syntax error', () => {
  expect(() => parseJson('[9007199254740993,')).toThrow(SyntaxError);
  expect(() => parseJson(`${'['.repeat(100_000)}9007199254740993`)).toThrow(SyntaxError);
});

test('a long array is not deep', () => {
  expect(toValue(fromValue(Array(100_000).fill(1)))).toHaveLength(100_000);
});
