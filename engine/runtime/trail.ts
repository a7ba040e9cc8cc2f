// The one undo log. Whatever changes state while it is on pushes how to take the change back. Entries are undone
// newest first, so each finds the state exactly as it left it.

type Undo<A, B> = (target: A, old: B) => void;

export class Trail {
  on = false;
  /** Grows with each entry; a value of it is a mark to undo to. */
  size = 0;
  /** How often anything has been undone, for caches to notice. */
  undos = 0;
  /** How much of the front has been forgotten. */
  #base = 0;
  #entries: unknown[] = [];

  push<A, B>(undo: Undo<A, B>, target: A, old: B): void {
    const entries = this.#entries;
    const at = this.size - this.#base;
    entries[at] = undo;
    entries[at + 1] = target;
    entries[at + 2] = old;
    this.size += 3;
  }

  /** For changes off the hot path, where a closure costs nothing that matters. */
  onUndo(undo: () => void): void {
    if (this.on) this.push(undo, undefined, undefined);
  }

  undo(mark: number): void {
    if (this.size !== mark) this.#undoTo(mark);
  }

  #undoTo(mark: number): void {
    const entries = this.#entries;
    const { on } = this;
    this.on = false;
    for (let at = this.size - this.#base - 3, end = mark - this.#base; at >= end; at -= 3) {
      (entries[at] as Undo<unknown, unknown>)(entries[at + 1], entries[at + 2]);
    }
    this.size = mark;
    this.undos++;
    this.on = on;
  }

  /** Makes all changes final. */
  clear(): void {
    this.size = this.#base = 0;
  }

  /** Makes the changes before a mark final. Later marks stay valid. */
  forget(mark: number): void {
    const unneeded = mark - this.#base;
    if (unneeded <= this.size - mark) return;
    this.#entries = this.#entries.slice(unneeded, this.size - this.#base);
    this.#base = mark;
  }
}
