// NATS servers and Situlog nodes on loopback, for the cluster's tests and its benchmark.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const COMMAND = fileURLToPath(new URL('../../dist/situlog.js', import.meta.url));
const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };

const children = new Set();
process.once('exit', () => children.forEach((child) => child.kill('SIGKILL')));

export const hasNats = () => !spawnSync('nats-server', ['-h'], { env }).error;

/** Resolves, with the match, once its standard error matches `ready`. */
async function launch(command, args, ready) {
  const child = spawn(command, args, { env, stdio: ['ignore', 'ignore', 'pipe'] });
  children.add(child);
  const exited = once(child, 'exit').finally(() => children.delete(child));
  let log = '';
  const match = await new Promise((resolve, reject) => {
    child.stderr.on('data', (chunk) => ready.test((log += chunk)) && resolve(ready.exec(log)));
    exited.then(() => reject(new Error(log)), reject);
  });
  const end = (signal = 'SIGKILL') => (child.kill(signal), exited);
  return { match, end, signal: (signal) => child.kill(signal) };
}

async function freePorts(count) {
  const probes = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(probes.map((probe) => once(probe, 'listening')));
  const ports = probes.map((probe) => probe.address().port);
  await Promise.all(probes.map((probe) => once(probe.close(), 'close')));
  return ports;
}

/** A JetStream cluster of three servers. */
export async function startServers(folder) {
  const routes = (await freePorts(3)).map((port) => `nats://127.0.0.1:${port}`);
  const servers = await Promise.all(
    routes.map((route, index) => {
      const own = ['-a', '127.0.0.1', '-p', '-1', '-n', `n${index}`, '-js', '-sd', join(folder, `nats${index}`)];
      const shared = ['--cluster_name', 'situlog', '--cluster', route, '--routes', routes.join()];
      return launch('nats-server', [...own, ...shared], /client connections on (\S+)[^]*Server is ready/);
    }),
  );
  const urls = servers.map(({ match }) => `nats://${match[1]}`);
  return { servers, urls, end: () => Promise.all(servers.map((server) => server.end())) };
}

export async function startNode(file, urls, flags) {
  const args = [COMMAND, 'serve', file, '--port', '0', '--cluster', urls.join(), ...flags];
  const node = await launch(process.execPath, args, /listening on (\S+)\n/);
  return { ...node, url: node.match[1] };
}

export async function metricOf(url, name) {
  const text = await (await fetch(`${url}/metrics`)).text();
  return Number(new RegExp(`^${name} (\\S+)$`, 'm').exec(text)[1]);
}
