// The running engine keeps no provenance, so a derivation is found by replaying in an engine that does.
import type { OutputRecord } from '../engine/records.ts';
import { parseJson } from '../logic/json.ts';
import { slicer } from './history.ts';
import type { Ledger } from './ledger.ts';
import { Problem } from './problem.ts';
import { engineOf, entriesAfter, optionsOf, replay, setupOf } from './replay.ts';
import { programOf } from './rules.ts';
import type { RecordRun, Store } from './store/store.ts';
import { withinTime } from './time-limit.ts';

/** A replay starts as early as this allows, since what came before its start has no derivation. */
export const EVENTS_REPLAYED = 100_000;

export function storedRecord(store: Store, seq: number): { run: RecordRun; line: string } {
  const run = store.recordsAfter(seq - 1);
  const line = run?.lines[seq - (run.last - run.lines.length + 1)];
  if (run === undefined || line === undefined) throw new Problem(404, `there is no record ${seq}`);
  return { run, line };
}

export async function why({ store, config }: Ledger, seq: number, signal: AbortSignal): Promise<object> {
  const { run, line } = storedRecord(store, seq);
  const record = parseJson(line) as OutputRecord;
  if (record.kind === 'error' || record.kind === 'late') return { record, why: [] };
  const target = store.entryAt(run.position)!;
  const earlier = store.snapshotMarks().filter(({ position }) => position < target.position);
  const nearest = earlier.at(-1);
  if (nearest === undefined) throw new Problem(410, 'the history of this record is past the retention');
  const start =
    earlier.find(({ epoch, events }) => epoch === nearest.epoch && target.events - events <= EVENTS_REPLAYED) ??
    nearest;

  const snapshot = store.snapshotAt(start.position);
  const setup = setupOf(snapshot);
  let records: OutputRecord[] = [];
  const options = { ...optionsOf(setup, (one) => void records.push(one)), explain: true };
  const engine = engineOf(programOf(setup.rules), snapshot.state, options);
  const giveWay = slicer();
  for (const entry of entriesAfter(store, snapshot.position)) {
    records = [];
    withinTime(config.limits.inputTime, () => replay(engine, entry));
    if (entry.position === target.position) break;
    await giveWay();
    if (signal.aborted) throw new Problem(503, 'the request was given up');
  }
  const replayed = records.at(seq - target.records - 1);
  if (replayed?.kind !== record.kind) throw new Problem(410, 'the stored history no longer gives this record');
  const subject = replayed.kind === 'retracted' ? replayed.record : replayed;
  return { record, why: withinTime(config.limits.queryTime, () => engine.explain(subject)), afterEvent: start.events };
}
