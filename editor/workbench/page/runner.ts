// Calls to the worker, as promises.
import type { Methods } from './worker.ts';

/** The build puts the worker's bundle here. */
declare const WORKER_SOURCE: string;

type Reply = { id: number; result?: unknown; error?: string };

const url = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: 'text/javascript' }));
const waiting = new Map<number, (reply: Reply) => void>();
let calls = 0;
let worker = start();

function start(): Worker {
  const started = new Worker(url);
  started.addEventListener('message', ({ data }: MessageEvent<Reply>) => waiting.get(data.id)?.(data));
  return started;
}

/** Gives up all that the worker is doing, and all that it knows. */
export function restart(): void {
  worker.terminate();
  worker = start();
  for (const [id, settle] of waiting) settle({ id, error: 'the run was given up' });
}

export function call<Name extends keyof Methods>(
  name: Name,
  ...args: Parameters<Methods[Name]>
): Promise<Awaited<ReturnType<Methods[Name]>>> {
  return new Promise((resolve, reject) => {
    waiting.set(++calls, ({ id, result, error }) => {
      waiting.delete(id);
      if (error === undefined) resolve(result as never);
      else reject(new Error(error));
    });
    worker.postMessage({ id: calls, name, args });
  });
}
