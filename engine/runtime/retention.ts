import type { Ring } from './ring.ts';
import type { State } from './state.ts';

const LEAST_KEPT = 4096;

/**
 * Trims a history that has no fixed length, such as the events that `match` may still ask for. It works between steps,
 * and only each time the history has doubled, as finding what is still needed can mean a look at every open lifetime.
 */
export class Retention {
  /** Nothing of this time or earlier is left. */
  droppedThrough = -Infinity;
  #credit = LEAST_KEPT;
  readonly #ring: Ring;
  readonly #neededFrom: (state: State) => { time: number; work: number };
  readonly #drop: (state: State, through: number) => void;

  constructor(
    ring: Ring,
    neededFrom: (state: State) => { time: number; work: number },
    drop: (state: State, through: number) => void,
  ) {
    this.#ring = ring;
    this.#neededFrom = neededFrom;
    this.#drop = drop;
  }

  charge(state: State): void {
    if (--this.#credit === 0) state.sweepSoon(this);
  }

  sweep(state: State): void {
    const { time, work } = this.#neededFrom(state);
    // An input may say that it started long ago. Allow for twice the longest seen, and a fault tells of any longer.
    const through = time - 2 * state.longestInput - 1;
    const { droppedThrough } = this;
    if (through > droppedThrough && this.#ring.size > 0 && (this.#ring.values[this.#ring.head] as number) <= through) {
      this.#drop(state, through);
      this.droppedThrough = through;
      state.trail.onUndo(() => (this.droppedThrough = droppedThrough));
    }
    this.#credit = LEAST_KEPT + this.#ring.size + work;
  }
}
