import type { Writable } from 'node:stream';
import type { FastifyBaseLogger as Log } from 'fastify';
import { InputError } from '../engine/input-error.ts';
import type { Config } from './config.ts';
import { isLoopback, LOOPBACK_HOSTS } from './http/guard.ts';
import { mount } from './http/mount.ts';
import { createServer, listen } from './http/server.ts';
import { readRules, type Rules } from './rules.ts';
import { type Served, Service } from './service.ts';
import type { Store } from './store/store.ts';

const LAST_REQUESTS_MS = 5000;

export interface ServeOptions {
  readonly file: string;
  readonly host: string;
  readonly port: number;
  readonly watch: boolean;
  readonly config: Config;
  readonly stderr: Writable;
}

export interface Running {
  readonly url: string;
  readonly stop: () => Promise<void>;
}

type Opener = (rules: Rules, config: Config, allowed: readonly string[], log: Log) => Promise<Served>;

/** Resolves once it is listening. Throws InputError or CompileError. */
export async function serveWith(
  { file, host, port, watch, config, stderr }: ServeOptions,
  open: Opener,
): Promise<Running> {
  if (config.retention < config.horizon) throw new InputError('the retention must be at least as long as the horizon');
  const app = createServer({ ...config, host, stderr, bodyBytes: config.limits.bodyBytes });
  const allowed = config.allow ?? (isLoopback(host) ? LOOPBACK_HOSTS : []);
  const service = await open(readRules(file), config, allowed, app.log);
  const drain = async (): Promise<void> => {
    const idle = setInterval(() => app.server.closeIdleConnections(), 50);
    const impatient = setTimeout(() => app.server.closeAllConnections(), LAST_REQUESTS_MS);
    await app.close();
    clearInterval(idle);
    clearTimeout(impatient);
  };
  mount(app, service);
  const url = await listen(app, host, port, stderr).catch(async (error: unknown) => {
    await service.stop(drain);
    throw error;
  });
  service.start(watch);
  return { url, stop: () => service.stop(drain) };
}

/** A service on its own. */
export async function serve(options: ServeOptions & { readonly openStore: () => Store }): Promise<Running> {
  let store: Store | undefined;
  try {
    const { url, stop } = await serveWith(options, (...given) => Service.open((store = options.openStore()), ...given));
    return { url, stop: () => stop().finally(() => store!.close()) };
  } catch (error) {
    store?.close();
    throw error;
  }
}
