import { deserialize, serialize } from 'node:v8';
import { Batch, type Batches } from '../batch.ts';
import { type Block, Spool } from '../spool.ts';
import { merge } from './merge.ts';

const BLOCK_ROWS = 500;

export interface SortBounds {
  readonly rows: number;
  /** Of the text that the rows were read from. */
  readonly characters: number;
}

/** A stable sort by time, in bounded memory: sorted runs go to disk, and are merged as they are read back. */
export class Sorter {
  readonly #bounds: SortBounds;
  readonly #spool = new Spool();
  readonly #runs: Block[][] = [];
  #held = new Batch();
  #characters = 0;

  constructor(bounds: SortBounds = { rows: 250_000, characters: 24 * 2 ** 20 }) {
    this.#bounds = bounds;
  }

  countText(length: number): void {
    this.#characters += length;
  }

  add({ events, origins }: Batch): void {
    events.forEach((event, index) => this.#held.add(event, origins[index]!));
    if (this.#held.events.length < this.#bounds.rows && this.#characters < this.#bounds.characters) return;
    this.#runs.push(Array.from(sortedBlocks(this.#held), (block) => this.#spool.append(serialize(block))));
    this.#held = new Batch();
    this.#characters = 0;
  }

  /** May be asked for more than once. */
  sorted(): Batches {
    return merge([...this.#runs.map((run) => this.#readRun(run)), this.#readHeld()]);
  }

  close(): void {
    this.#spool.clear();
  }

  async *#readRun(run: readonly Block[]): AsyncGenerator<Batch> {
    for (const block of run) yield Object.assign(new Batch(), deserialize(this.#spool.read(block)) as Batch);
  }

  async *#readHeld(): AsyncGenerator<Batch> {
    yield* sortedBlocks(this.#held);
  }
}

function* sortedBlocks({ events, origins }: Batch): Generator<Batch> {
  const times = Float64Array.from(events, ({ time }) => time);
  const order = events.map((_, index) => index).sort((a, b) => times[a]! - times[b]! || a - b);
  for (let from = 0; from < order.length; from += BLOCK_ROWS) {
    const block = new Batch();
    for (const index of order.slice(from, from + BLOCK_ROWS)) block.add(events[index]!, origins[index]!);
    yield block;
  }
}
