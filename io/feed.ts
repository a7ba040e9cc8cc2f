// Inputs to a consumer, in the order that the rules must see them.
//
// Files are first read on the guess that they are in order and hold no correction. If that proves wrong, the consumer
// is dropped, and a fresh one gets the sorted and corrected history. So a consumer of files must hold back its results.
import { InputError } from '../engine/input-error.ts';
import type { ErrorRecord } from '../engine/records.ts';
import type { Program } from '../kb/program.ts';
import { type Batch, type Batches, placeOf } from './batch.ts';
import { LayoutError } from './errors.ts';
import { type CanonicalEvent, NO_TIME, targetOf } from './event.ts';
import type { Input } from './input.ts';
import { Corrections } from './order/corrections.ts';
import { merge } from './order/merge.ts';
import { type SortBounds, Sorter } from './order/sorter.ts';
import { waitAndSort } from './order/wait.ts';
import { readInput, type Reading } from './read.ts';
import { Tally } from './tally.ts';

export interface Consumer {
  /** An InputError makes the row unusable. */
  push(event: CanonicalEvent): void;
  unusable(record: ErrorRecord): void;
  /** Awaited after each batch, so it can slow the reading. */
  pause?(): Promise<void> | void;
}

export interface FeedOptions<C extends Consumer> {
  /** Without one, every type and field is kept. */
  readonly program?: Program;
  /** Called again if the files turn out to need sorting. */
  start(tally: Tally): C;
  /** How much event time a stream's events are held for, to be sorted. */
  readonly wait?: number;
  readonly sortBounds?: SortBounds;
}

/** More files than this are read one after another and sorted, since each open one costs a descriptor and a buffer. */
const MAX_MERGED_FILES = 64;

export const isLive = (inputs: readonly Input[]): boolean => inputs.some(({ kind }) => kind === 'stream');

class Pass<C extends Consumer> implements Reading {
  readonly program: Program | undefined;
  readonly tally = new Tally();
  readonly consumer: C;
  readonly #inputs: readonly Input[];
  readonly #options: FeedOptions<C>;

  constructor(inputs: readonly Input[], options: FeedOptions<C>) {
    this.program = options.program;
    this.consumer = options.start(this.tally);
    this.#inputs = inputs;
    this.#options = options;
  }

  unusable(detail: string, origin: number, input: unknown): void {
    this.consumer.unusable({ kind: 'error', detail, place: placeOf(origin, this.#inputs), input });
  }

  /** False, as soon as it shows, if the files are out of order or hold a correction. */
  async tryAsWritten(): Promise<boolean> {
    let latest = NO_TIME;
    for await (const batch of merge(this.#inputs.map((input, index) => readInput(input, index, this)))) {
      for (const event of batch.events) {
        if (event.time < latest || targetOf(event) !== undefined) return false;
        latest = event.time;
      }
      await this.#push(batch);
    }
    return true;
  }

  async feedSorted(): Promise<void> {
    for await (const batch of this.#sortedFiles()) await this.#push(batch);
  }

  /** Once events have gone out, a fault of the layout can only end the stream. */
  async feedLive(): Promise<void> {
    const { wait } = this.#options;
    const streams = this.#inputs.flatMap((input, index) =>
      input.kind === 'stream' ? [readInput(input, index, this)] : [],
    );
    const sources: Batches[] = streams.map((stream) => (wait === undefined ? stream : waitAndSort(stream, wait)));
    if (streams.length < this.#inputs.length) sources.unshift(this.#sortedFiles());
    let hasRun = false;
    try {
      for await (const batch of merge(sources)) {
        hasRun ||= batch.events.length > 0;
        await this.#push(batch);
      }
    } catch (error) {
      if (!hasRun || !(error instanceof LayoutError)) throw error;
      this.consumer.unusable({ kind: 'error', detail: error.message });
    }
  }

  async *#sortedFiles(): AsyncGenerator<Batch> {
    const sorter = new Sorter(this.#options.sortBounds);
    const corrections = new Corrections();
    const reading: Reading = {
      program: this.program,
      tally: this.tally,
      unusable: (detail, origin, input) => this.unusable(detail, origin, input),
      onText: (length) => sorter.countText(length),
    };
    try {
      for (const [index, input] of this.#inputs.entries()) {
        if (input.kind === 'stream') continue;
        for await (const batch of readInput(input, index, reading)) {
          corrections.collect(batch);
          sorter.add(batch);
          await this.consumer.pause?.();
        }
      }
      yield* corrections.apply(() => sorter.sorted(), reading);
    } finally {
      sorter.close();
    }
  }

  #push({ events, origins }: Batch): Promise<void> | void {
    const { consumer } = this;
    for (let index = 0; index < events.length; index++) {
      try {
        consumer.push(events[index]!);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        this.unusable(error.message, origins[index]!, events[index]);
      }
    }
    return consumer.pause?.();
  }
}

/** Gives the consumer that saw the whole history. Throws LayoutError if an input is invalid as a whole. */
export async function feed<C extends Consumer>(inputs: readonly Input[], options: FeedOptions<C>): Promise<C> {
  if (inputs.length <= MAX_MERGED_FILES && inputs.every(({ kind }) => kind === 'file')) {
    const guess = new Pass(inputs, options);
    if (await guess.tryAsWritten()) return guess.consumer;
  }
  const pass = new Pass(inputs, options);
  await (isLive(inputs) ? pass.feedLive() : pass.feedSorted());
  return pass.consumer;
}
