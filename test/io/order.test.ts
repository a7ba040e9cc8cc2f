import fc from 'fast-check';
import { expect, test } from 'vitest';
import { file, inputs, jsonLines, read } from './harness.ts';

const program = inputs({ e: ['n'] });
const e = (time, n, more = {}) => ({ type: 'e', time, n, ...more });
const numbers = ({ events }) => events.map(({ n }) => n);

test('files give their rows stably sorted, however little memory there is', async () => {
  const logs = fc.array(fc.array(fc.nat(20), { maxLength: 60, size: 'max' }), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(
    logs,
    fc.boolean(),
    fc.integer({ min: 1, max: 100 }),
    async (times, ordered, rows) => {
      let n = 0;
      const files = times.map((log) => (ordered ? log.toSorted((a, b) => a - b) : log).map((time) => e(time, n++)));
      const given = files.map((log) => file(jsonLines(log), { chunk: 100 }));
      const { events, starts } = await read(program, given, { sortBounds: { rows, characters: Infinity } });
      expect(events).toEqual(files.flat().sort((a, b) => a.time - b.time));
      if (ordered) expect(starts).toBe(1);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test('an unusable row is reported once, though the file is read twice', async () => {
  const result = await read(program, file(`${jsonLines([e(2, 'b')])}oops\n${jsonLines([e(1, 'a')])}`));
  expect(result).toMatchObject({ starts: 2, errors: [expect.stringMatching(/^log:2:/)] });
});

test('a withdrawn row is left out of a file, wherever its correction stands', async () => {
  const rows = [
    { $retracts: 'a' },
    e(1, 'a', { $id: 'a' }),
    e(2, 'other source', { $id: 'a', $source: 's' }),
    e(9, 'b', { $id: 7 }),
    e(3, 'b2', { $id: 'b2', $replaces: '7' }),
    e(4, 'c', { $id: 'c' }),
    e(5, 'c2', { $id: 'c', $replaces: 'c' }),
    e(6, 'orphan', { $replaces: 'nothing' }),
  ];
  const result = await read(program, file(jsonLines(rows)));
  expect(numbers(result)).toEqual(['other source', 'b2', 'c2', undefined]);
  expect(result.events.at(-1)).toEqual({ time: 9 });
  expect(result.errors).toEqual([expect.stringMatching(/^log:8: no row has the \$id "nothing"/)]);
});

const stream = (rows) => file(jsonLines(rows), { kind: 'stream' });

test('a stream keeps its order of arrival', async () => {
  expect(numbers(await read(program, stream([e(5, 'b'), e(1, 'a')])))).toEqual(['b', 'a']);
});

test('waiting sorts what is no later than the wait', async () => {
  const rows = [e(10, 'b'), e(5, 'a'), e(10, 'c'), e(21, 'e'), e(1, 'too late'), e(12, 'd')];
  expect(numbers(await read(program, stream(rows), { wait: 10 }))).toEqual(['a', 'b', 'c', 'too late', 'd', 'e']);
});

test('a waiting correction does not overtake its event', async () => {
  const rows = [e(10, 'a', { $id: 'a' }), e(5, 'b', { $replaces: 'a' })];
  expect(numbers(await read(program, stream(rows), { wait: 100 }))).toEqual(['a', 'b']);
});
