// For which modes a predicate can be called: a greatest fixpoint, found on demand with a work list.
//
// A mode is assumed to work until one of its clauses shows otherwise; then whatever relied on it is tried again.
// Between two calls of `allows` from outside, every entry is final.
import type { Predicate } from './program.ts';

interface Entry {
  readonly predicate: Predicate;
  readonly mode: string;
  readonly reliedOnBy: Set<Entry>;
  works: boolean;
}

export class CallModes {
  readonly #entries = new Map<string, Entry>();
  readonly #pending = new Set<Entry>();
  readonly #clausesWork: (predicate: Predicate, mode: string) => boolean;
  #current: Entry | undefined;

  /** `clausesWork` judges one predicate's clauses, and asks `allows` about the calls in them. */
  constructor(clausesWork: (predicate: Predicate, mode: string) => boolean) {
    this.#clausesWork = clausesWork;
  }

  allows(predicate: Predicate, mode: string): boolean {
    const name = `${predicate.key} ${mode}`;
    let entry = this.#entries.get(name);
    if (entry === undefined) {
      entry = { predicate, mode, reliedOnBy: new Set(), works: true };
      this.#entries.set(name, entry);
      this.#pending.add(entry);
    }
    if (this.#current) entry.reliedOnBy.add(this.#current);
    else this.#settle();
    return entry.works;
  }

  #settle(): void {
    for (const entry of this.#pending) {
      this.#pending.delete(entry);
      this.#current = entry;
      if (!entry.works || this.#clausesWork(entry.predicate, entry.mode)) continue;
      entry.works = false;
      for (const dependant of entry.reliedOnBy) this.#pending.add(dependant);
    }
    this.#current = undefined;
  }
}
