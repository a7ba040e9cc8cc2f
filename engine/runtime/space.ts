// State that has the same key shares one cell, so an event costs one lookup however many tables it touches.
// Empty cells and expired rows are swept between steps, once enough has been added to pay for the sweep.
import type { Term } from '../../logic/term.ts';
import { KeyMap } from './key-map.ts';
import type { State } from './state.ts';

/** Holds the head of one list of rows for each index of the space. Its shape is generated. */
export type Cell = object;

/** Removes a cell's expired rows, and gives a measure of what is left: zero if nothing is. */
type Prune = (state: State, cell: Cell) => number;

const LEAST_CREDIT = 2048;

export class Space {
  cells = new KeyMap<Cell>();
  /** The cell of the indexes that have no key. */
  readonly root: Cell;
  #credit = LEAST_CREDIT;
  readonly #prune: Prune;

  constructor(root: Cell, prune: Prune) {
    this.root = root;
    this.#prune = prune;
  }

  add(state: State, key: Term, cell: Cell): Cell {
    this.cells.set(key, cell);
    this.charge(state);
    return cell;
  }

  /** Counts one more thing that may become garbage. */
  charge(state: State): void {
    if (--this.#credit === 0) state.sweepSoon(this);
  }

  sweep(state: State): void {
    const all = this.cells;
    let [work, empty] = [this.#prune(state, this.root), 0];
    all.forEach((cell) => {
      const left = this.#prune(state, cell);
      work += left;
      if (left === 0) empty++;
    });
    if (empty * 2 > all.size) {
      this.cells = all.filter((cell) => this.#prune(state, cell) > 0);
      state.trail.onUndo(() => (this.cells = all));
    }
    this.#credit = LEAST_CREDIT + 2 * (work + this.cells.size);
  }
}
