// Reading the past. A long search lets other work run between its steps.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { OutputRecord } from '../engine/records.ts';
import type { CanonicalEvent } from '../io/event.ts';
import { parseJson, stringifyJson } from '../logic/json.ts';
import type { Filter } from './filter.ts';
import type { Entry, Store } from './store/store.ts';

const PAGE_BYTES = 2 ** 24;
const SLICE_MS = 5;

export interface Page {
  /** Each item as JSON, with its number. It is empty only if there is nothing more. */
  readonly items: readonly (readonly [seq: number, line: string])[];
  readonly next: number;
}

/** Awaiting the result gives way to other work, once enough time has passed. */
export function slicer(): () => Promise<void> | undefined {
  let ends = performance.now() + SLICE_MS;
  return () =>
    performance.now() < ends ? undefined : nextTurn().then(() => void (ends = performance.now() + SLICE_MS));
}

export async function recordPage(
  store: Store,
  after: number,
  limit: number,
  filter: Filter | undefined,
  signal: AbortSignal,
): Promise<Page> {
  const items: [number, string][] = [];
  const giveWay = slicer();
  let [next, bytes] = [after, 0];
  for (let run; (run = store.recordsAfter(next));) {
    const first = run.last - run.lines.length + 1;
    for (const line of run.lines.slice(Math.max(0, next + 1 - first))) {
      next = Math.max(next + 1, first);
      if (filter === undefined || filter.match(parseJson(line) as OutputRecord)) {
        if (items.push([next, line]) === limit || (bytes += line.length) > PAGE_BYTES) return { items, next };
      }
      const turn = giveWay();
      if (turn) await turn;
      if (signal.aborted) return { items, next };
    }
  }
  return { items, next };
}

/** With every field that was written, declared or not. */
export function eventsOf({ body, written }: Entry): CanonicalEvent[] {
  const events = parseJson(body) as CanonicalEvent[];
  if (written === null) return events;
  const rows = parseJson(written) as (object | null)[];
  return events.map((event, index) => (rows[index] ? { ...rows[index], ...event } : event));
}

export function eventPage(store: Store, after: number, limit: number): Page {
  const items: [number, string][] = [];
  let [next, bytes] = [after, 0];
  for (let entry; (entry = store.entryAfter('events', next));) {
    const events = eventsOf(entry);
    const first = entry.events - events.length + 1;
    for (const event of events.slice(Math.max(0, next + 1 - first))) {
      next = Math.max(next + 1, first);
      const own = {
        seq: next,
        source: event.$source ?? entry.source,
        detected: entry.detected,
        processed: entry.processed,
      };
      const hidden = Object.entries(own).flatMap(([name, value]) =>
        event[name] === undefined || event[name] === value ? [] : [[name, event[name]] as const],
      );
      const line = stringifyJson({
        ...event,
        ...own,
        ...(hidden.length > 0 && { $fields: Object.fromEntries(hidden) }),
      });
      if (items.push([next, line]) === limit || (bytes += line.length) > PAGE_BYTES) return { items, next };
    }
  }
  return { items, next };
}
