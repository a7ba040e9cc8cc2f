// Steps that a step spawns at the same time: decoupled reactions and raised events. They share their origin's limits.
import { type Term, termOf } from '../logic/term.ts';
import type { Plan } from '../engine/plan.ts';
import { Buffer } from '../engine/runtime/buffer.ts';
import { Occurrence } from '../engine/runtime/derivations.ts';
import { LIMITS } from '../engine/runtime/limits.ts';
import { reason, type Reasons } from '../engine/runtime/reason.ts';
import type { Lineage, State } from '../engine/runtime/state.ts';

export type RaisedType = 'violated/1' | 'rolled_back/2' | 'retracted/1';

export interface Spawned {
  readonly kind: 'decoupled' | 'raised';
  readonly occurrence: Occurrence;
  readonly lineage: Lineage;
}

export class Offspring {
  readonly waiting: Buffer<Spawned>;
  readonly #state: State;
  readonly #plan: Plan;

  constructor(state: State, plan: Plan) {
    this.#state = state;
    this.#plan = plan;
    this.waiting = new Buffer(state.trail);
  }

  decouple(match: Occurrence): void {
    this.waiting.add({ kind: 'decoupled', occurrence: match, lineage: this.#state.offspring() });
  }

  /** Does nothing if no rule listens. */
  raise(type: RaisedType, args: Term[], cause: Reasons): void {
    const kind = this.#plan.kind(type) as Occurrence['kind'] | undefined;
    if (kind === undefined) return;
    const { time } = this.#state;
    const why = this.#plan.features.traced
      ? reason('raised', termOf(kind.name, args), time, time, undefined, cause)
      : undefined;
    this.waiting.add({
      kind: 'raised',
      occurrence: new Occurrence(kind, args, 0, 0, 0, 0, why),
      lineage: this.#state.offspring(),
    });
  }

  /** Says whether a spawned step may run, and makes it the present one if so. A family is cut off with one record. */
  admit(lineage: Lineage, name: string): boolean {
    const { family, generation } = lineage;
    if (family.steps === Infinity) return false;
    if (generation > 1) family.steps++;
    if (generation <= LIMITS.depth && family.steps <= LIMITS.spawnedSteps) {
      this.#state.lineage = lineage;
      return true;
    }
    family.steps = Infinity;
    this.cutOff(name);
    return false;
  }

  cutOff(name: string): void {
    const limits = `${LIMITS.depth.toLocaleString('en')} generations or ${LIMITS.spawnedSteps.toLocaleString('en')} steps`;
    const detail = `${name} kept spawning more work at the same time, past the limit of ${limits}`;
    this.#state.report({ kind: 'error', reason: 'nontermination', detail, time: this.#state.time });
  }
}
