// For a long run: npm run oracle
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compare } from './compare.ts';
import { CONSTRUCTS } from './constructs.ts';
import { scenarios } from './generators/scenarios.ts';

const PROGRAMS = 160;

test('the engine gives the records, facts and fluents that the oracle gives', { timeout: 0 }, () => {
  const missing = new Set(CONSTRUCTS);
  let undetermined = 0;

  const agreement = fc.property(scenarios(), (scenario) => {
    const result = compare(scenario);
    if (result.kind === 'agreed') return result.occurred.forEach((construct) => missing.delete(construct));
    if (result.kind !== 'undetermined') throw new Error(result.why);
    undetermined++;
    fc.pre(false);
  });
  fc.assert(agreement, { numRuns: PROGRAMS, seed: 1, includeErrorInReport: true });

  expect([...missing]).toEqual([]);
  expect(undetermined).toBeLessThan(PROGRAMS * 0.05);
});
