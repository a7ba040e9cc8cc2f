// What the decision procedure reasons about.
import { entryOf } from '../../kb/memo.ts';
import type { Comparison, FieldType, Key } from '../../kb/program.ts';
import type { Place } from '../../logic/source.ts';
import { type Term, Var } from '../../logic/term.ts';
import { substitute } from '../../logic/unify.ts';

/** Literals of one moment are read in the same state. */
export type Moment = object;

type Claim =
  | { kind: 'same' | 'different' }
  /** Both sides have values, which compare so. */
  | { kind: 'compare'; operator: Comparison }
  /** The comparison fails without a fault: it is false, or it meets null. */
  | { kind: 'unless'; operator: Comparison }
  /** The term is of the type, or null. */
  | { kind: 'typed'; type: FieldType }
  /** There was such an event, or such a fact or fluent held. */
  | { kind: 'atom'; key: Key; moment?: Moment }
  /** Nothing that `key` has at that moment matches, whatever stands at the positions that are `open`. */
  | { kind: 'absent'; key: Key; moment: Moment; open: readonly number[] }
  /** The first term is a function of the others, at that moment. */
  | { kind: 'function'; name: string; moment: Moment }
  | { kind: 'false'; because?: { place: Place; message: string } };

export type Literal = Readonly<Claim & { terms: readonly Term[]; place: Place }>;

/** A conjunction. */
export type Case = readonly Literal[];

export const equations = (left: readonly Term[], right: readonly Term[], place: Place): Literal[] =>
  left.map((term, index) => ({ kind: 'same', terms: [term, right[index]!], place }));

/** Gives each variable a new one, the same on every call. */
export function renaming(): (term: Term) => Term {
  const names = new Map<Var, Var>();
  return (term) => substitute(term, (variable) => entryOf(names, variable, () => new Var(variable.name)));
}

export const mapTerms = (literals: Case, change: (term: Term) => Term): Case =>
  literals.map((literal) => ({ ...literal, terms: literal.terms.map(change) }));
