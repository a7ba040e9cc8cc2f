import type { State } from '../engine/runtime/state.ts';

/** Runs steps to their solution after the first `skip`, and leaves the state there; or says false, with nothing changed. */
type Attempt<Item> = (item: Item, skip: number) => boolean;

/**
 * Goes through the combinations of the solutions of steps that run once for each item, the last item's changing fastest.
 * To move on, steps are run again, so that any number of items takes no stack.
 */
export class Odometer<Item> {
  readonly #state: State;
  readonly #items: readonly Item[];
  readonly #attempt: Attempt<Item>;
  readonly #marks: number[] = [];
  readonly #skips: number[] = [];
  #hasTurned = false;

  constructor(state: State, items: readonly Item[], attempt: Attempt<Item>) {
    this.#state = state;
    this.#items = items;
    this.#attempt = attempt;
  }

  /** Brings the state to the next combination, if there is one. */
  turn(): boolean {
    const { trail } = this.#state;
    let backtracking = this.#hasTurned;
    this.#hasTurned = true;
    while (backtracking ? this.#marks.length > 0 : this.#marks.length < this.#items.length) {
      const [mark, skip] = backtracking ? [this.#marks.pop()!, this.#skips.pop()! + 1] : [trail.size, 0];
      trail.undo(mark);
      this.#state.spend(1 + skip);
      backtracking = !this.#attempt(this.#items[this.#marks.length]!, skip);
      if (backtracking) continue;
      this.#marks.push(mark);
      this.#skips.push(skip);
    }
    return !backtracking;
  }
}
