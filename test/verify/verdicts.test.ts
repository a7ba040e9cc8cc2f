import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { compileFile } from '../../cli/rules.ts';
import { compile, verify } from '../../index.ts';
import { situlog } from '../cli/harness.ts';

const PATIENT = { timeout: 600_000 };
const cases = readFileSync(new URL('verdicts.txt', import.meta.url), 'utf8')
  .split(/^=== /m)
  .slice(1)
  .map((text) => /^((\w+) (\w+): .*)\n([^]*)/.exec(text)!.slice(1));
const rulesOf = (name) => cases.find(([title]) => title.includes(name))![3];

test.for(cases)('%s', PATIENT, async ([, property, verdict, rules]) => {
  expect((await verify(compile(rules), PATIENT))[property]).toMatchObject({ verdict });
});

/** The properties that an example breaks on purpose. It has proofs of all the others. */
const REFUTED = {
  'call-centre': ['legality'],
  'card-fraud': ['legality'],
  rescue: ['legality'],
  'trading-limits': ['legality'],
};
const examples = readdirSync('examples').flatMap((file) => /(.*)\.situ$/.exec(file)?.[1] ?? []);

test.for(examples)('every verdict on the example %s is decided', PATIENT, async (name) => {
  const report = await verify(compileFile(`examples/${name}.situ`), PATIENT);
  for (const [property, verdict] of Object.entries(report))
    expect(verdict, property).toMatchObject({ verdict: REFUTED[name]?.includes(property) ? 'refuted' : 'proved' });
});

test('a cascade that ends, but past the limits, is told from one that does not', PATIENT, async () => {
  expect((await verify(compile(rulesOf('long countdown')), PATIENT)).termination.finite).toBe(true);
  expect((await verify(compile(rulesOf('retry on every')), PATIENT)).termination.finite).toBe(false);
});

test('a trace is as short as the fault allows, and depth bounds the search', PATIENT, async () => {
  const program = compile(rulesOf('off by one'));
  expect((await verify(program, PATIENT)).legality.trace).toHaveLength(6);
  expect((await verify(program, { ...PATIENT, depth: 5 })).legality).toMatchObject({
    verdict: 'unknown',
    searched: { longestHistory: 5 },
    obstacles: [expect.stringContaining('grant')],
  });
});

test('the command tells the story, and saves a trace that replays', PATIENT, async () => {
  const rules = { 'a.situ': ':- input a(x), b(x).\nnever late(X) :- a(X) seq no b(X) for 1h.' };
  const file = join(mkdtempSync(join(tmpdir(), 'situlog-test-')), 'trace.jsonl');
  onTestFinished(() => rmSync(dirname(file), { recursive: true }));
  const { status, out } = await situlog(['verify', 'a.situ', '--save', file, '--timeout', '10min'], rules);
  expect(status).toBe(1);
  expect(out.slice(out.indexOf('legality'))).toBe(`legality: refuted by 2 inputs
  2024-01-01 00:00:00.000  input      a(x: x1)
  2024-01-01 01:00:00.000  clock
> 2024-01-01 01:00:00.000  violation  late(x1) (a.situ:2:1)
`);
  expect((await situlog(['run', 'a.situ', file], rules)).records).toMatchObject([{ kind: 'violation', type: 'late' }]);
});

test.for(['--depth 0', '--depth many', '--timeout soon', '--timeout 0'])('%s is refused', async (flag) => {
  const { status, err } = await situlog(`verify a.situ ${flag}`, { 'a.situ': ':- input a.' });
  expect([status, err]).toEqual([2, expect.stringContaining(flag.split(' ')[0])]);
});
