import type { Term } from '../../logic/term.ts';
import type { Reason } from './reason.ts';
import type { State } from './state.ts';

/** What hand-written code may know of a generated row of a fluent or a constraint. */
export interface Tuple {
  readonly relation: TupleKind;
  /** Whether it holds now. */
  readonly holds: boolean;
  /** Whether it held when its edges were last published. */
  readonly shown: boolean;
  readonly why?: Reason;
}

export interface TupleKind {
  readonly key: string;
  valuesOf(tuple: Tuple): Term[];
  /** Makes `shown` equal `holds`, with the record and the edge that this calls for. */
  publish(state: State, tuple: Tuple): void;
}
