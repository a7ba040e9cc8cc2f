// A clause's terms, compiled so that a head unifies without being copied first.
//
// A clause's variables live in numbered slots. Shapes must be run in the order they were compiled in, because the first
// occurrence of a variable fills its slot and the later ones read it.
import { evaluate, operationOf } from '../arithmetic.ts';
import { meter } from '../meter.ts';
import type { Numeric, Operation } from '../numbers.ts';
import { Compound, deref, Var, variablesOf, type Term } from '../term.ts';
import { isGround, substitute, unify, type Trail } from '../unify.ts';

export type Slots = Term[];

const CONSTANT = 0;
const FIRST = 1;
const AGAIN = 2;
const STRUCTURE = 3;
/** Below MAX_DEPTH a term is copied whole, so that the functions here recurse only so far. */
const DEEP = 4;
const MAX_DEPTH = 64;

/** One class for all kinds, so that V8 sees one layout. */
export class Shape {
  readonly kind: number;
  readonly term: Term;
  slot = 0;
  /** In inferences. One compound to an argument is free; more are charged, so that the budget bounds memory too. */
  cost = 0;
  functor = '';
  parts: readonly Shape[] = [];
  operation: Operation | undefined = undefined;
  slotsOf: ReadonlyMap<Var, number> | undefined = undefined;

  constructor(kind: number, term: Term) {
    this.kind = kind;
    this.term = term;
  }
}

export const constant = (term: Term): Shape => new Shape(CONSTANT, term);

/** Gives out the slots of one clause. */
export class Layout {
  /** Slot 0 holds the number of choice points that the clause's cut leaves. */
  size = 1;
  readonly #slots = new Map<Var, number>();

  has(variable: Var): boolean {
    return this.#slots.has(variable);
  }

  shapeOf(term: Term, depth = 0): Shape {
    if (term instanceof Var) {
      const shape = new Shape(this.#slots.has(term) ? AGAIN : FIRST, term);
      if (shape.kind === FIRST) this.#slots.set(term, this.size++);
      shape.slot = this.#slots.get(term)!;
      return shape;
    }
    if (!(term instanceof Compound) || isGround(term)) return constant(term);
    const shape = new Shape(depth < MAX_DEPTH ? STRUCTURE : DEEP, term);
    if (shape.kind === DEEP) {
      shape.parts = this.newVariablesOf(term);
      shape.slotsOf = this.#slots;
    } else {
      shape.cost = depth > 0 ? 1 : 0;
      shape.functor = term.functor;
      shape.parts = term.args.map((arg) => this.shapeOf(arg, depth + 1));
      shape.operation = operationOf(term.functor, term.args.length);
    }
    return shape;
  }

  /** Shapes that, once built, have filled the slots of all the term's variables. */
  newVariablesOf(term: Term): Shape[] {
    return variablesOf([term]).flatMap((variable) => (this.#slots.has(variable) ? [] : [this.shapeOf(variable)]));
  }
}

export function build(shape: Shape, slots: Slots): Term {
  switch (shape.kind) {
    case AGAIN:
      return slots[shape.slot]!;
    case CONSTANT:
      return shape.term;
    case FIRST:
      return (slots[shape.slot] = new Var());
    case STRUCTURE:
      meter.owed += shape.cost;
      return new Compound(shape.functor, buildAll(shape.parts, slots));
    default:
      return buildDeep(shape, slots);
  }
}

function buildDeep({ parts, term, slotsOf }: Shape, slots: Slots): Term {
  buildAll(parts, slots);
  return substitute(term, (variable) => slots[slotsOf!.get(variable)!]!);
}

/** Each is dereferenced. */
export function buildAll(shapes: readonly Shape[], slots: Slots): Term[] {
  if (shapes.length === 2) return [deref(build(shapes[0]!, slots)), deref(build(shapes[1]!, slots))];
  meter.owed += shapes.length >>> 4;
  // oxlint-disable-next-line unicorn/no-new-array -- Growing an array would leave it spare room.
  const terms = new Array<Term>(shapes.length);
  for (let i = 0; i < shapes.length; i++) terms[i] = deref(build(shapes[i]!, slots));
  return terms;
}

export function match(shape: Shape, value: Term, slots: Slots, trail: Trail): boolean {
  if (shape.kind === FIRST) {
    slots[shape.slot] = value;
    return true;
  }
  if (shape.kind !== STRUCTURE) return unify(build(shape, slots), value, trail);
  const term = deref(value);
  if (term instanceof Var) {
    trail.bind(term, build(shape, slots));
    return true;
  }
  return (
    term instanceof Compound &&
    term.functor === shape.functor &&
    term.args.length === shape.parts.length &&
    matchAll(shape.parts, term.args, slots, trail)
  );
}

export function matchAll(shapes: readonly Shape[], terms: readonly Term[], slots: Slots, trail: Trail): boolean {
  for (let i = 0; i < shapes.length; i++) if (!match(shapes[i]!, terms[i]!, slots, trail)) return false;
  return true;
}

/** `evaluate(build(shape, slots))`, without building. */
export function compute(shape: Shape, slots: Slots): Numeric | undefined {
  const { operation, parts } = shape;
  if (operation === undefined) return evaluate(deref(build(shape, slots)));
  const a = compute(parts[0]!, slots);
  const b = a === undefined || parts.length === 1 ? a : compute(parts[1]!, slots);
  return b === undefined ? undefined : operation(a!, b);
}
