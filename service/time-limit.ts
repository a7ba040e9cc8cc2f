import { createContext, Script } from 'node:vm';
import { Problem } from './problem.ts';

/** Work was cut off midway, so what it was changing cannot be used again. */
export class Overrun extends Problem {
  constructor(detail: string) {
    super(422, detail);
  }
}

const context = createContext({ work: undefined });
const script = new Script('work()');

/** Only `vm` can interrupt synchronous code. It must not cut off a call of a native addon, such as the store. */
export function withinTime<Result>(limit: number, work: () => Result): Result {
  if (limit === Infinity) return work();
  context.work = work;
  try {
    return script.runInContext(context, { timeout: limit, displayErrors: false }) as Result;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new Overrun(`this took longer than the limit of ${limit} ms, and was undone`);
  } finally {
    context.work = undefined;
  }
}
