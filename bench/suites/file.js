// `situlog run`, from a JSON Lines file to records, beside a process that only reads and parses the lines.
import { timeNode, timeRun, writeLines, writeText } from '../harness/command.js';
import { Failure, inChild, pathOf } from '../harness/isolate.js';
import { atLeast, failed, megabytes, rate, row } from '../harness/report.js';
import { alternate, counting } from '../harness/timing.js';
import { BY_HAND } from '../jobs/by-hand.js';
import { eventsOf } from '../jobs/streams.js';
import { WORKLOADS } from '../jobs/workloads.js';

/** Gives a workload's events, and a timer of `situlog run` that throws Failure if the count of records is wrong. */
export function setUp({ name, count, seed, timeout }) {
  const events = eventsOf(WORKLOADS[name].stream, count, seed);
  const rules = writeText('rules.situ', WORKLOADS[name].rules);
  const { records } = counting((give) => () => BY_HAND[name](events, give));
  const timeChecked = (args, input) => {
    const result = timeRun([rules, ...args], { timeout, input });
    if (result.records !== records) throw new Failure(`WRONG: ${result.records} records, not ${records}`);
    return result;
  };
  return { events, timeChecked };
}

export function measure(job) {
  const { events, timeChecked } = setUp(job);
  const file = writeLines('events.jsonl', events);
  return alternate([() => timeChecked([file]), () => timeNode([pathOf('parse-lines.js'), file], job)]);
}

export function run({ events, seed, timeout = 60, isChosen }) {
  row('', ['events', 'Situlog', 'bare parse', 'ratio', 'peak memory']);
  for (const name of Object.keys(WORKLOADS).filter(isChosen)) {
    const count = events ?? WORKLOADS[name].events;
    const result = inChild(import.meta.url, 'measure', { name, count, seed, timeout }, { timeout: 8 * timeout });
    if (result.failure) {
      failed(name, result.failure);
      continue;
    }
    const [own, bare] = result;
    const ratio = bare.seconds / own.seconds;
    const rates = result.map(({ seconds }) => rate(count, seconds));
    row(name, [count, ...rates, ratio.toFixed(2), megabytes(own.peak)], atLeast(ratio, 0.5));
  }
}
