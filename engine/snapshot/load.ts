import type { Network } from '../network.ts';
import type { Cancellation } from '../patterns/absence.ts';
import type { Plan } from '../plan.ts';
import type { Reason } from '../runtime/reason.ts';
import { small, type State } from '../runtime/state.ts';
import { loadTerm, type SavedRow, type SavedState } from './format.ts';
import { factsName, type Row, STAGES, type Store, storesOf } from './stores.ts';

export interface Source {
  readonly saved: SavedState;
  readonly reasons: readonly Reason[];
}

interface Item {
  readonly store: Store;
  readonly source: Source;
  readonly saved: SavedRow;
}

const has = ({ saved }: Source, name: string): boolean => Object.hasOwn(saved.stores, name);

/**
 * A state with each store from the first source that has it, and the clock of the first. The fluents are derived again
 * and give no edges, but the constraints are left to be checked.
 */
export function loadState(plan: Plan, network: Network, sources: readonly Source[]): State {
  const { now: origin, closed, longestInput } = sources[0]!.saved;
  const state = network.createState((key) => !sources.some((source) => has(source, factsName(key))));
  Object.assign(state, { started: true, origin, longestInput });
  const position = Math.max(...sources.map(({ saved }) => saved.position));
  const bySerial = new Map(sources.map((source) => [source, new Map<number, Row['row']>()]));
  const timers: { due: number; order: number; store: Store; row: unknown }[] = [];

  const put = ({ store, source, saved }: Item): void => {
    const row = fieldsOf(saved, source, origin);
    const anchors = saved.anchors?.map((serial) => bySerial.get(source)!.get(serial)) ?? [];
    // What it was matched for is gone.
    if (anchors.includes(undefined)) return;
    anchors.forEach((anchor, index) => (row[`anchor${index}`] = anchor));
    const values = [
      ...saved.values.slice(0, store.kept.width - anchors.length).map(loadTerm),
      ...anchors.map((anchor) => anchor!.serial as number),
    ];
    row.serial = state.stamp++;
    const restored = store.put(state, values, row);
    if (restored === null) return;
    if (saved.serial !== undefined) bySerial.get(source)!.set(saved.serial, restored);
    if (saved.timer !== undefined && store.alarm !== undefined) timers.push({ ...saved.timer, store, row: restored });
  };

  for (const stage of STAGES) {
    const items = storesOf(plan)
      .filter(({ kept }) => kept.stage === stage)
      .flatMap((store): Item[] => {
        const having = sources.filter((source) => has(source, store.name));
        if (having.length === 0) store.begin(state);
        // Rows from any source may point to a lifetime, and the first source has the last word on when it began.
        const used = stage === 'lifetimes' ? having.toReversed() : having.slice(0, 1);
        return used.flatMap((source) => source.saved.stores[store.name]!.map((saved) => ({ store, source, saved })));
      });
    // Windows share their timers' lanes, which must be filled in order of time.
    if (stage === 'events') items.sort((a, b) => (a.saved.times?.time ?? 0) - (b.saved.times?.time ?? 0));
    items.forEach(put);
    Object.assign(state, { now: 0, position, ...(closed && { closedAt: 0 }) });
    if (stage === 'events' || stage === 'calendar') settleQuietly(state);
  }
  for (const { due, store, row } of timers.sort((a, b) => a.order - b.order))
    state.clock.set(due - origin, store.alarm!, row);
  return state;
}

function fieldsOf({ times, numbers, cancellations, why }: SavedRow, { reasons }: Source, origin: number): Row['row'] {
  const row: Row['row'] = { why: why?.map((index) => reasons[index]) };
  for (const [name, time] of Object.entries(times ?? {})) row[name] = time === null ? Infinity : small(time - origin);
  for (const [name, number] of Object.entries(numbers ?? {})) row[name] = number ?? Infinity;
  cancellations?.forEach((all, index) => {
    row[`cancelled${index}`] = all.reduceRight(
      (earlier: Cancellation | null, { time, position, keys }) => ({
        time: small(time - origin),
        position,
        keys: keys.map(loadTerm),
        earlier,
      }),
      null,
    );
  });
  return row;
}

function settleQuietly(state: State): void {
  state.settle();
  for (const tuple of state.touched.take()) tuple.relation.publish(state, tuple);
  state.edges.clear();
  state.records.clear();
}
