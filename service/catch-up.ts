// After an outage, what was queued meanwhile must come in before the clock moves past it.
//
// The wall clock waits while any source lags. From the start until none does, all input is also merged by time: a
// batch goes only when every lagging source has one waiting, and it is the earliest. A source that has given nothing
// for the length of `patience` is no longer waited for.

interface Waiter {
  readonly source: string;
  readonly time: number;
  readonly go: (upTo: number) => void;
}

export class CatchUp {
  readonly #patience: number;
  readonly #onGiveUp: (source: string) => void;
  readonly #lagging = new Map<string, NodeJS.Timeout>();
  readonly #waiters: Waiter[] = [];
  #isMerging: boolean;

  constructor(sources: readonly string[], patience: number, onGiveUp: (source: string) => void) {
    this.#patience = patience;
    this.#onGiveUp = onGiveUp;
    this.#isMerging = sources.length > 0;
    for (const source of sources) this.fellBehind(source);
  }

  get lagging(): string[] {
    return [...this.#lagging.keys()];
  }

  fellBehind(source: string): void {
    if (this.#lagging.has(source)) return;
    const giveUp = (): void => {
      if (this.#isWaiting(source)) return void timer.refresh();
      this.#onGiveUp(source);
      this.caughtUp(source);
    };
    const timer = setTimeout(giveUp, this.#patience).unref();
    this.#lagging.set(source, timer);
  }

  caughtUp(source: string): void {
    clearTimeout(this.#lagging.get(source));
    this.#lagging.delete(source);
    this.#release();
  }

  /** Waits until input of this time may go, and gives the time up to which more may follow it. */
  turn(source: string, timeOf: () => number): Promise<number> {
    this.#lagging.get(source)?.refresh();
    if (!this.#isMerging) return Promise.resolve(Infinity);
    return new Promise((go) => {
      const time = timeOf();
      this.#waiters.splice(this.#waiters.findLastIndex((other) => other.time <= time) + 1, 0, { source, time, go });
      this.#release();
    });
  }

  #isWaiting(source: string): boolean {
    return this.#waiters.some((waiter) => waiter.source === source);
  }

  #release(): void {
    if (this.#lagging.size === 0) this.#isMerging = false;
    while (this.#waiters.length > 0 && (!this.#isMerging || this.lagging.every((source) => this.#isWaiting(source)))) {
      const { source, go } = this.#waiters.shift()!;
      this.#lagging.get(source)?.refresh();
      go(this.#waiters[0]?.time ?? Infinity);
    }
  }
}
