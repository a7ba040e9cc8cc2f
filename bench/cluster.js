// The cluster's throughput, balance and takeover: node bench/cluster.js [EVENTS] [WORKLOAD...], after npm run build.
// It needs nats-server. The three servers, all nodes and the producer share this machine.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { metricOf, startNode, startServers } from '../test/cluster/processes.js';
import { eventsOf } from './jobs/streams.js';
import { WORKLOADS } from './jobs/workloads.js';

const [BATCH, WARM_UP, PARTITIONS, HORIZON] = [5000, 50_000, 16, '10s'];
const [count = '200000', ...chosen] = process.argv.slice(2);
const names = chosen.length > 0 ? chosen : ['sequence', 'absence', 'window', 'situations'];

const folder = mkdtempSync(join(tmpdir(), 'situlog-bench-'));
const config = join(folder, 'config.json');
// The state is measured by its snapshots, so every partition must take some.
writeFileSync(config, JSON.stringify({ clock: 'event', horizon: HORIZON, snapshotEvery: Math.ceil(count / 2.5) }));
const nats = await startServers(folder);

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const largestShare = (numbers) => `${((100 * Math.max(...numbers)) / sum(numbers)).toFixed(1)}%`;
const each = (nodes, metric) => Promise.all(nodes.map(({ url }) => metricOf(url, metric)));

async function post({ url }, path, body) {
  const response = await fetch(url + path, { method: 'POST', body });
  const text = await response.text();
  if (response.status === 429) return post({ url }, path, body);
  if (!response.ok) throw new Error(text);
}

/** A query is answered only when every partition has taken all earlier input. */
const settle = (nodes) => Promise.all(nodes.map((node) => post(node, '/query', '{"goal": "true"}')));

async function measure(name, size, bodies) {
  const file = join(folder, `${name}-${size}.situ`);
  writeFileSync(file, WORKLOADS[name].rules);
  const flags = ['--config', config, '--partitions', String(PARTITIONS)];
  const nodes = await Promise.all(Array.from({ length: size }, () => startNode(file, nats.urls, flags)));
  while ((await each(nodes, 'situlog_cluster_partitions')).some((held) => held !== PARTITIONS / size)) await sleep(200);

  const feed = async (batches) => {
    for (const [turn, body] of batches.entries()) await post(nodes[turn % size], '/events', body);
    await settle(nodes);
  };
  await feed(bodies.slice(0, WARM_UP / BATCH));

  const cpuBefore = await each(nodes, 'process_cpu_seconds_total');
  const began = performance.now();
  await feed(bodies.slice(WARM_UP / BATCH));
  const seconds = (performance.now() - began) / 1000;
  const cpu = (await each(nodes, 'process_cpu_seconds_total')).map((after, index) => after - cpuBefore[index]);
  const row = {
    workload: name,
    nodes: size,
    'events/s': Math.round(count / seconds),
    'CPU us/event, a node': Number(((1e6 * sum(cpu)) / size / count).toFixed(2)),
    'most events': largestShare(await each(nodes, 'situlog_cluster_partition_events')),
    'most CPU': largestShare(cpu),
    'most state': largestShare(await each(nodes, 'situlog_cluster_state_bytes')),
    'most RSS MB': Math.round(Math.max(...(await each(nodes, 'process_resident_memory_bytes'))) / 2 ** 20),
  };
  if (size > 1) {
    await nodes[0].end();
    const killed = performance.now();
    await settle(nodes.slice(1));
    row['takeover s'] = Number(((performance.now() - killed) / 1000).toFixed(1));
  }
  await Promise.all(nodes.map((node) => node.end()));
  return row;
}

try {
  for (const name of names) {
    const events = eventsOf(WORKLOADS[name].stream, WARM_UP + Number(count), 1);
    const bodies = [];
    for (let from = 0; from < events.length; from += BATCH)
      bodies.push(JSON.stringify(events.slice(from, from + BATCH)));
    const rows = [];
    for (const size of [1, 2, 4, 8]) rows.push(await measure(name, size, bodies));
    console.table(rows);
  }
} finally {
  await nats.end();
  rmSync(folder, { recursive: true, force: true });
}
