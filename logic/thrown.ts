// Faults that also carry the term that catch/3 sees, which for errors is ISO's.
import { Fault } from './fault.ts';
import { Compound, deref, termOf, Var, type Term } from './term.ts';
import { writeTerm } from './write.ts';

export class Thrown extends Fault {
  readonly ball: Term;

  constructor(message: string, ball: Term) {
    super(message);
    this.ball = ball;
  }
}

const errorTerm = (formal: Term, message: string): Term => new Compound('error', [formal, message]);

export const isoFault = (message: string, kind: string, ...details: Term[]): Thrown =>
  new Thrown(message, errorTerm(termOf(kind, details), message));

export const ballOf = (fault: Fault): Term =>
  fault instanceof Thrown ? fault.ball : errorTerm('system_error', fault.message);

/** An argument is not bound far enough. */
export class Unbound extends Thrown {
  constructor(expected: string) {
    const message = `expected ${expected}, but found an unbound variable`;
    super(message, errorTerm('instantiation_error', message));
  }
}

const TYPES = {
  atom: 'an atom',
  atomic: 'an atom or a number',
  callable: 'a goal',
  character: 'one character',
  compound: 'a compound term',
  evaluable: 'a number',
  integer: 'an integer',
  list: 'a list',
  not_less_than_zero: 'an integer that is not negative',
  pair: 'a Key-Value pair',
};

export function typeFault(type: keyof typeof TYPES, culprit: Term): Thrown {
  if (deref(culprit) instanceof Var) return new Unbound(TYPES[type]);
  return isoFault(`expected ${TYPES[type]}, but found ${quote(culprit)}`, 'type_error', type, abridged(culprit));
}

/** A term as a message shows it: cut short, so it may be huge or cyclic. */
export function quote(term: Term): string {
  const text = writeTerm(abridged(term));
  return text.length > 200 ? `${text.slice(0, 200)}...` : text;
}

function abridged(whole: Term): Term {
  let room = 40;
  const shorten = (part: Term): Term => {
    const term = deref(part);
    if (!(term instanceof Compound) || term.args.length === 0) return term;
    return room-- > 0 ? new Compound(term.functor, term.args.slice(0, 40).map(shorten)) : '...';
  };
  return shorten(whole);
}
