// Every feature, as a share of the speed of the nearest workload on as many events, through the same interface.
import { compile, Engine } from 'situlog';
import { timeRun, writeCsv, writeLines, writeText } from '../harness/command.js';
import { Failure, inChild } from '../harness/isolate.js';
import { failed, rate, row } from '../harness/report.js';
import { EXTREMES, FEATURES, THROUGH_FILES } from '../jobs/features.js';
import { eventsOf } from '../jobs/streams.js';
import { WORKLOADS } from '../jobs/workloads.js';

const GOAL = 1 / 3;
const [USUAL_EVENTS, EXTREME_SIZE] = [200_000, 1_000_000];
/** Seconds for each million events, after which a pass is cut short. */
const PATIENCE = 8;
const STRIDE = 64;

function jobOf(name, count) {
  if (Object.hasOwn(WORKLOADS, name)) return { near: name, ...WORKLOADS[name] };
  const feature = EXTREMES[name]?.(Math.ceil(count / 2)) ?? FEATURES.find((one) => one.name === name);
  const job = { ...WORKLOADS[feature.near], ...feature };
  return { ...job, rules: `${job.prelude}\n${job.rules}` };
}

function pass(program, events) {
  let records = 0;
  const onRecord = (record) => {
    records++;
    if (record.kind === 'error' || record.reason === 'error') throw new Failure(`failed: ${record.detail}`);
  };
  const engine = new Engine(program, { onRecord });
  const start = performance.now();
  const deadline = start + Math.max(1000, (PATIENCE * events.length) / 1000);
  let done = 0;
  for (let stride = STRIDE; done < events.length && performance.now() < deadline; stride += STRIDE) {
    for (const end = Math.min(done + stride, events.length); done < end; done++) engine.push(events[done]);
  }
  return { done, records, seconds: (performance.now() - start) / 1000 };
}

/** The best of as many passes as fit in half a second, up to ten: the first ones warm up. */
function throughLibrary({ rules, table }, events) {
  const program = compile(rules, { load: (file) => ({ file, text: '' }), readTable: () => table });
  const passes = [pass(program, events)];
  const until = performance.now() + 500 - passes[0].seconds * 1000;
  while (passes.length < 10 && performance.now() < until) passes.push(pass(program, events));
  return passes.sort((a, b) => a.seconds - b.seconds)[0];
}

function throughCommand({ rules }, events, via, timeout) {
  const file = via === 'csv' ? writeCsv('events.csv', events) : writeLines('events.jsonl', events);
  const operands = [writeText('rules.situ', rules), via === 'stdin' ? '-' : file];
  return { done: events.length, ...timeRun(operands, { timeout, input: file }) };
}

export function measure({ name, via, count, seed, timeout }) {
  const job = jobOf(name, count);
  const events = eventsOf(job.stream, count, seed);
  const result = via === 'library' ? throughLibrary(job, events) : throughCommand(job, events, via, timeout * 0.8);
  return { near: job.near, ...result };
}

export function run({ events, seed, timeout = 60, isChosen }) {
  const count = events ?? USUAL_EVENTS;
  const entries = [
    ...FEATURES.map(({ name }) => ({ title: name, name, via: 'library', count })),
    ...THROUGH_FILES.flatMap((name) =>
      ['jsonl', 'csv', 'stdin'].map((via) => ({ title: `${via}/${name}`, name, via, count })),
    ),
    ...Object.keys(EXTREMES).map((name) => ({
      title: `extreme/${name}`,
      name,
      via: 'library',
      count: events ?? 2 * EXTREME_SIZE,
    })),
  ].filter(({ title }) => isChosen(title));
  const known = new Map();
  const resultOf = ({ name, via, count }) => {
    const key = [name, via, count].join();
    if (!known.has(key))
      known.set(key, inChild(import.meta.url, 'measure', { name, via, count, seed, timeout }, { timeout }));
    return known.get(key);
  };
  const rows = entries.map((entry, index) => {
    if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${index + 1}/${entries.length} ${entry.title}\r`);
    const own = resultOf(entry);
    const nearest = own.failure ? own : resultOf({ ...entry, name: own.near });
    if (nearest.failure) return { ...entry, failure: nearest.failure, share: 0 };
    return { ...entry, ...own, share: own.done / own.seconds / (nearest.done / nearest.seconds) };
  });
  row('', ['share', 'of', 'speed', 'records']);
  for (const { title, failure, share, near, done, seconds, records, count } of rows.sort((a, b) => a.share - b.share)) {
    if (failure) failed(title, failure);
    else
      row(
        title,
        [share.toFixed(3), near, rate(done, seconds), records],
        done < count ? `cut short at event ${done}` : '',
      );
  }
  console.log(`\n${rows.filter(({ share }) => share < GOAL).length} of ${rows.length} are under a third`);
}
