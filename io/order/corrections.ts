// In files, a withdrawn row is simply left out, wherever its correction stands. Memory follows the number of corrections.
import { Batch, type Batches } from '../batch.ts';
import { quote } from '../errors.ts';
import { type CanonicalEvent, NO_TIME, scopedId, targetOf } from '../event.ts';
import type { Reading } from '../read.ts';

interface Target {
  /** The origin of the last correction, in the files' order. */
  lastCorrection: number;
  exists: boolean;
}

export class Corrections {
  readonly #targets = new Map<string, Target>();

  /** Must see every row, in the files' order, before `apply`. */
  collect({ events, origins }: Batch): void {
    events.forEach((event, index) => {
      const target = targetOf(event);
      if (target !== undefined)
        this.#targets.set(scopedId(event, target), { lastCorrection: origins[index]!, exists: false });
    });
  }

  /** The corrected history. The clock still reaches the latest time seen, as it does on a stream. */
  async *apply(rows: () => Batches, reading: Reading): AsyncGenerator<Batch> {
    if (this.#targets.size === 0) return yield* rows();
    for await (const { events } of rows()) {
      for (const event of events) {
        const target = this.#targetFor(event, event.$id);
        if (target !== undefined && targetOf(event) !== event.$id) target.exists = true;
      }
    }
    let [latest, latestKept, lastOrigin] = [NO_TIME, NO_TIME, 0];
    for await (const { events, origins } of rows()) {
      const kept = new Batch();
      events.forEach((event, index) => {
        const origin = origins[index]!;
        if (this.#targetFor(event, targetOf(event))?.exists === false) {
          return reading.unusable(
            `no row has the $id ${quote(targetOf(event))}, which this one withdraws`,
            origin,
            event,
          );
        }
        [latest, lastOrigin] = [event.time, origin];
        if (event.$retracts !== undefined || this.#isWithdrawn(event, origin)) return;
        latestKept = latest;
        kept.add(event.$replaces === undefined ? event : { ...event, $replaces: undefined }, origin);
      });
      yield kept;
    }
    const clock = new Batch();
    if (latest > latestKept) clock.add({ time: latest }, lastOrigin);
    yield clock;
  }

  #targetFor(event: CanonicalEvent, id: string | undefined): Target | undefined {
    return id === undefined ? undefined : this.#targets.get(scopedId(event, id));
  }

  /** A row that replaces its own id stands, if it is the last correction of that id. */
  #isWithdrawn(event: CanonicalEvent, origin: number): boolean {
    const target = this.#targetFor(event, event.$id);
    return target !== undefined && !(event.$replaces === event.$id && origin === target.lastCorrection);
  }
}
