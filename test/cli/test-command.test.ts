import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, sep } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { situlog } from './harness.ts';

const lines = (...rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

function folderOf(files) {
  const folder = mkdtempSync(join(tmpdir(), 'situlog-suites-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return {
    read: (name) => readFileSync(join(folder, name), 'utf8'),
    async test(...flags) {
      const { status, out, err } = await situlog(['test', folder, ...flags]);
      return { status, out: out.replaceAll(folder + sep, ''), err: err.replaceAll(folder + sep, '') };
    },
  };
}

const seen = (id, more = {}) => ({ kind: 'event', type: 'seen', args: [id], ...more });
const expecting = (expected) =>
  folderOf({
    'a.situ': ':- input order(id).\nevent seen(Id) :- order(Id).',
    'a.events.jsonl': lines({ type: 'order', time: 1000, id: 'x' }, { type: 'order', time: 1000, id: 'y' }),
    'a.expected.jsonl': expected,
  });

test('an expected file may leave out fields, use dates, and order a millisecond differently', async () => {
  const { status, out } = await expecting(lines(seen('y', { time: '1970-01-01T00:00:01Z' }), seen('x'))).test();
  expect({ status, out }).toEqual({ status: 0, out: 'passed  a.situ\n\n1 passed\n' });
});

test('a vague expectation gives up the record that a precise one needs', async () => {
  expect((await expecting(lines({ kind: 'event' }, seen('x'))).test()).status).toBe(0);
  expect((await expecting(lines(seen('x'), seen('x'))).test()).status).toBe(1);
});

test('a difference names the line and the fields, and the records that are missing or extra', async () => {
  const { status, out } = await expecting(lines(seen('y', { time: 2000 }), { kind: 'send' })).test();
  const times = ['start', 'time', 'detected'].map((name) => `"${name}":"1970-01-01T00:00:01.000Z"`).join();
  expect(status).toBe(1);
  expect(out).toBe(`failed  a.situ
  a.expected.jsonl:1: differs in time
  - {"kind":"event","type":"seen","args":["y"],"time":"1970-01-01T00:00:02.000Z"}
  + {"kind":"event","type":"seen","args":["y"],${times}}
  a.expected.jsonl:2: expected, but not given
  - {"kind":"send"}
  given, but not expected
  + {"kind":"event","type":"seen","args":["x"],${times}}

1 failed
`);
});

test('--update rewrites a file that differs, and leaves one that is right', async () => {
  const [wrong, right] = [expecting(lines(seen('z'))), expecting(lines(seen('x'), seen('y')))];
  expect((await wrong.test('--update')).out).toContain('wrote 2 records');
  expect((await wrong.test()).status).toBe(0);
  await right.test('--update');
  expect(right.read('a.expected.jsonl')).toBe(lines(seen('x'), seen('y')));
});

test('places in records are written from the folder of the test', async () => {
  const folder = folderOf({
    'deep/a.situ': ':- input n(v).\nevent half(H) :- n(V), H is 1 / V.',
    'deep/a.events.jsonl': lines({ type: 'n', time: 1, v: 0 }),
  });
  expect(await folder.test()).toMatchObject({ status: 2, out: expect.stringContaining('--update writes it') });
  await folder.test('--update');
  expect(JSON.parse(folder.read('deep/a.expected.jsonl')).place).toMatch(/^a\.situ:2:/);
  expect(await folder.test()).toMatchObject({ status: 0, err: '' });
});

test('an invalid test is reported with its place, and the others still run', async () => {
  const { status, out, err } = await folderOf({
    'a.situ': ':- input n(v).',
    'a.events.jsonl': lines({ type: 'n', time: 1, v: 0 }),
    'a.expected.jsonl': '\n{"kind": ',
    'b.situ': ':- input n(v).',
    'b.events.jsonl': lines({ type: 'n', time: 1, v: 0 }),
    'b.expected.jsonl': '',
  }).test();
  expect(err).toMatch(/^error: a\.expected\.jsonl:2: /);
  expect({ status, out }).toEqual({ status: 2, out: 'invalid a.situ\npassed  b.situ\n\n1 invalid, 1 passed\n' });
});

test('a folder with no tests is refused', async () => {
  expect(await folderOf({ 'part.situ': 'p(1).' }).test()).toMatchObject({ status: 2, out: '' });
});

test('exactly the clauses that never fired are listed', async () => {
  const clauses = [
    ':- input n(v), m(v).',
    ':- dynamic kept/1.',
    ':- output shown/1.',
    'size(V, small) :- V < 10.',
    'size(V, large) :- V >= 10. % never',
    'odd(V) :- V mod 2 =:= 1.',
    'event hidden(V, S) :- n(V), size(V, S).',
    'event shown(V) :- n(V), \\+ odd(V).',
    'event shown(V) :- m(V). % never',
    'context open(V) :- from m(V) lasting 1s. % never',
    'context open(V) :- from n(V) lasting 1s.',
    'context open(V) :- kept(V).',
    'context chain(V) :- chain(W), kept(V), V > W + 5. % never',
    'context chain(V) :- open(V).',
    'action keep(V) :- V > 10, assert(kept(0)). % never',
    'action keep(V) :- assert(kept(V)).',
    'action first(V) :- V > 0, !, assert(kept(V)).',
    'action first(_) :- assert(kept(0)). % never',
    'reaction quiet :- on n(V) do keep(V), first(V).',
    'reaction undone with priority(1) :- on n(_) do assert(kept(-1)).',
    'reaction idle :- on m(V) do send(ops, got(V)). % never',
    'never negative :- kept(V), V < 0.',
    'never huge :- kept(V), V > 100.',
  ];
  const { out, err } = await folderOf({
    'a.situ': clauses.join('\n'),
    'a.events.jsonl': lines({ type: 'n', time: 1, v: 1 }, { type: 'n', time: 2, v: 2 }),
  }).test('--update');
  expect(err).toBe('');
  const listed = [...out.matchAll(/never fired: a\.situ:(\d+)/g)].map(([, line]) => clauses[line - 1]);
  expect(listed).toEqual(clauses.filter((clause) => clause.endsWith('% never')));
});
