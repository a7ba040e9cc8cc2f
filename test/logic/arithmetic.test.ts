import { describe, expect, it } from 'vitest';
import { evaluate, withConstants } from '../../logic/arithmetic.ts';
import { Compound, type Term } from '../../logic/term.ts';
import { read } from './solving.ts';

describe('arithmetic', () => {
  it.each([
    ['7 / 2', 3.5],
    ['-7 // 2', -3],
    ['7.5 // 2', 3],
    ...['truncate', 'round', 'floor', 'ceiling', 'integer'].map((name) => [`${name}(-1.0e20) + 1`, 1n - 10n ** 20n]),
    ['-7 div 2', -4],
    ['-7 mod 2', 1],
    ['-7 rem 2', -1],
    ['-4 mod 2', 0],
    ['0 * -1', 0],
    ['ceiling(-0.5)', 0],
    ['round(-2.5)', -3],
    ['2 ** -1', 0.5],
    ['2 ** 53 + 1', 9007199254740993n],
    ['2 ** 64 - (2 ** 64 - 5)', 5],
    ['94906267 * 94906267', 9007199515875289n],
    ['10 ** 400 / (4 * 10 ** 399)', 2.5],
    ['(2 ** 70 + 2) / 2', 2n ** 69n + 1n],
    ['1 << 40', 2 ** 40],
    ['-1 >> 100000000000', -1],
    ['(2 ** 40 + 1) /\\ (2 ** 40)', 2 ** 40],
    ['gcd(12, -18)', 6],
    ['msb(1024)', 10],
    ['max(1, 2.5) - abs(-1)', 1.5],
    ['1 + null', undefined],
  ])('%s is %s', (text, value) => expect(evaluate(read(text))).toBe(value));

  it.each([
    ['1 / 0', /division by zero in 1 ?\/ ?0/],
    ['1 mod 0', /division by zero/],
    ['sqrt(-1)', /undefined result in sqrt\(-1\)/],
    ['log(0)', /undefined result/],
    ['exp(1000)', /too large/],
    ['1.5 mod 2', /expected an integer, but found 1.5/],
    ['9 ** (9 ** 9)', /more than 65536 bits/],
    ['1 << 100000000000', /more than 65536 bits/],
    ['pi', /expected a number, but found pi/],
    ['constructor(1)', /no arithmetic function is called constructor\/1/],
    ['X + 1', /unbound/],
  ])('%s is a fault', (text, message) => expect(() => evaluate(read(text))).toThrow(message));

  it('takes an expression of any depth', () => {
    let sum: Term = 'pi';
    for (let i = 0; i < 100_000; i++) sum = new Compound('+', i % 2 ? [sum, 1] : [1, sum]);
    expect(evaluate(withConstants(sum))).toBeCloseTo(100_000 + Math.PI);
  });
});
