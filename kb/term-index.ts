// Finding the argument lists that may unify with a given one, without looking at them all.
import { sameTerm, termKey } from '../logic/order.ts';
import { Compound, Var, type Term } from '../logic/term.ts';
import { entryOf } from './memo.ts';

/** Takes each occurrence of a variable, and each argument that one list lacks, for anything. */
export function mayUnify(left: readonly Term[], right: readonly Term[]): boolean {
  const pending = left.slice(0, right.length).map((term, index): [Term, Term] => [term, right[index]!]);
  for (const [a, b] of pending) {
    if (a instanceof Var || b instanceof Var) continue;
    if (a instanceof Compound && b instanceof Compound) {
      if (a.functor !== b.functor || a.args.length !== b.args.length) return false;
      a.args.forEach((arg, index) => pending.push([arg, b.args[index]!]));
    } else if (!sameTerm(a, b)) return false;
  }
  return true;
}

const OPEN = '';
const NONE: ReadonlySet<never> = new Set();

function labelOf(term: Term): string {
  if (term instanceof Var) return OPEN;
  return term instanceof Compound ? `/${term.functor}` : `=${termKey(term)}`;
}

/** All items of one index have the same number of arguments. */
export class TermIndex<Item> {
  readonly #all = new Set<Item>();
  readonly #columns: Map<string, Set<Item>>[] = [];

  add(args: readonly Term[], item: Item): void {
    this.#all.add(item);
    args.forEach((arg, at) =>
      entryOf((this.#columns[at] ??= new Map()), labelOf(arg), () => new Set<Item>()).add(item),
    );
  }

  delete(args: readonly Term[], item: Item): void {
    this.#all.delete(item);
    args.forEach((arg, at) => this.#columns[at]!.get(labelOf(arg))!.delete(item));
  }

  /** Includes every item that may unify, going by the most telling argument alone. */
  *candidates(args: readonly Term[]): Generator<Item> {
    let [same, open]: ReadonlySet<Item>[] = [this.#all, NONE];
    this.#columns.forEach((column, at) => {
      if (args[at] instanceof Var) return;
      const [equal, unknown] = [column.get(labelOf(args[at]!)) ?? NONE, column.get(OPEN) ?? NONE];
      if (equal.size + unknown.size < same!.size + open!.size) [same, open] = [equal, unknown];
    });
    yield* same!;
    yield* open!;
  }
}
