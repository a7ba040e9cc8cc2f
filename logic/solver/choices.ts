import { LimitExceeded } from '../fault.ts';
import { Var, type Term } from '../term.ts';
import { Trail } from '../unify.ts';
import type { Instruction } from './instruction.ts';
import type { Clause } from './procedure.ts';
import type { Slots } from './shape.ts';

/** Of calls that wait, and of choice points. It keeps a runaway recursion within memory, whatever the budget. */
export const MAX_DEPTH = 3_000_000;

/** Where to go on when a call succeeds. Frames are never changed, so choice points share them. */
export class Frame {
  readonly next: Instruction;
  readonly slots: Slots;
  readonly caller: Frame | undefined;
  readonly depth: number;

  constructor(next: Instruction, slots: Slots, caller: Frame | undefined) {
    this.next = next;
    this.slots = slots;
    this.caller = caller;
    this.depth = caller === undefined ? 0 : caller.depth + 1;
    if (this.depth > MAX_DEPTH) throw new LimitExceeded(`calls are nested more than ${MAX_DEPTH} deep`);
  }
}

const NOTHING: readonly never[] = [];

/** An alternative: more `clauses` for `args`, more `tuples` for them, or else just going on at `next`. */
export class Choice {
  next: Instruction;
  readonly slots: Slots;
  readonly frame: Frame;
  trailMark = 0;
  hostMark: number;
  /** Variables made after the choice point need no undoing. */
  readonly horizon: number = new Var().id;
  args: readonly Term[] = NOTHING;
  clauses: readonly Clause[] = NOTHING;
  index = 0;
  tuples: Iterator<readonly Term[]> | undefined = undefined;
  /** Set for catch/3. `exited` is bound while the goal is not running, which backtracking into it undoes. */
  handler: { readonly ball: Term; readonly exited: Var; readonly recovery: Instruction } | undefined = undefined;

  constructor(next: Instruction, slots: Slots, frame: Frame, hostMark: number) {
    this.next = next;
    this.slots = slots;
    this.frame = frame;
    this.hostMark = hostMark;
  }
}

/** The stack of choice points, with the trail whose horizon follows it. */
export class Choices {
  readonly trail: Trail = new Trail();
  readonly stack: Choice[] = [];

  push(choice: Choice): Choice {
    if (this.stack.push(choice) > MAX_DEPTH) throw new LimitExceeded(`more than ${MAX_DEPTH} alternatives are open`);
    choice.trailMark = this.trail.mark();
    this.trail.horizon = choice.horizon;
    return choice;
  }

  /** Drops all but the oldest `count`. */
  keep(count: number): void {
    while (this.stack.length > count) this.stack.pop();
    this.trail.horizon = count === 0 ? 0 : this.stack[count - 1]!.horizon;
  }
}
