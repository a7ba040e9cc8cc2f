// The standard order: Var < Number < Atom < Compound. Atoms go by code point, and [] sorts just before the atom '[]'.
// Nothing here recurses, so a term may be of any depth.

import { Compound, deref, Var, type Term } from './term.ts';

const VARIABLE = 0;
const NUMBER = 1;
const ATOM = 2;
const COMPOUND = 3;

function rankOf(term: Term): number {
  if (typeof term === 'string') return ATOM;
  if (typeof term !== 'object') return NUMBER;
  if (term instanceof Var) return VARIABLE;
  return term.args.length === 0 ? ATOM : COMPOUND;
}

/** Puts surrogates after all other code units, where their code points are. */
const codeRank = (unit: number): number => (unit >= 0xd800 && unit < 0xe000 ? unit + 0x10000 : unit);

function compareTexts(a: string, b: string): number {
  if (a === b) return 0;
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) {
    const x = a.charCodeAt(i);
    const y = b.charCodeAt(i);
    if (x !== y) return codeRank(x) < codeRank(y) ? -1 : 1;
  }
  return a.length < b.length ? -1 : 1;
}

/** Compares two dereferenced terms, leaving their arguments aside. */
function compareTops(a: Term, b: Term): number {
  if (typeof a === 'string' && typeof b === 'string') return compareTexts(a, b);
  const rank = rankOf(a);
  const byRank = rank - rankOf(b);
  if (byRank !== 0) return Math.sign(byRank);
  if (rank === NUMBER) return a < b ? -1 : a > b ? 1 : 0;
  if (rank === VARIABLE) return Math.sign((a as Var).id - (b as Var).id);
  if (typeof a === 'string') return compareTexts(a, (b as Compound).functor) || 1;
  if (typeof b === 'string') return compareTexts((a as Compound).functor, b) || -1;
  const x = a as Compound;
  const y = b as Compound;
  return Math.sign(x.args.length - y.args.length) || compareTexts(x.functor, y.functor);
}

/** -1, 0 or 1. */
export function compareTerms(a: Term, b: Term): number {
  let pending: Term[] | undefined;
  for (;;) {
    a = deref(a);
    b = deref(b);
    if (a !== b) {
      const order = compareTops(a, b);
      if (order !== 0) return order;
      if (a instanceof Compound) {
        pending ??= [];
        for (let i = a.args.length - 1; i >= 0; i--) pending.push((b as Compound).args[i]!, a.args[i]!);
      }
    }
    if (pending === undefined || pending.length === 0) return 0;
    a = pending.pop()!;
    b = pending.pop()!;
  }
}

/** From left to right; a tuple comes before those that extend it. */
export function compareTuples(as: readonly Term[], bs: readonly Term[]): number {
  const shared = Math.min(as.length, bs.length);
  for (let i = 0; i < shared; i++) {
    const order = compareTerms(as[i]!, bs[i]!);
    if (order !== 0) return order;
  }
  return Math.sign(as.length - bs.length);
}

export const sameTerm = (a: Term, b: Term): boolean =>
  a === b || ((typeof a !== 'string' || typeof b !== 'string') && compareTerms(a, b) === 0);

/** Equal exactly for the same terms. Each part shows where it ends, so keys can be joined into the key of a tuple. */
export function termKey(term: Term): string {
  let key = '';
  let pending: Term[] | undefined;
  for (let next: Term | undefined = term; next !== undefined; next = pending?.pop()) {
    const part = deref(next);
    if (typeof part === 'string') key += `${part.length}'${part}`;
    else if (typeof part === 'bigint') key += `${part};`;
    else if (typeof part === 'number') key += `${Math.abs(part) > Number.MAX_SAFE_INTEGER ? BigInt(part) : part};`;
    else if (part instanceof Var) key += `_${part.id};`;
    else {
      key += `${part.args.length}(${part.functor.length}'${part.functor}`;
      pending ??= [];
      for (let i = part.args.length - 1; i >= 0; i--) pending.push(part.args[i]!);
    }
  }
  return key;
}
