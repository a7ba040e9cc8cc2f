// One reasoner with its recent past: each move, the point before it, and the records that it gave.
// The past is changed by going back on the trail, and playing the corrected moves.
import type { OutputRecord } from '../../engine/records.ts';
import { type Move, play } from '../move.ts';
import type { Checkpoint, Reasoner } from '../reasoner.ts';

export interface Entry {
  readonly move: Move;
  /** It only brought the reasoner up to the clock, and is no part of the history. */
  readonly isFiller: boolean;
  readonly before: Checkpoint;
  readonly records: OutputRecord[];
}

const NO_RECORDS: OutputRecord[] = [];

/** Counters that all tracks draw on, so that what they hold can be put in one order. */
export interface Counters {
  stamp: number;
  position: number;
}

export class Track {
  readonly reasoner: Reasoner;
  #entries: Entry[] = [];
  /** The entries before this one can no longer be taken back. */
  #oldest = 0;
  readonly #counters: Counters;

  constructor(reasoner: Reasoner, counters: Counters) {
    this.reasoner = reasoner;
    this.#counters = counters;
  }

  get entries(): readonly Entry[] {
    return this.#entries;
  }

  /** The epoch time before which no timer is due. */
  get due(): number {
    const { origin, clock } = this.reasoner.state;
    return origin + clock.due;
  }

  append(move: Move, isFiller: boolean): Entry {
    const { reasoner } = this;
    const { state } = reasoner;
    const counters = this.#counters;
    const before = reasoner.checkpoint();
    if (counters.stamp > state.stamp) state.stamp = counters.stamp;
    if (counters.position > state.position) state.position = counters.position;
    play(reasoner, move);
    counters.stamp = state.stamp;
    counters.position = state.position;
    const entry = { move, isFiller, before, records: state.records.size === 0 ? NO_RECORDS : state.records.since(0) };
    state.records.size = 0;
    this.#entries.push(entry);
    return entry;
  }

  /** Takes back the newest entries, as far back as they pass a test, and gives them oldest first. */
  takeBack(isTaken: (entry: Entry, index: number) => boolean): Entry[] {
    const entries = this.#entries;
    let from = entries.length;
    while (from > this.#oldest && isTaken(entries[from - 1]!, from - 1)) from--;
    if (from < entries.length) this.reasoner.rewind(entries[from]!.before);
    return entries.splice(from);
  }

  /** Makes the moves before a time final. Unless they are to be kept for explanations, they are dropped. */
  settleBefore(time: number, keeps: boolean): void {
    const entries = this.#entries;
    let oldest = this.#oldest;
    while (oldest < entries.length && entries[oldest]!.move.time < time) oldest++;
    if (oldest === this.#oldest) return;
    this.#oldest = oldest;
    const { trail } = this.reasoner.state;
    trail.forget(entries[oldest]?.before.mark ?? trail.size);
    if (keeps || oldest * 4 < entries.length) return;
    this.#entries = entries.slice(oldest);
    this.#oldest = 0;
  }
}
