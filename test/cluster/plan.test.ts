import { expect, test } from 'vitest';
import { rebalanced } from '../../service/cluster/leases.ts';
import { Merger } from '../../service/cluster/merger.ts';
import { situlog } from '../cli/harness.ts';

const RULES = `:- input order(at, id), shipment(id), crash(server).
event late(Id) :- order(_, Id) seq no shipment(Id) for 1h.
event twice(S) :- crash(S) seq crash(S) within 1h.
event meltdown :- 3 times crash(_) within 1h.
event seen(S) :- crash(S).
`;

test('graph --partitions gives each part its key, or the clause that prevents one', async () => {
  const { out: stdout } = await situlog('graph r.situ --partitions --format json', { 'r.situ': RULES });
  const { parts } = JSON.parse(stdout);
  expect(parts).toHaveLength(2);
  expect(parts[0]).toEqual({ spread: true, inputs: { 'order/2': 'id', 'shipment/1': 'id' }, others: ['late/1'] });
  expect(parts[1]).toMatchObject({ spread: false, obstacle: { place: expect.stringMatching(/r\.situ:4:1$/) } });
  const text = (await situlog('graph r.situ --partitions', { 'r.situ': RULES })).out;
  expect(text).toContain('input order/2 by id');
  expect(text).toContain('event meltdown :- 3 times crash(_) within 1h');
});

test('a raised event ties all the parts together', async () => {
  const rules = `${RULES}event sorry(E) :- retracted(E).`;
  const { parts } = JSON.parse((await situlog('graph r.situ --partitions --format json', { 'r.situ': rules })).out);
  expect(parts).toMatchObject([{ spread: false, obstacle: { clause: expect.stringContaining('sorry') } }]);
});

test('a node that joins takes only its share, under higher terms', () => {
  const two = rebalanced({ members: [], leases: [] }, ['a', 'b'], 7);
  const three = rebalanced(two, ['a', 'b', 'c'], 7);
  expect(three.leases.map(({ node, term }) => node + term).join(' ')).toBe('a1 a1 a1 c2 b1 b1 c2');
});

test('a report under a lost lease is ignored, and a replayed one adds nothing twice', () => {
  const merger = new Merger({ progress: [{ term: 0, through: 0 }], waiting: [] });
  const report = (term, from, through) => {
    const outcomes = Array.from({ length: through - from }, (_, index) => ({ position: from + index + 1 }));
    merger.add({ partition: 0, term, from, through, outcomes });
    return merger.release().map(([position]) => position);
  };
  expect([report(1, 0, 2), report(2, 0, 3), report(1, 2, 5), report(2, 3, 4)]).toEqual([[1, 2], [3], [], [4]]);
});
