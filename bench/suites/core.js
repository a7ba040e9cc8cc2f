// The eight workloads through the library, beside special-purpose JavaScript and the peers.
import { compile } from 'situlog';
import { folder, writeLines } from '../harness/command.js';
import { execute, Failure, inChild } from '../harness/isolate.js';
import { atLeast, failed, rate, row } from '../harness/report.js';
import { alternate, counting, pushing } from '../harness/timing.js';
import { BY_HAND } from '../jobs/by-hand.js';
import { eventsOf } from '../jobs/streams.js';
import { WORKLOADS } from '../jobs/workloads.js';
import { PEERS } from '../peers/index.js';

function sortedRecords(prepare) {
  const texts = [];
  prepare(({ kind, type, args, time }) => texts.push(`${kind} ${type} ${args ?? time}`))();
  return texts.sort((a, b) => Number(a > b) - Number(a < b)).join('\n');
}

function setUp({ name, count, seed }) {
  const events = eventsOf(WORKLOADS[name].stream, count, seed);
  return { events, situlog: pushing(compile(WORKLOADS[name].rules), events) };
}

export function besideByHand(job) {
  const { events, situlog } = setUp(job);
  const special = (give) => () => BY_HAND[job.name](events, give);
  const runs = alternate([() => counting(situlog), () => counting(special)], { warmUps: 2 });
  if (sortedRecords(situlog) !== sortedRecords(special)) throw new Failure('WRONG: the records differ');
  return runs;
}

export function besidePeer(job) {
  const { command, line } = PEERS[job.peer];
  const { events, situlog } = setUp(job);
  writeLines('events', events, line);
  const peer = () => {
    const { stdout } = execute(command[0], command.slice(1), { timeout: job.timeout / 4, cwd: folder });
    const [records, seconds] = stdout.trim().split(' ').map(Number);
    return { records, seconds };
  };
  counting(situlog);
  const [own, other] = alternate([() => counting(situlog), peer]);
  if (own.records !== other.records) throw new Failure(`WRONG: ${own.records} records beside ${other.records}`);
  return [own, other];
}

export function run({ events, seed, timeout = 240, isChosen }) {
  const compare = (title, measure, job, noteOn = () => '') => {
    const result = inChild(import.meta.url, measure, { ...job, seed, timeout }, { timeout });
    if (result.failure) return failed(title, result.failure);
    const [own, other] = result;
    const ratio = other.seconds / own.seconds;
    const rates = result.map(({ seconds }) => rate(job.count, seconds));
    row(title, [job.count, own.records, ...rates, ratio.toFixed(2)], noteOn(ratio));
  };
  row('', ['events', 'records', 'Situlog', 'the other', 'ratio']);
  for (const [name, { goal, events: usual }] of Object.entries(WORKLOADS)) {
    if (!isChosen(name)) continue;
    compare(`${name}, by hand`, 'besideByHand', { name, count: events ?? usual }, (ratio) => atLeast(ratio, goal));
    PEERS.forEach((one, peer) => {
      if (one.workload === name)
        compare(`${name}, ${one.name}`, 'besidePeer', { name, peer, count: events ?? one.events });
    });
  }
}
