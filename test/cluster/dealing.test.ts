import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyse } from '../../index.ts';
import { ObjectDecoder } from '../../io/objects.ts';
import { partsOfProgram } from '../../kb/parts.ts';
import { Deal } from '../../service/cluster/dealing.ts';
import { Partition } from '../../service/cluster/partition.ts';
import { Placement } from '../../service/cluster/placement.ts';
import { scenarios } from '../oracle/generators/scenarios.ts';
import { recording, runnable } from '../properties/support.ts';
import { isFull, netOf } from './harness.ts';

const [COUNT, HORIZON] = [3, 10 ** 9];
const isSpread = ({ rules, columns }) => rules.length > 0 && columns !== undefined;

/** The clauses that, taken in turn, never leave a program with rules and no part that is spread. */
const withASpreadPart = (rules) =>
  rules.split('\n').reduce((kept, line) => {
    const { program } = analyse(`${kept}\n${line}`);
    const parts = program && partsOfProgram(program).filter((part) => part.rules.length > 0);
    return parts && (parts.length === 0 || parts.some(isSpread)) ? `${kept}\n${line}` : kept;
  }, '');

test(
  'random programs give the same net records in partitions, through late events and snapshots',
  { timeout: 0 },
  async () => {
    let spread = 0;
    const delays = fc.array(fc.oneof(fc.constant(0), fc.constant(0), fc.nat(6)), { minLength: 9, maxLength: 9 });
    const property = fc.asyncProperty(scenarios(), fc.boolean(), delays, async ({ rules, inputs }, trims, lateness) => {
      const program = runnable(trims ? withASpreadPart(rules) : rules);
      const decoder = new ObjectDecoder(program);
      const rows = inputs
        .map((input, index) => ({ input, at: index + lateness[index % 9] }))
        .sort((a, b) => a.at - b.at)
        .map(({ input }) => decoder.decode(input));
      rows.push({ time: Math.max(0, ...inputs.map(({ time }) => time)) + 50 });
      const whole = recording(program, { horizon: HORIZON, partitions: false });
      for (const row of rows) whole.engine.push(row);

      const regime = { setup: { horizon: HORIZON, queries: [] }, placement: new Placement(program, COUNT) };
      const records = [];
      for (let index = 0; index < COUNT; index++) {
        let partition = new Partition(index, 1, regime, 0, null);
        for (let from = 0; from < rows.length; from += 7) {
          if (from === 14) partition = new Partition(index, 2, regime, 0, partition.engine.snapshot());
          const deal = new Deal(rows.slice(from, from + 7), regime.placement, HORIZON, partition.engine.now);
          records.push(...(await partition.take(deal)).map(([, record]) => record));
        }
      }
      expect(netOf(records, ['detected'])).toEqual(netOf(whole.records, ['detected']));
      if (records.length > 0 && partsOfProgram(program).some(isSpread)) spread++;
    });
    await fc.assert(property, { seed: 9, numRuns: isFull ? 600 : 40, endOnFailure: true });
    expect(spread).toBeGreaterThan(3);
  },
);
