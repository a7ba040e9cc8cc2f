import { Batch, type Batches } from '../batch.ts';
import { type CanonicalEvent, targetOf } from '../event.ts';

interface Held {
  readonly turn: number;
  readonly event: CanonicalEvent;
  readonly origin: number;
}

/** Holds each event until one at least `wait` later has come, and lets them go in order of time. */
export async function* waitAndSort(batches: Batches, wait: number): AsyncGenerator<Batch> {
  let held: Held[] = [];
  let first = 0;
  let latest = -Infinity;
  let ready = new Batch();
  const release = (through: number): void => {
    for (; first < held.length && held[first]!.turn <= through; first++)
      ready.add(held[first]!.event, held[first]!.origin);
  };
  try {
    for await (const { events, origins } of batches) {
      events.forEach((event, index) => {
        latest = Math.max(latest, event.time);
        // A correction must not overtake the event that it withdraws.
        const turn = targetOf(event) === undefined ? event.time : latest;
        insert(held, first, { turn, event, origin: origins[index]! });
        release(latest - wait);
      });
      if (first > held.length / 2) [held, first] = [held.slice(first), 0];
      yield ready;
      ready = new Batch();
    }
  } catch (error) {
    release(Infinity);
    yield ready;
    throw error;
  }
  release(Infinity);
  yield ready;
}

function insert(held: Held[], first: number, row: Held): void {
  let [low, high] = [first, held.length];
  if (low === high || held[high - 1]!.turn <= row.turn) return void held.push(row);
  while (low < high) {
    const middle = (low + high) >> 1;
    if (held[middle]!.turn <= row.turn) low = middle + 1;
    else high = middle;
  }
  held.splice(low, 0, row);
}
