import { InputError } from '../engine/input-error.ts';
import type { OutputRecord } from '../engine/records.ts';
import type { Program } from '../kb/program.ts';
import type { Report, Scene, TraceRow } from '../verify/report.ts';
import { Engine } from './engine.ts';

export interface VerifyOptions {
  /** The most inputs in a history that is searched. Proofs hold for histories of any length. */
  readonly depth?: number;
  /** In milliseconds. What is not decided by then is `unknown`. */
  readonly timeout?: number;
}

/** Stops at a row that is unusable. */
function replay(program: Program, trace: readonly TraceRow[]): Scene[] {
  const records: OutputRecord[] = [];
  const engine = new Engine(program, { onRecord: (record) => records.push(record) });
  const story: Scene[] = [];
  try {
    for (const input of trace) {
      engine.push(input);
      story.push({ input, records: records.splice(0) });
    }
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
  engine.finish();
  return records.length > 0 ? [...story, { records }] : story;
}

/** Proves or refutes termination, confluence and legality. Rejects with CompileError if the starting state is illegal. */
export async function verify(
  program: Program,
  { depth = 1200, timeout = 30_000 }: VerifyOptions = {},
): Promise<Report> {
  if (!Number.isInteger(depth) || depth < 1) throw new RangeError(`depth is a whole number from 1 up, not ${depth}`);
  if (!(timeout > 0)) throw new RangeError(`timeout is a number of milliseconds above 0, not ${timeout}`);
  const { verifyBy } = await import('../verify/verify.ts');
  return verifyBy((trace) => replay(program, trace), program, { depth, timeout });
}
