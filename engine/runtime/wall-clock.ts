import { Info } from 'luxon';
import { memoise } from '../../logic/bounded-memo.ts';

export const MINUTE = 60_000;
export const DAY = 86_400_000;

/** Converts between instants and a zone's wall clock, which is written as the instant at which UTC shows the same. */
export class WallClock {
  readonly #offsetAt: (instant: number) => number;
  /** The offset that holds from the day before to the day after, or null near a transition. */
  readonly #steadyOffset: (day: number) => number | null;

  constructor(zoneName: string) {
    const zone = Info.normalizeZone(zoneName);
    this.#offsetAt = (instant) => Math.round(zone.offset(instant) * MINUTE);
    this.#steadyOffset = memoise((day) => {
      const offset = this.#offsetAt((day - 1) * DAY);
      return offset === this.#offsetAt((day + 2) * DAY) ? offset : null;
    });
  }

  offsetAt(instant: number): number {
    return this.#steadyOffset(Math.floor(instant / DAY)) ?? this.#offsetAt(instant);
  }

  /** A time that the clock shows twice is the earlier one. One that it skips is read with the offset before. */
  instantOf(wall: number): number {
    const steady = this.#steadyOffset(Math.floor(wall / DAY));
    if (steady !== null) return wall - steady;
    const offsets = [this.#offsetAt(wall - DAY), this.#offsetAt(wall + DAY)];
    return wall - (offsets.find((offset) => this.#offsetAt(wall - offset) === offset) ?? offsets[0]!);
  }
}
