import type { Solve } from '../builtins/definition.ts';
import type { Numeric } from '../numbers.ts';
import type { Term } from '../term.ts';
import type { Procedure } from './procedure.ts';
import type { Shape } from './shape.ts';

/** What a name and arity stand for. */
export interface Target {
  readonly name: string;
  /** The program's own clauses, which hide all else. */
  readonly procedure: Procedure | undefined;
  /** Whether the host is asked before the built-ins. */
  readonly hosted: boolean;
  readonly solve: Solve | undefined;
  readonly metNull: ((args: readonly Term[]) => boolean) | undefined;
  /** The library's clauses, for the calls that `solve` leaves. */
  readonly library: (() => Procedure | undefined) | undefined;
}

/** The program's clauses, or the library's. */
export interface Scope {
  readonly isLibrary: boolean;
  targetOf(name: string, arity: number): Target;
}

export type Operator =
  /** Calls `target` with `shapes`. */
  | 'call'
  /** Calls the term that `shapes[0]` builds, as call/1 does. */
  | 'meta'
  /** Goes back to the caller. */
  | 'proceed'
  /** Builds `shapes[0]`, and matches `shapes[1]` to it. */
  | 'unify'
  /** Computes `shapes[0]`, and matches `shapes[1]` to it. */
  | 'is'
  /** Goes on if `test` holds of the two `shapes`; else goes to `otherwise`, if set. */
  | 'compare'
  /** Builds `shapes`, to fill their slots. */
  | 'fill'
  /** Notes the number of choice points in `slot`, and adds one for `otherwise`. */
  | 'try'
  /** Leaves as many choice points as `slot` noted, plus `spared`. */
  | 'cut'
  /** Disables only the choice point that `slot` noted. */
  | 'soft-cut'
  /** From here to its `uncatch`, a ball that fits `shapes[0]` leads to `otherwise`. */
  | 'catch'
  | 'uncatch'
  | 'fail'
  /** The query has a solution. */
  | 'solved';

/** A body is a graph of these. One class for all operators, so that V8 sees one layout. */
export class Instruction {
  operator: Operator;
  next: Instruction = this;
  otherwise: Instruction | undefined = undefined;
  shapes: readonly Shape[] = [];
  slot = 0;
  spared = 0;
  target: Target | undefined = undefined;
  test: ((a: Numeric, b: Numeric) => boolean) | undefined = undefined;

  constructor(operator: Operator = 'fill') {
    this.operator = operator;
  }
}

export const PROCEED = new Instruction('proceed');
export const FAIL = new Instruction('fail');
export const SOLVED = new Instruction('solved');
