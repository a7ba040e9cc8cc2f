// Lists. What must search, or build a list that is only partly known, is in the library's clauses.
import { chargeItems } from '../meter.ts';
import { compareTerms, termKey } from '../order.ts';
import { CONS, deref, isCompound, isNil, listOf, Var, type Term } from '../term.ts';
import { isoFault, quote, typeFault } from '../thrown.ts';
import { bindingsToUnify, isGround, resolve, unify } from '../unify.ts';
import {
  asCompound,
  asCount,
  asFiniteItems,
  asInteger,
  asItems,
  asPair,
  newList,
  newVariables,
  someItem,
  walkList,
} from './arguments.ts';
import { functional, inLibrary, relational, type Definition, type Definitions, type Solve } from './definition.ts';

function length(list: Term): number {
  let count = 0;
  someItem(list, () => ++count < 0);
  return count;
}

const lengthen: Solve = function* ([list, size]) {
  const known: Term[] = [];
  if (walkList(list!, (item) => known.push(item) < 0) === size) throw typeFault('integer', size!);
  const ofLength = (count: number): Term[] => [newList(known.concat(newVariables(count - known.length))), count];
  if (size instanceof Var) for (let count = known.length; ; count++) yield ofLength(count);
  else if (asCount(size!) >= known.length) yield ofLength(Number(size));
};

const nth = (base: number): Definition =>
  functional(
    '++- -+-',
    (index, list) => {
      let toSkip = Number(asInteger(index)) - base;
      let found: Term | undefined;
      const isWanted = (item: Term): boolean => ((found = item), toSkip-- === 0);
      return toSkip >= 0 && someItem(list, isWanted) ? found : undefined;
    },
    inLibrary,
  );

const unifiable = (a: Term, b: Term): boolean => bindingsToUnify(a, b) >= 0;

const memberchk: Definition = {
  modes: ['++', '-+'],
  direct: { mode: '++', run: (wanted, list) => findMember(wanted, list) !== undefined },
  solve: ([wanted, list], trail) => {
    const found = findMember(wanted!, list!);
    return found !== undefined && unify(found[0], found[1], trail);
  },
};

/** The two terms whose unification makes `wanted` a member: at the first item that fits, or else at an open end. */
function findMember(wanted: Term, list: Term): [Term, Term] | undefined {
  let last = wanted;
  const end = walkList(list, (item) => unifiable(wanted, (last = item)));
  if (end === undefined) return [wanted, last];
  if (end instanceof Var) return [end, newList([wanted], new Var())];
  if (!isNil(end)) throw typeFault('list', list);
  return undefined;
}

function sorted(items: Term[], keyOf: (item: Term) => Term, direction: number, distinct: boolean): Term[] {
  const keyed = items.map((item) => ({ key: keyOf(item), item }));
  keyed.sort((a, b) => direction * compareTerms(a.key, b.key));
  const kept = distinct ? keyed.filter(({ key }, i) => i === 0 || compareTerms(keyed[i - 1]!.key, key) !== 0) : keyed;
  return kept.map(({ item }) => item);
}

const whole = (item: Term): Term => item;
const pairKey = (item: Term): Term => asPair(item)[0]!;

function sortOn(key: Term, order: Term, list: Term): Term {
  const position = Number(asCount(key));
  if (order !== '@<' && order !== '@=<' && order !== '@>' && order !== '@>=') {
    throw isoFault(`expected @<, @=<, @> or @>=, but found ${quote(order)}`, 'domain_error', 'order', order);
  }
  const argument = (item: Term): Term => {
    const found = asCompound(item).args[position - 1];
    if (found !== undefined) return found;
    throw isoFault(`${quote(item)} has no argument ${position} to sort on`, 'existence_error', 'argument', position);
  };
  const keyOf = position === 0 ? whole : argument;
  return newList(sorted(asFiniteItems(list), keyOf, order.includes('<') ? 1 : -1, !order.includes('=')));
}

const extreme = (direction: number): Definition =>
  functional('-+', (list) => {
    const items = asFiniteItems(list);
    if (items.length === 0) return undefined;
    return items.reduce((best, item) => (direction * compareTerms(item, best) > 0 ? item : best));
  });

function distinctItems(list: Term): Term[] {
  const seen = new Set<string>();
  return asFiniteItems(list).filter((item) => seen.size < seen.add(termKey(item)).size);
}

/** The items of a list that are, or are not, in another. Ground lists are hashed; others need the library's unification. */
function setOperation(combine: (inside: Term[], outside: Term[], other: Term) => Term): Definition {
  const definition = functional('++-', (list, other) => {
    const keys = new Set(asFiniteItems(other).map(termKey));
    const [inside, outside]: [Term[], Term[]] = [[], []];
    for (const item of asFiniteItems(list)) (keys.has(termKey(item)) ? inside : outside).push(item);
    return combine(inside, outside, other);
  });
  const solve: Solve = (args, trail) =>
    isGround(args[0]!) && isGround(args[1]!) ? definition.solve!(args, trail) : undefined;
  return { ...definition, solve };
}

function flatten(list: Term): Term {
  const leaves: Term[] = [];
  const pending = [resolve(list)];
  while (pending.length > 0) {
    const term = pending.pop()!;
    if (isCompound(term, CONS, 2)) pending.push(term.args[1]!, term.args[0]!);
    else if (!isNil(term)) leaves.push(term);
  }
  return newList(leaves);
}

function concatenate(lists: Term): Term {
  const parts = asItems(lists);
  chargeItems(parts.reduce<number>((total, part) => total + length(part), 0));
  return listOf(parts.flatMap(asItems));
}

const pairsPart = (side: number): Definition =>
  functional('+-', (pairs) => newList(asItems(pairs).map((pair) => deref(asPair(pair)[side]!))), inLibrary);

export const LISTS: Definitions = [
  ['length', functional('+- ?+', length, lengthen)],
  ['member', relational('-+')],
  ['memberchk', memberchk],
  ['append', functional('++- --+', (front, back) => newList(asItems(front), back), inLibrary)],
  ['append', functional('+- -+', concatenate, inLibrary)],
  ['nth0', nth(0)],
  ['nth1', nth(1)],
  ['last', functional('+-', (list) => asItems(list).at(-1), inLibrary)],
  ['reverse', functional('+- -+', (list) => newList(asItems(list).toReversed()), inLibrary)],
  ['msort', functional('+-', (list) => sortOn(0, '@=<', list))],
  ['sort', functional('+-', (list) => sortOn(0, '@<', list))],
  ['sort', functional('+++-', sortOn)],
  ['keysort', functional('+-', (list) => newList(sorted(asFiniteItems(list), pairKey, 1, false)))],
  ['max_member', extreme(1)],
  ['min_member', extreme(-1)],
  ['list_to_set', functional('+-', (list) => newList(distinctItems(list)))],
  ['is_set', functional('+', (list) => distinctItems(list).length === length(list))],
  [
    'delete',
    functional('++- +?-', (list, unwanted) => newList(asItems(list).filter((item) => !unifiable(item, unwanted)))),
  ],
  ['subtract', setOperation((_, outside) => newList(outside))],
  ['intersection', setOperation((inside) => newList(inside))],
  ['union', setOperation((_, outside, other) => newList(outside, other))],
  ['subset', relational('++')],
  ['select', relational('-+- +-+')],
  ['select', relational('-++- +--+')],
  ['selectchk', relational('-+-')],
  ['nextto', relational('--+')],
  ['permutation', relational('+- -+')],
  ['flatten', functional('+-', flatten)],
  ['pairs_keys', pairsPart(0)],
  ['pairs_values', pairsPart(1)],
  ['pairs_keys_values', relational('+-- -++')],
];
