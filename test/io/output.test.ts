import { Writable } from 'node:stream';
import { expect, test } from 'vitest';
import { recordFormat } from '../../io/output/formats.ts';
import { Outlet } from '../../io/output/outlet.ts';

const event = (args, type = 'late') => ({ kind: 'event', type, args, start: 0, time: 1500, detected: 1500 });

test("text shows times in the program's zone, and cannot steer a terminal", () => {
  const format = recordFormat('text', 'Europe/Berlin');
  expect(format(event(['o1']))).toBe('1970-01-01 01:00:01.500  event      late(o1)  since 1970-01-01 01:00:00.000\n');
  for (const record of [event(['\x1b[2J\x9b\u202e\n']), { kind: 'error', detail: '\x1b[2J\x9b\u202e\n' }]) {
    expect(format(record)).toMatch(/^[ -~]+\n$/);
  }
});

test('a table defuses formulas, but leaves negative numbers alone', () => {
  expect(recordFormat('csv', 'America/St_Johns')(event(['=1+1\nx', -2, null, ['a']]))).toBe(
    'kind,type,start,time,arg1,arg2,arg3,arg4\r\n' +
      `event,late,1969-12-31T20:30:00.000-03:30,1969-12-31T20:30:01.500-03:30,"'=1+1\nx",-2,,[a]\r\n`,
  );
});

test('a table refuses a second type', () => {
  const format = recordFormat('csv', 'UTC');
  format(event([]));
  expect(() => format(event([], 'done'))).toThrow('late/0 and done/0; choose one with --select');
});

test('held text comes back whole from disk, one block at a time, unless it was discarded', async () => {
  const chunks = [];
  const slow = new Writable({
    write(chunk, _, done) {
      expect(this.writableLength).toBe(chunk.length);
      chunks.push(chunk);
      setImmediate(done);
    },
  });
  const outlet = new Outlet(slow, 100_000);
  const lines = Array.from({ length: 50_000 }, (_, index) => `é${index}\n`);
  for (const line of lines) outlet.write(`wrong ${line}`);
  outlet.discard();
  for (const line of lines) outlet.write(line);
  expect(chunks).toEqual([]);
  await outlet.release();
  expect(Buffer.concat(chunks).toString()).toBe(lines.join(''));
});
