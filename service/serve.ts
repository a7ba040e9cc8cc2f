import type { Writable } from 'node:stream';
import { InputError } from '../engine/input-error.ts';
import type { Config } from './config.ts';
import { isLoopback, LOOPBACK_HOSTS } from './http/guard.ts';
import { mount } from './http/mount.ts';
import { createServer, listen } from './http/server.ts';
import { readRules } from './rules.ts';
import { Service } from './service.ts';
import type { Store } from './store/store.ts';

const LAST_REQUESTS_MS = 5000;

export interface ServeOptions {
  readonly file: string;
  readonly openStore: () => Store;
  readonly host: string;
  readonly port: number;
  readonly watch: boolean;
  readonly config: Config;
  readonly stderr: Writable;
}

export interface Running {
  readonly url: string;
  stop(): Promise<void>;
}

/** Resolves once it is listening. Throws InputError or CompileError. */
export async function serve({ file, openStore, host, port, watch, config, stderr }: ServeOptions): Promise<Running> {
  if (config.retention < config.horizon) throw new InputError('the retention must be at least as long as the horizon');
  const app = createServer({ ...config, host, stderr, bodyBytes: config.limits.bodyBytes });
  const rules = readRules(file);
  const store = openStore();
  try {
    const allowed = config.allow ?? (isLoopback(host) ? LOOPBACK_HOSTS : []);
    const service = await Service.open(store, rules, config, allowed, app.log);
    mount(app, service);
    const url = await listen(app, host, port, stderr);
    service.start(watch);
    const drain = async (): Promise<void> => {
      const idle = setInterval(() => app.server.closeIdleConnections(), 50);
      const impatient = setTimeout(() => app.server.closeAllConnections(), LAST_REQUESTS_MS);
      await app.close();
      clearInterval(idle);
      clearTimeout(impatient);
    };
    return { url, stop: () => service.stop(drain).finally(() => store.close()) };
  } catch (error) {
    store.close();
    throw error;
  }
}
