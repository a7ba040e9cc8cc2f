import { readdirSync, readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { eventsOf } from '../../bench/jobs/streams.js';
import { WORKLOADS } from '../../bench/jobs/workloads.js';
import { situlog } from '../cli/harness.ts';
import { clusterOf, clusterTest, isFull, jetStream, netOf, settledRecords } from './harness.ts';

const nats = jetStream();
const EXAMPLES = new URL('../../examples/', import.meta.url);
const USUAL = ['rescue', 'situations'];
const example = (name) => readFileSync(new URL(name, EXAMPLES), 'utf8');

async function expectRecordsOfRun(rules, given, batch) {
  // `run` ends by firing what is due at the last time, and a service only once its clock has passed that.
  const events = [...given, { time: given.at(-1).time + 1 }];
  const files = { 'r.situ': rules, 'e.jsonl': events.map((event) => JSON.stringify(event)).join('\n') };
  const { records: expected } = await situlog('run r.situ e.jsonl', files);
  const nodes = await clusterOf(nats, rules, { horizon: '1s' });
  for (let from = 0, turn = 0; from < events.length; from += batch)
    expect((await nodes[turn++ % 3].post(events.slice(from, from + batch))).status).toBe(202);
  const [first, ...others] = await Promise.all(nodes.map(settledRecords));
  expect(first.length).toBeGreaterThan(0);
  const { time: end } = events.at(-1);
  expect(netOf(first.filter(({ time }) => time < end))).toEqual(netOf(expected.filter(({ time }) => time < end)));
  expect(first.map(({ seq }) => seq)).toEqual(first.map((_, index) => index + 1));
  expect(others).toEqual([first, first]);
}

for (const file of readdirSync(EXAMPLES)) {
  const name = /^(.*)\.situ$/.exec(file)?.[1];
  if (name === undefined || !(isFull || USUAL.includes(name))) continue;
  clusterTest(`three nodes give the records of run for the example ${name}`, () => {
    const rows = example(`${name}.events.jsonl`)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const events = rows.map((row) => ({ ...row, time: new Date(row.time).getTime() }));
    return expectRecordsOfRun(
      example(file),
      events.sort((a, b) => a.time - b.time),
      5,
    );
  });
}

for (const [name, { rules, stream }] of Object.entries(WORKLOADS)) {
  if (!(isFull || USUAL.includes(name))) continue;
  clusterTest(`three nodes give the records of run for the workload ${name}`, () =>
    expectRecordsOfRun(
      rules,
      eventsOf(stream, isFull && name !== 'reach' ? 50_000 : 15_000, 1),
      isFull ? 20_000 : 2000,
    ),
  );
}
