// The cells of a space, by key. Most keys are short texts, and for those a table of our own beats a Map: it is
// smaller, a probe reads only hashes, and growing or sweeping never goes back to the scattered texts.
import type { Term } from '../../logic/term.ts';
import { KeyMap, mixText, SEED } from './key-map.ts';

/** Beside its key, it holds the head of one list of rows for each index of its space. Its shape is generated. */
export interface Cell {
  key: Term;
}

/** Past this, a Map's native hashing is the faster. */
const LONGEST_HASHED = 16;

const MOST_FILLED = 0.7;

/** Never 0, which marks an empty slot. */
const hashOf = (text: string): number => mixText(SEED, text) | (1 << 30);

const isShortText = (key: Term): key is string => typeof key === 'string' && key.length <= LONGEST_HASHED;

const NO_HASHES = new Int32Array(1);

export class Cells {
  #hashes = NO_HASHES;
  #slots: (Cell | null)[] = [null];
  #count = 0;
  #others: KeyMap<Cell> | undefined = undefined;

  get size(): number {
    return this.#count + (this.#others?.size ?? 0);
  }

  get(key: Term): Cell | undefined {
    if (!isShortText(key)) return this.#others?.get(key);
    const hash = hashOf(key);
    const hashes = this.#hashes;
    const mask = hashes.length - 1;
    for (let at = hash & mask, found; (found = hashes[at]) !== 0; at = (at + 1) & mask) {
      if (found !== hash) continue;
      const cell = this.#slots[at]!;
      if (cell.key !== key) continue;
      // Inputs tend to repeat the very same string, which is then equal with no look at its letters.
      cell.key = key;
      return cell;
    }
    return undefined;
  }

  /** Its key must be new. */
  add(cell: Cell): void {
    const { key } = cell;
    if (!isShortText(key)) return (this.#others ??= new KeyMap()).set(key, cell);
    if (this.#count + 1 > MOST_FILLED * this.#hashes.length) this.#refill(this, () => true, 2 * this.#count + 1);
    this.#put(hashOf(key), cell);
  }

  forEach(visit: (cell: Cell) => void): void {
    for (const cell of this.#slots) if (cell !== null) visit(cell);
    this.#others?.forEach(visit);
  }

  values(): Cell[] {
    const cells: Cell[] = [];
    this.forEach((cell) => cells.push(cell));
    return cells;
  }

  /** A new table, with room for this many cells. */
  filter(keep: (cell: Cell) => boolean, room: number): Cells {
    const kept = new Cells();
    kept.#refill(this, keep, this.#count > 0 ? room : 0);
    kept.#others = this.#others?.filter(keep);
    return kept;
  }

  #refill(from: Cells, keep: (cell: Cell) => boolean, room: number): void {
    const [hashes, slots] = [from.#hashes, from.#slots];
    const length = 2 ** Math.ceil(Math.log2(room / MOST_FILLED + 2));
    this.#hashes = new Int32Array(length);
    this.#slots = new Array<Cell | null>(length).fill(null);
    this.#count = 0;
    for (let at = 0; at < hashes.length; at++)
      if (hashes[at] !== 0 && keep(slots[at]!)) this.#put(hashes[at]!, slots[at]!);
  }

  #put(hash: number, cell: Cell): void {
    const hashes = this.#hashes;
    const mask = hashes.length - 1;
    let at = hash & mask;
    while (hashes[at] !== 0) at = (at + 1) & mask;
    hashes[at] = hash;
    this.#slots[at] = cell;
    this.#count++;
  }
}
