// The service's throughput, latency and restart: node bench/service.js [EVENTS], after npm run build.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const RULES = `
:- input order(id, amount: number), shipment(id).
event late(Id) :- order(Id, _) seq no shipment(Id) for 10s.
event large(Id) :- order(Id, Amount), Amount > 990.
`;
const [BATCH, CLIENTS, START] = [1000, 4, 1_700_000_000_000];
const agent = new Agent({ keepAlive: true });

/** What the same batches cost when they are only parsed and stored, as durably. */
async function parseAndStore() {
  const [{ default: Fastify }, { default: Database }] = await Promise.all([import('fastify'), import('libsql')]);
  const database = new Database('baseline.db');
  database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE log (body TEXT)');
  const insert = database.prepare('INSERT INTO log VALUES (?)');
  const app = Fastify().post('/events', ({ body }) => (insert.run([JSON.stringify(body)]), { accepted: body.length }));
  console.error(`listening on ${await app.listen({ host: '127.0.0.1', port: 0 })}`);
}

async function launch(folder, args) {
  const child = spawn(process.execPath, args, { cwd: folder, stdio: ['ignore', 'ignore', 'pipe'] });
  const exited = once(child, 'exit');
  const [line] = await once(child.stderr, 'data');
  child.stderr.pipe(process.stderr);
  const url = /listening on (\S+)/.exec(line)?.[1];
  if (url === undefined) throw new Error(String(line));
  return { url, kill: () => (child.kill('SIGKILL'), exited) };
}

const post = (url, body) =>
  new Promise((resolve, reject) => {
    const options = { method: 'POST', agent, headers: { 'content-type': 'application/json' } };
    request(`${url}/events`, options, (response) =>
      response
        .resume()
        .on('end', () =>
          response.statusCode === 200 ? resolve() : reject(new Error(`status ${response.statusCode}`)),
        ),
    )
      .on('error', reject)
      .end(body);
  });

/** One order in a hundred is never shipped. */
function eventText(n, more) {
  const order = n >> 1;
  return n % 2 === 0
    ? `{"type":"order","id":"o${order}","amount":${(order * 7919) % 1000}${more}}`
    : `{"type":"shipment","id":"o${order % 100 === 0 ? 'ther' : order}"${more}}`;
}

/** One batch at a time, so that they arrive in order; the next is written while the last is under way. */
async function throughput(url, count, withIds) {
  const began = performance.now();
  let posted;
  for (let first = 0; first < count; first += BATCH) {
    const rows = Array.from({ length: BATCH }, (_, index) => {
      const n = first + index;
      return eventText(n, `,"time":${START + 5 * n}${withIds ? `,"$id":"e${n}"` : ''}`);
    });
    await posted;
    posted = post(url, `[${rows.join()}]`);
    await new Promise(setImmediate);
  }
  await posted;
  return Math.round((1000 * count) / (performance.now() - began));
}

/** Each wait is counted from when the event was due, so a stall is charged to all that it delays. */
async function latency(url, seconds) {
  for (let n = 0; n < 500; n++) await Promise.all(Array.from({ length: CLIENTS }, () => post(url, eventText(1, ''))));
  const began = performance.now();
  const waits = [];
  for (let n = 0; n < 1000 * seconds; n++) {
    const due = began + n;
    while (performance.now() < due) await sleep(1);
    waits.push(post(url, eventText(n, '')).then(() => performance.now() - due));
  }
  const sorted = (await Promise.all(waits)).sort((a, b) => a - b);
  return [0.5, 0.99].map((share) => sorted[Math.floor(share * sorted.length)].toFixed(1));
}

async function measure(total) {
  const folder = mkdtempSync(join(tmpdir(), 'situlog-bench-'));
  writeFileSync(join(folder, 'rules.situ'), RULES);
  const command = fileURLToPath(new URL('../dist/situlog.js', import.meta.url));
  const serving = (store, clock) => [command, 'serve', 'rules.situ', '--port', '0', '--store', store, '--clock', clock];
  const using = async (args, work) => {
    const server = await launch(folder, args);
    return work(server.url).finally(server.kill);
  };
  const share = Math.min(total, 1_000_000);
  try {
    const plain = await using([fileURLToPath(import.meta.url), 'baseline'], (url) => throughput(url, share, false));
    console.log(`fastify, only parsing and storing: ${plain} events/s`);
    const rate = await using(serving('main', 'event'), (url) => throughput(url, total, false));
    console.log(`durable, in batches of ${BATCH}: ${rate} events/s (${(rate / plain).toFixed(2)} of that)`);
    const began = performance.now();
    const restart = await using(serving('main', 'event'), async () => performance.now() - began);
    console.log(`restart after ${total} events and kill -9: ${(restart / 1000).toFixed(2)} s`);
    console.log(
      `with an $id on each: ${await using(serving('ids', 'event'), (url) => throughput(url, share, true))} events/s`,
    );
    const [median, tail] = await using(serving('single', 'wall'), (url) => latency(url, Math.ceil(share / 100_000)));
    console.log(`single events at 1,000 a second: median ${median} ms, 99% within ${tail} ms`);
  } finally {
    agent.destroy();
    rmSync(folder, { recursive: true });
  }
}

if (process.argv[2] === 'baseline') await parseAndStore();
else await measure(Number(process.argv[2] ?? 10_000_000));
