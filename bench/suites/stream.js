// `situlog run` on standard input, in order and with a tenth of the events up to a second late.
import { writeLines } from '../harness/command.js';
import { attempt, inChild } from '../harness/isolate.js';
import { atLeast, failed, megabytes, rate, row } from '../harness/report.js';
import { alternate } from '../harness/timing.js';
import { randomBelow } from '../jobs/streams.js';
import { WORKLOADS } from '../jobs/workloads.js';
import { setUp } from './file.js';

/** Each is compared with the one that it is `beside`. */
const WAYS = {
  file: { input: 'ordered' },
  ordered: { input: 'ordered', flags: [], beside: 'file', goal: 0.5 },
  late: { input: 'late', flags: [], beside: 'ordered', goal: 0.2 },
  'late, --wait 1s': { input: 'late', flags: ['--wait', '1s'], beside: 'ordered', goal: 0.5 },
  'late, --horizon 1min': { input: 'late', flags: ['--horizon', '1min'], beside: 'ordered', goal: 0.2 },
};

function delayed(events, seed) {
  const below = randomBelow(seed + 1);
  return events
    .map((event) => ({ event, arrival: event.time + (below(10) === 0 ? 1 + below(1000) : 0) }))
    .sort((a, b) => a.arrival - b.arrival)
    .map(({ event }) => event);
}

export function measure(job) {
  const { events, timeChecked } = setUp(job);
  const files = {
    ordered: writeLines('ordered.jsonl', events),
    late: writeLines('late.jsonl', delayed(events, job.seed)),
  };
  const sides = Object.values(WAYS).map(({ input, flags }) => {
    let last;
    const time = () => (flags ? timeChecked(['-', ...flags], files[input]) : timeChecked([files[input]]));
    // A way that has failed is not waited for again.
    return () => (last = last?.failure ? last : { seconds: 0, ...attempt(time) });
  });
  const results = alternate(sides);
  return Object.fromEntries(Object.keys(WAYS).map((way, index) => [way, results[index]]));
}

export function run({ events, seed, timeout = 60, isChosen }) {
  row('', ['events', 'speed', 'peak memory', 'ratio', 'to']);
  for (const name of ['sequence', 'absence'].filter(isChosen)) {
    const count = events ?? WORKLOADS[name].events;
    const results = inChild(import.meta.url, 'measure', { name, count, seed, timeout }, { timeout: 16 * timeout });
    for (const [way, { beside, goal }] of Object.entries(WAYS)) {
      const [title, { failure, seconds, peak }] = [`${name}, ${way}`, results[way] ?? results];
      const ratio = results[beside]?.seconds / seconds;
      const figures = [count, rate(count, seconds), megabytes(peak)];
      if (failure) failed(title, failure);
      else if (beside === undefined) row(title, figures);
      else row(title, [...figures, ratio.toFixed(2), beside], atLeast(ratio, goal));
    }
  }
}
