// From what is stored back to an engine.
import { Engine, type EngineOptions } from '../api/engine.ts';
import type { Program } from '../kb/program.ts';
import { parseJson } from '../logic/json.ts';
import type { Rules } from './rules.ts';
import type { Entry, Snapshot, Store } from './store/store.ts';

/** All that decides, beside the log, which records an engine gives. */
export interface Setup {
  readonly rules: Rules;
  readonly horizon: number;
  readonly queries: readonly string[];
}

export const setupOf = (snapshot: Snapshot): Setup => JSON.parse(snapshot.setup) as Setup;

export const optionsOf = ({ horizon, queries }: Setup, onRecord: EngineOptions['onRecord']): EngineOptions => ({
  horizon,
  queries,
  onRecord,
  partitions: false,
});

export const engineOf = (program: Program, state: string | null, options: EngineOptions): Engine =>
  state === null ? new Engine(program, options) : Engine.restore(program, state, options);

export function replay(engine: Pick<Engine, 'push' | 'advanceTo'>, { kind, body }: Entry): void {
  if (kind === 'events') for (const event of parseJson(body) as object[]) engine.push(event);
  if (kind === 'clock') for (const time of parseJson(body) as number[]) engine.advanceTo(time);
}

export function* entriesAfter(store: Store, position: number): Generator<Entry> {
  for (let entry; (entry = store.entryAfter('position', position)); position = entry.position) yield entry;
}
