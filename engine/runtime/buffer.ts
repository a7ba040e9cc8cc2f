import type { Trail } from './trail.ts';

const restoreSize = (buffer: { size: number }, size: number): void => void (buffer.size = size);

/** A list that a step fills and empties. It is reset by its counter, so it allocates nothing once it has grown. */
export class Buffer<Item> {
  size = 0;
  #items: Item[] = [];
  readonly #trail: Trail;

  constructor(trail: Trail) {
    this.#trail = trail;
  }

  at(index: number): Item {
    return this.#items[index]!;
  }

  add(item: Item): void {
    if (this.#trail.on) this.#trail.push(restoreSize, this, this.size);
    this.#items[this.size++] = item;
  }

  since(start: number): Item[] {
    return this.#items.slice(start, this.size);
  }

  clear(): void {
    if (this.#trail.on && this.size > 0) this.#trail.push(Buffer.#refill, this, this.since(0));
    this.size = 0;
  }

  take(): Item[] {
    const taken = this.since(0);
    this.clear();
    return taken;
  }

  static #refill<Item>(this: void, buffer: Buffer<Item>, items: Item[]): void {
    for (buffer.size = 0; buffer.size < items.length; buffer.size++) buffer.#items[buffer.size] = items[buffer.size]!;
  }
}
