// All that can be done to a reasoner from outside. The same moves always give the same records.
import type { Term } from '../logic/term.ts';
import type { Input, Reasoner } from './reasoner.ts';

export interface ClockMove {
  /** Up to where an input of this time would come; or firing only what is before the time; or all that is due at it. */
  readonly kind: 'reach' | 'before' | 'through';
  readonly time: number;
}

export type Move =
  | ClockMove
  | { readonly kind: 'input'; readonly time: number; readonly input: Input }
  /** `retracted(...)` */
  | { readonly kind: 'raise'; readonly time: number; readonly args: Term[] };

export function play(reasoner: Reasoner, move: Move): void {
  switch (move.kind) {
    case 'input':
      return reasoner.push(move.input);
    case 'reach':
      return reasoner.reach(move.time);
    case 'before':
      return reasoner.advanceTo(move.time);
    case 'through':
      return reasoner.advanceThrough(move.time);
    case 'raise':
      reasoner.reach(move.time);
      return reasoner.raise('retracted/1', move.args);
  }
}
