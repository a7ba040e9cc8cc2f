// State that has the same key shares one cell, so an event costs one lookup however many tables it touches.
// Empty cells and expired rows are swept between steps, once enough has been added to pay for the sweep.
import { type Cell, Cells } from './cells.ts';
import type { State } from './state.ts';

/** Removes a cell's expired rows, and gives a measure of what is left: zero if nothing is. */
type Prune = (state: State, cell: Cell) => number;

const LEAST_CREDIT = 2048;

export class Space {
  cells = new Cells();
  /** The cell of the indexes that have no key. */
  readonly root: Cell;
  #credit = LEAST_CREDIT;
  readonly #prune: Prune;

  constructor(root: Cell, prune: Prune) {
    this.root = root;
    this.#prune = prune;
  }

  add(state: State, cell: Cell): Cell {
    this.cells.add(cell);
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
    const live = all.size - empty;
    this.#credit = LEAST_CREDIT + work + live;
    if (empty > live) {
      this.cells = all.filter((cell) => this.#prune(state, cell) > 0, 3 * live);
      state.trail.onUndo(() => (this.cells = all));
    }
  }
}
