// Work is counted, so that verdicts do not depend on the machine. The clock is only the last resort.

/** Ends a piece of work that has used up its budget. */
export class Exhausted extends Error {}

export class Budget {
  #left: number;
  readonly #deadline: number;

  /** The deadline is in epoch milliseconds. */
  constructor(work: number, deadline: number) {
    this.#left = work;
    this.#deadline = deadline;
  }

  /** A budget of its own for one piece of the work, with the same deadline. */
  part(work: number): Budget {
    this.spend(1);
    return new Budget(work, this.#deadline);
  }

  /** For work that is already done. */
  charge(work: number): void {
    this.#left -= work;
  }

  spend(work: number): void {
    if ((this.#left -= work) < 0) throw new Exhausted('it takes more work than is allowed');
    if (Date.now() >= this.#deadline) throw new Exhausted('the time ran out');
  }
}

/** The result, or what `otherwise` makes of the cause if the work was cut short. */
export function within<Result>(work: () => Result, otherwise: (cause: string) => Result): Result {
  try {
    return work();
  } catch (error) {
    if (error instanceof Exhausted) return otherwise(error.message);
    throw error;
  }
}
