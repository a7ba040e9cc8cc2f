import { Batch, type Batches } from '../batch.ts';

class Cursor {
  batch = new Batch();
  index = 0;
  readonly source: AsyncIterator<Batch>;

  constructor(batches: Batches) {
    this.source = batches[Symbol.asyncIterator]();
  }

  get hasRow(): boolean {
    return this.index < this.batch.events.length;
  }

  get time(): number {
    return this.batch.events[this.index]!.time;
  }

  /** False at the end. */
  async fill(): Promise<boolean> {
    while (!this.hasRow) {
      const next = await this.source.next();
      if (next.done) return false;
      [this.batch, this.index] = [next.value, 0];
    }
    return true;
  }

  moveRowTo(batch: Batch): void {
    batch.add(this.batch.events[this.index]!, this.batch.origins[this.index++]!);
  }
}

async function* mergeTwo(left: Cursor, right: Cursor): AsyncGenerator<Batch> {
  try {
    while ((await left.fill()) && (await right.fill())) {
      const merged = new Batch();
      while (left.hasRow && right.hasRow) (left.time <= right.time ? left : right).moveRowTo(merged);
      yield merged;
    }
    for (const cursor of [left, right]) {
      while (await cursor.fill()) {
        const rest = new Batch();
        while (cursor.hasRow) cursor.moveRowTo(rest);
        yield rest;
      }
    }
  } finally {
    await left.source.return?.();
    await right.source.return?.();
  }
}

/** Merges by time; a tie goes to the earlier source. Each source keeps its own order, so any disorder in one shows. */
export function merge(sources: readonly Batches[]): Batches {
  if (sources.length <= 1) return sources[0] ?? (async function* () {})();
  const middle = sources.length >> 1;
  return mergeTwo(new Cursor(merge(sources.slice(0, middle))), new Cursor(merge(sources.slice(middle))));
}
