import { expect, test } from 'vitest';
import { BY_HAND } from '../../bench/jobs/by-hand.js';
import { eventsOf } from '../../bench/jobs/streams.js';
import { WORKLOADS } from '../../bench/jobs/workloads.js';
import { compile, Engine } from '../../index.ts';

const into =
  (texts) =>
  ({ kind, type, args, time }) =>
    texts.push(`${kind} ${type} ${args ?? time}`);

// The longest bound is a minute, so 70,000 events reach past it.
test.each(Object.keys(WORKLOADS))(
  'the workload %s gives the records of its special-purpose code',
  { timeout: 60_000 },
  (name) => {
    const events = eventsOf(WORKLOADS[name].stream, name === 'reach' ? 10_000 : 70_000, 1);
    const [wanted, given]: string[][] = [[], []];
    BY_HAND[name](events, into(wanted));
    const engine = new Engine(compile(WORKLOADS[name].rules), { onRecord: into(given) });
    for (const event of events) engine.push(event);
    engine.finish();
    expect(wanted.length).toBeGreaterThan(500);
    expect(given.sort()).toEqual(wanted.sort());
  },
);
