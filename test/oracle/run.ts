// What one run of the oracle shares: the program, a tally of what occurred, and the points that the contract leaves open.
import type { Program } from '../../kb/program.ts';
import { Dependencies } from './dependencies.ts';

/** The contract gives this program and input no single result, or the oracle is too slow to find it. */
export class Undetermined extends Error {}

const FUEL = 400_000;

export class Run {
  readonly program: Program;
  readonly dependencies: Dependencies;
  /** The constructs that really did something. */
  readonly occurred = new Set<string>();
  /** The open points that this run came to. */
  readonly doubts = new Set<string>();
  readonly #otherwise: string | undefined;
  #fuel = FUEL;

  /** `otherwise` names one open point to read the other way. */
  constructor(program: Program, otherwise?: string) {
    this.program = program;
    this.dependencies = new Dependencies(program);
    this.#otherwise = otherwise;
  }

  /** One of two readings of an open point. If the results of the two differ, there is no verdict. */
  either<T>(doubt: string, usual: readonly T[], other: readonly T[]): readonly T[] {
    if (usual.length !== other.length || usual.some((item, i) => item !== other[i])) this.doubts.add(doubt);
    return doubt === this.#otherwise ? other : usual;
  }

  anyOrder<T>(doubt: string, items: readonly T[]): readonly T[] {
    return this.either(doubt, items, items.toReversed());
  }

  note<T>(construct: string, results: T[]): T[] {
    if (results.length > 0) this.occurred.add(construct);
    return results;
  }

  spend(fuel: number): void {
    this.#fuel -= fuel;
    if (this.#fuel < 0) throw new Undetermined('too large for the oracle');
  }
}
