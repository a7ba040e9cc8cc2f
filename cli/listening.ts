// What the commands that listen on a port share.
import { UsageError } from './command.ts';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

export function portFlag(port: string): number {
  if (/^\d+$/.test(port) && Number(port) <= 65_535) return Number(port);
  throw new UsageError(`--port is a number up to 65535, not "${port}"`);
}

/** A second signal finds no listener, and ends the process at once. */
export const interruption = (): Promise<void> =>
  new Promise((resolve) => {
    const stop = (): void => {
      for (const signal of SIGNALS) process.off(signal, stop);
      resolve();
    };
    for (const signal of SIGNALS) process.on(signal, stop);
  });
