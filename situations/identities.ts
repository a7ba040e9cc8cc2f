// The ids of recent inputs: for ignoring repeats, and for finding what `$caused_by` names.
import type { Program } from '../kb/program.ts';
import { partsOf, childrenOf, type Part } from '../kb/walk.ts';
import { compareTuples } from '../logic/order.ts';
import type { Input } from './reasoner.ts';

/** How far back a `causes` of the program can look. */
export function causalReach(program: Program): number {
  const reach = (node: Part, bound: number): number => {
    const own = node.kind === 'within' && typeof node.duration === 'number' ? Math.min(bound, node.duration) : bound;
    const isCausal = node.kind === 'relation' && node.relation === 'causes';
    return childrenOf(node).reduce((most, child) => Math.max(most, reach(child, own)), isCausal ? own : 0);
  };
  return partsOf(program).reduce((most, part) => Math.max(most, reach(part, Infinity)), 0);
}

export interface Known {
  /** As it was given. Undefined for a row that is no event. */
  readonly input: Input | undefined;
  /** As it is in the history. Undefined once it has been withdrawn. */
  standing: Input | undefined;
}

export const isSameInput = (a: Input, b: Input): boolean =>
  a.type === b.type && a.time === b.time && a.start === b.start && compareTuples(a.args, b.args) === 0;

export class Identities {
  #recent = new Map<string, Known>();
  #older = new Map<string, Known>();
  #turnsAt = -Infinity;
  readonly #keep: number;

  /** An id is remembered for at least `keep`, and at most twice that. */
  constructor(keep: number) {
    this.#keep = keep;
  }

  get(id: string): Known | undefined {
    return this.#recent.get(id) ?? this.#older.get(id);
  }

  entries(): [string, Known][] {
    return [...this.#older, ...this.#recent];
  }

  delete(id: string): void {
    this.#recent.delete(id);
    this.#older.delete(id);
  }

  set(id: string, known: Known, now: number): void {
    if (now > this.#turnsAt) {
      [this.#older, this.#recent] = [this.#recent, new Map()];
      this.#turnsAt = now + this.#keep;
    }
    this.#recent.set(id, known);
  }
}
