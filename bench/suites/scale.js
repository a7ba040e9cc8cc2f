// How time and memory grow, and what it costs to start.
import { compile, Engine } from 'situlog';
import { timeNode, timeRun, writeLines, writeText } from '../harness/command.js';
import { inChild } from '../harness/isolate.js';
import { atMost, failed, megabytes, milliseconds, row } from '../harness/report.js';
import { alternate, counting, pushing, secondsOf } from '../harness/timing.js';
import { eventsOf, randomBelow, START } from '../jobs/streams.js';
import { clauses, WORKLOADS } from '../jobs/workloads.js';

const HEAP_MEGABYTES = 128;
const BATCH = 10_000;

/** Makes the events a batch at a time, off the clock. Notes the seconds and the live heap after a tenth, and after all. */
export function growth({ name, count, seed }) {
  const engine = new Engine(compile(WORKLOADS[name].rules));
  const at = WORKLOADS[name].stream(randomBelow(seed));
  let [done, seconds] = [0, 0];
  return [Math.ceil(count / 10), count].map((end) => {
    while (done < end) {
      const batch = Array.from({ length: Math.min(BATCH, end - done) }, () => at(START + done++));
      seconds += secondsOf(() => batch.forEach((event) => engine.push(event)));
    }
    globalThis.gc();
    return { seconds, heap: process.memoryUsage().heapUsed };
  });
}

export function latency({ name, count, seed }) {
  const [program, events] = [compile(WORKLOADS[name].rules), eventsOf(WORKLOADS[name].stream, count, seed)];
  counting(pushing(program, events));
  const [engine, times] = [new Engine(program), new Float64Array(count)];
  for (let i = 0; i < count; i++) {
    const start = performance.now();
    engine.push(events[i]);
    times[i] = performance.now() - start;
  }
  times.sort();
  return [0.5, 0.999, 1].map((share) => times[Math.ceil(share * count) - 1] * 1000);
}

export function startUp({ seed, timeout }) {
  const { rules, stream } = WORKLOADS.absence;
  const operands = [writeText('rules.situ', rules), writeLines('events.jsonl', eventsOf(stream, 10, seed))];
  const empty = writeText('empty.mjs', '');
  return alternate([() => timeRun(operands, { timeout }), () => timeNode([empty], { timeout })], {
    warmUps: 1,
    rounds: 9,
  });
}

const LOADS = {
  '1,000 rules': { goal: 1000, text: () => WORKLOADS.rules.rules },
  '100,000 facts': {
    goal: 2000,
    text: () => `:- input a(key, value).\nevent hit(K) :- a(K, X), limit(K, L), X > L.
      ${clauses('k', 100_000, (key, i) => `limit(${key}, ${i % 1000}).`)}`,
  },
};

/** From the text to the end of the first event, with nothing warm. */
export function load({ name }) {
  const text = LOADS[name].text();
  return {
    seconds: secondsOf(() => new Engine(compile(text)).push({ type: 'a', time: START, key: 'k1', value: 600 })),
  };
}

export function run({ events, seed, timeout = 180, isChosen }) {
  const section = (measure, headings, jobs, show, nodeFlags) => {
    const titled = jobs
      .map((job) => ({ ...job, title: `${measure}/${job.name}` }))
      .filter(({ title }) => isChosen(title));
    if (titled.length > 0) row('', headings);
    for (const job of titled) {
      const result = inChild(import.meta.url, measure, { ...job, seed, timeout }, { timeout, nodeFlags });
      if (result.failure) failed(job.title, result.failure);
      else row(job.title, ...show(result, job));
    }
  };
  const workloads = (times) =>
    Object.entries(WORKLOADS).map(([name, one]) => ({ name, count: events ?? one.events * times }));

  section(
    'growth',
    ['events', 'time / tenth', 'heap, tenth', 'heap, all'],
    workloads(10),
    ([tenth, all], { count }) => [
      [count, (all.seconds / tenth.seconds).toFixed(1), megabytes(tenth.heap), megabytes(all.heap)],
      `in a ${HEAP_MEGABYTES} MB heap; ${atMost(all.seconds / tenth.seconds, 12)}`,
    ],
    ['--expose-gc', `--max-old-space-size=${HEAP_MEGABYTES}`],
  );
  section('latency', ['median', '99.9%', 'longest'], workloads(0.25), (times) => [
    times.map((time) => `${time.toFixed(1)} µs`),
  ]);
  section('startUp', ['Situlog', 'empty Node', 'more'], [{ name: 'run' }], ([own, empty]) => [
    [own.seconds, empty.seconds, own.seconds - empty.seconds].map(milliseconds),
    atMost((own.seconds - empty.seconds) * 1000, 150, ' ms'),
  ]);
  section(
    'load',
    ['time'],
    Object.keys(LOADS).map((name) => ({ name })),
    ({ seconds }, { name }) => [[milliseconds(seconds)], atMost(seconds * 1000, LOADS[name].goal, ' ms')],
  );
}
