// Runs measurements in processes of their own, so that none warms or pollutes the compiler for another, and so that
// one which takes too long or too much memory is reported.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

export class Failure extends Error {}

/** Throws Failure unless the program ends well within `timeout` seconds. */
export function execute(command, args, { timeout, stdio = ['ignore', 'pipe', 'pipe'], cwd }) {
  const options = { stdio, cwd, timeout: timeout * 1000, killSignal: 'SIGKILL', encoding: 'utf8', maxBuffer: 2 ** 28 };
  const result = spawnSync(command, args, options);
  if (result.error?.code === 'ETIMEDOUT') throw new Failure(`timed out after ${timeout} s`);
  if (result.error) throw new Failure(result.error.code === 'ENOENT' ? 'absent' : result.error.message);
  if (result.status === 0) return result;
  const cause = /^.*(?:error|heap).*$/im.exec(result.stderr.replace(/^\s.*$/gm, ''))?.[0];
  throw new Failure(`failed: ${cause ?? result.signal ?? `exit status ${result.status}`}`);
}

/** The result of `measure`, or `{ failure }` if it throws a Failure. */
export function attempt(measure) {
  try {
    return measure();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { failure: error.message };
  }
}

/** Calls the export `name` of the module at `url` with `input`. Both that and its result go as JSON. */
export function inChild(url, name, input, { timeout, nodeFlags = [] }) {
  const args = [...nodeFlags, pathOf('child.js'), url, name, JSON.stringify(input)];
  return attempt(() => JSON.parse(execute(process.execPath, args, { timeout }).stdout));
}
