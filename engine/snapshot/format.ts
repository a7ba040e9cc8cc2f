// A state as plain JSON. It is written in the program's terms, not the generated code's, so that it opens under any
// layout: each store has a name made from its rule's text, and whatever can be derived again is left out.
// Times are epoch milliseconds, and null stands for infinity.
import { Compound, CONS, isCompound, listOf, type Term } from '../../logic/term.ts';
import { flatten, isAncestral, type Reason, type Reasons } from '../runtime/reason.ts';

/** An atom, a number, a compound as its functor and arguments, a long integer, or a list. */
export type SavedTerm =
  | string
  | number
  | [string, ...SavedTerm[]]
  | { integer: string }
  | { items: SavedTerm[]; tail: SavedTerm };

export function saveTerm(term: Term): SavedTerm {
  if (typeof term === 'bigint') return { integer: String(term) };
  if (!(term instanceof Compound)) return term as string | number;
  if (!isCompound(term as Term, CONS, 2)) return [term.functor, ...term.args.map(saveTerm)];
  const items: SavedTerm[] = [];
  let rest: Term = term;
  for (; isCompound(rest, CONS, 2); rest = rest.args[1]!) items.push(saveTerm(rest.args[0]!));
  return { items, tail: saveTerm(rest) };
}

export function loadTerm(saved: SavedTerm): Term {
  if (typeof saved !== 'object') return saved;
  if (Array.isArray(saved)) return new Compound(saved[0], saved.slice(1).map(loadTerm));
  return 'integer' in saved ? BigInt(saved.integer) : listOf(saved.items.map(loadTerm), loadTerm(saved.tail));
}

export interface SavedCancellation {
  readonly time: number;
  readonly position: number;
  readonly keys: SavedTerm[];
}

export interface SavedRow {
  readonly values: SavedTerm[];
  readonly times?: Record<string, number | null>;
  /** Positions and ordinals. */
  readonly numbers?: Record<string, number | null>;
  /** What other rows call this one. */
  readonly serial?: number;
  /** The serials of the rows that it is matched for. */
  readonly anchors?: number[];
  /** For each `no` of its operator, the events that cancelled it, newest first. */
  readonly cancellations?: SavedCancellation[][];
  readonly timer?: { readonly due: number; readonly order: number };
  /** Indexes into the reasons. */
  readonly why?: number[];
}

export type SavedReason = [
  kind: Reason['kind'],
  term: SavedTerm,
  start: number,
  time: number,
  members: number[],
  id: string | null,
];

export interface SavedState {
  readonly now: number;
  /** Whether the present millisecond's expiries have run. */
  readonly closed: boolean;
  readonly position: number;
  readonly longestInput: number;
  readonly stores: Record<string, SavedRow[]>;
  readonly reasons: SavedReason[];
}

/** Numbers the events that partial matches are made of, with their ancestors. The rest of a reason is not kept. */
export class ReasonSaver {
  readonly saved: SavedReason[] = [];
  readonly #numbers = new Map<Reason, number>();

  save(reasons: Reasons): number[] {
    const pending: Reason[] = [];
    const numbersOf = (some: Reasons): number[] =>
      flatten(some)
        .filter(isAncestral)
        .map((one) => {
          if (!this.#numbers.has(one)) {
            this.#numbers.set(one, this.#numbers.size);
            pending.push(one);
          }
          return this.#numbers.get(one)!;
        });
    const numbers = numbersOf(reasons);
    for (const { kind, term, start, time, members, id } of pending) {
      this.saved.push([kind, saveTerm(term), start!, time!, numbersOf(members), id ?? null]);
    }
    return numbers;
  }
}

export function loadReasons(saved: readonly SavedReason[]): Reason[] {
  const reasons = saved.map(([kind, term, start, time, , id]) => ({
    kind,
    term: loadTerm(term),
    start,
    time,
    place: undefined,
    members: [] as Reason[],
    id: id ?? undefined,
  }));
  reasons.forEach(({ members }, index) => saved[index]![4].forEach((member) => members.push(reasons[member]!)));
  return reasons;
}
