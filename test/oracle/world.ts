// Everything that a step can change, as one immutable value.
import type { OutputRecord } from '../../engine/records.ts';
import type { Reaction } from '../../kb/program.ts';
import type { Term } from '../../logic/term.ts';
import type { Tuple } from './bindings.ts';
import type { Facts, Occurrence, Point, Round } from './history.ts';
import type { Match } from './matches.ts';

/** An event that has no position yet. It is a point unless it has a `start`. */
export interface Happening {
  readonly source: string;
  readonly args: Tuple;
  readonly start?: Point;
  readonly ancestors?: ReadonlySet<Occurrence>;
  /** Whether it is derived or emitted, and so may be given as a record. */
  readonly made?: boolean;
}

export interface Trigger {
  readonly reaction: Reaction;
  readonly match: Match;
}

export interface Violation {
  readonly id: string;
  readonly name: string;
  readonly args: readonly Term[];
}

export interface World {
  /** Undefined before the first input. */
  readonly round?: Round;
  readonly facts: Facts;
  readonly time: number;
  /** The time of the input that is being taken, and whether the present step is one that the clock brought on. */
  readonly detected: number;
  readonly byClock: boolean;
  readonly records: readonly OutputRecord[];
  /** Every emit and send so far, as text. */
  readonly effects: readonly string[];
  /** The matches of `never` patterns so far; `fault` where one could not be evaluated. */
  readonly breaches: readonly (Violation | 'fault')[];
  /** Reactions that have yet to run. */
  readonly triggers: readonly Trigger[];
  readonly raised: readonly Happening[];
  /** The events of `time(detection)` that wait for the next input. */
  readonly undetected: readonly Happening[];
}

export const recording = (world: World, ...records: OutputRecord[]): World => ({
  ...world,
  records: [...world.records, ...records],
});
