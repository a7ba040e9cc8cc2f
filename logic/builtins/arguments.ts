// Checked conversions between built-ins' arguments and JavaScript's values. They charge for their work.
import { chargeItems, chargeReading } from '../meter.ts';
import { isInteger, type Numeric } from '../numbers.ts';
import { Compound, CONS, deref, isCompound, isNil, isNumber, listOf, Var, type Term } from '../term.ts';
import { typeFault } from '../thrown.ts';
import { MAX_CELLS, resolve, tooLarge } from '../unify.ts';
import { writeTerm } from '../write.ts';

/** Visits a list's items until `stopsAt` one, and then gives undefined; else gives what the last cell leads to. */
export function walkList(list: Term, stopsAt: (item: Term) => boolean): Term | undefined {
  let rest: Term | undefined = deref(list);
  let cells = 0;
  while (rest !== undefined && isCompound(rest, CONS, 2)) {
    if ((cells += 2) > MAX_CELLS) throw tooLarge();
    rest = stopsAt(deref(rest.args[0]!)) ? undefined : deref(rest.args[1]!);
  }
  chargeReading(cells);
  return rest;
}

/** Whether the walk of a proper list stopped early. */
export function someItem(list: Term, stopsAt: (item: Term) => boolean): boolean {
  const end = walkList(list, stopsAt);
  if (end !== undefined && !isNil(end)) throw typeFault('list', end instanceof Var ? end : list);
  return end === undefined;
}

export function asItems(list: Term): Term[] {
  const items: Term[] = [];
  someItem(list, (item) => items.push(item) < 0);
  return items;
}

/** Items that are safe to compare and to hash. */
export const asFiniteItems = (list: Term): Term[] => asItems(list).map(resolve);

export function newList(items: readonly Term[], tail?: Term): Term {
  chargeItems(items.length);
  return listOf(items, tail);
}

export function newVariables(count: Numeric): Term[] {
  chargeItems(count);
  return Array.from({ length: Number(count) }, () => new Var());
}

export function asInteger(term: Term): Numeric {
  if (!isInteger(term)) throw typeFault('integer', term);
  return term;
}

export function asCount(term: Term): Numeric {
  const count = asInteger(term);
  if (count < 0) throw typeFault('not_less_than_zero', count);
  return count;
}

export function asText(term: Term): string {
  if (typeof term === 'string') {
    chargeReading(term.length);
    return term;
  }
  if (isNumber(term) || isNil(term)) return writeTerm(term);
  throw typeFault('atomic', term);
}

export function asCompound(term: Term): Compound {
  if (!(term instanceof Compound) || term.args.length === 0) throw typeFault('compound', term);
  return term;
}

export function asPair(term: Term): readonly Term[] {
  if (!isCompound(term, '-', 2)) throw typeFault('pair', term);
  return term.args;
}
