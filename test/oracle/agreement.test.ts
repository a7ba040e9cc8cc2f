// For a long run: ORACLE_PROGRAMS=20000 ORACLE_SEED=7 npx vitest run test/oracle/agreement.test.ts
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compare } from './compare.ts';
import { CONSTRUCTS } from './constructs.ts';
import { scenarios } from './generators/scenarios.ts';

const { ORACLE_PROGRAMS, ORACLE_SEED } = process.env;
const numRuns = Number(ORACLE_PROGRAMS ?? 500);

test('the engine gives the records, facts and fluents that the oracle gives', { timeout: 0 }, () => {
  const occurred = new Map(CONSTRUCTS.map((construct) => [construct, 0]));
  const skipped = new Map<string, number>();
  const count = (counts: Map<string, number>, key: string) => counts.set(key, (counts.get(key) ?? 0) + 1);

  const agreement = fc.property(scenarios(), (scenario) => {
    const result = compare(scenario);
    if (result.kind === 'agreed') return result.occurred.forEach((construct) => count(occurred, construct));
    if (result.kind === 'differed' || result.kind === 'crashed') throw new Error(result.why);
    count(skipped, `${result.kind}: ${result.why}`);
    fc.pre(false);
  });
  fc.assert(agreement, { numRuns, seed: Number(ORACLE_SEED ?? 1), includeErrorInReport: true });

  if (ORACLE_PROGRAMS) console.table(Object.fromEntries([...occurred, ...skipped]));
  expect(CONSTRUCTS.filter((construct) => occurred.get(construct) === 0)).toEqual([]);
  expect([...skipped.values()].reduce((sum, n) => sum + n, 0)).toBeLessThan(numRuns * 0.15);
});
