import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Ledger } from './ledger.ts';

/** History goes a snapshot at a time, so this many snapshots in a retention keep at most an eighth too much. */
export const SNAPSHOTS_IN_A_RETENTION = 8;

export const sweepInterval = (retention: number): number =>
  Math.min(60_000, Math.ceil(retention / SNAPSHOTS_IN_A_RETENTION));

/** Forgets what precedes the newest snapshot that is older than the retention. */
export async function sweep(ledger: Ledger, signal: AbortSignal): Promise<void> {
  const { store, config } = ledger;
  const marks = store.snapshotMarks();
  const base = marks.findLast(({ taken }) => taken <= Date.now() - config.retention);
  while (base !== undefined && !signal.aborted && store.forgetThrough(base.position)) await nextTurn();
  if (marks.at(-1)!.taken <= Date.now() - config.retention / SNAPSHOTS_IN_A_RETENTION)
    await ledger.write(() => ledger.snapshot());
}
