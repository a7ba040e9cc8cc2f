// One partition's view of a batch of rows: its own events, and as much of the others' times as it needs.
//
// Invariant: whenever a partition takes a late event or a correction, and at the end of the batch, its clock is the one
// that a single engine would have. So what is late, and what is past the horizon, is the same for all.
import { type CanonicalEvent, targetOf } from '../../io/event.ts';
import type { Placement } from './placement.ts';

/** A row, with the index of the batch's row that it stands for. */
export type Card = readonly [index: number, row: Partial<CanonicalEvent>];

export class Deal {
  readonly #rows: readonly CanonicalEvent[];
  readonly #placement: Placement;
  readonly #horizon: number;
  readonly #start: number;
  readonly #homes: readonly (number | undefined)[];
  /** The clock after each row. */
  readonly clocks: readonly number[];

  /** `now` is the clock before the batch. */
  constructor(rows: readonly CanonicalEvent[], placement: Placement, horizon: number, now = -Infinity) {
    this.#rows = rows;
    this.#placement = placement;
    this.#horizon = horizon;
    this.#start = now;
    this.#homes = rows.map((row) => placement.homeOfEvent(row));
    let clock = now;
    this.clocks = rows.map(({ time }) => (clock = time > clock ? time : clock));
  }

  /** The index of the row that takes the clock past a time. */
  indexAfter(time: number): number {
    let [low, high] = [0, this.clocks.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.clocks[middle]! > time) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  cardsOf(partition: number): Card[] {
    const cards: Card[] = [];
    const needsEveryTime = this.#placement.needsEveryTime(partition);
    let seen = this.#start;
    const catchUp = (index: number): void => {
      if (this.clocks[index]! > seen) cards.push([index, { time: (seen = this.clocks[index]!) }]);
    };
    this.#rows.forEach((row, index) => {
      const before = this.clocks[index - 1] ?? this.#start;
      const [isOwn, isLate, target] = [this.#homes[index] === partition, row.time < before, targetOf(row)];
      if (target !== undefined || (isLate && (isOwn || needsEveryTime))) catchUp(index - 1);
      if (isOwn) cards.push([index, row]);
      else if (target !== undefined) {
        // Only the partition that has the event knows its id. A replacement that comes too late withdraws nothing.
        if (row.type === undefined) cards.push([index, row]);
        else if (!(row.time < before - this.#horizon))
          cards.push([index, { time: row.time, $retracts: target, $source: row.$source }]);
      } else if (isLate) {
        // The run may turn out to start with it.
        if (needsEveryTime && !this.#placement.isRequest(row)) cards.push([index, { time: row.time }]);
      } else if (needsEveryTime || seen === -Infinity) catchUp(index);
      if (isOwn && target === undefined) seen = this.clocks[index]!;
    });
    catchUp(this.#rows.length - 1);
    return cards;
  }
}
