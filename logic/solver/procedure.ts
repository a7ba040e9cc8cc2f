// The clauses of one predicate. A clause is compiled, and an argument is indexed, when a call first needs it.
import { Compound, indicator, Var, type Term } from '../term.ts';
import { compileClause, type Code } from './compile.ts';
import type { Scope } from './instruction.ts';

export interface HornClause {
  readonly head: Term;
  readonly body: Term;
}

export class Clause {
  readonly position: number;
  readonly args: readonly Term[];
  readonly #body: Term;
  readonly #scope: Scope;
  #code: Code | undefined;

  constructor(position: number, args: readonly Term[], body: Term, scope: Scope) {
    this.position = position;
    this.args = args;
    this.#body = body;
    this.#scope = scope;
  }

  get code(): Code {
    return (this.#code ??= compileClause(this.args, this.#body, this.#scope));
  }
}

interface Bucket {
  clauses: Clause[];
  /** Whether the clauses that take any value have been merged in. */
  complete: boolean;
}

/** Terms that unify have the same key; a few that do not have it too. */
function keyOf(term: Exclude<Term, Var>): string | number {
  if (typeof term === 'object') return term.functor;
  return typeof term === 'bigint' ? Number(term) : term;
}

class ArgumentIndex {
  readonly #buckets = new Map<string | number, Bucket>();
  readonly #open: Clause[] = [];

  constructor(clauses: readonly Clause[], argument: number) {
    for (const clause of clauses) {
      const term = clause.args[argument]!;
      if (term instanceof Var) this.#open.push(clause);
      else if (!this.#buckets.get(keyOf(term))?.clauses.push(clause)) {
        this.#buckets.set(keyOf(term), { clauses: [clause], complete: false });
      }
    }
  }

  candidates(term: Exclude<Term, Var>): readonly Clause[] {
    const bucket = this.#buckets.size === 0 ? undefined : this.#buckets.get(keyOf(term));
    if (bucket === undefined) return this.#open;
    if (!bucket.complete) {
      bucket.clauses = bucket.clauses.concat(this.#open).toSorted((a, b) => a.position - b.position);
      bucket.complete = true;
    }
    return bucket.clauses;
  }
}

export class Procedure {
  readonly #clauses: readonly Clause[];
  readonly #indexes: (ArgumentIndex | undefined)[] = [];

  constructor(clauses: readonly Clause[]) {
    this.#clauses = clauses;
  }

  /** In source order, the clauses that the most selective of the dereferenced arguments leaves. */
  candidates(args: readonly Term[]): readonly Clause[] {
    let fewest = this.#clauses;
    for (let i = 0; i < args.length && fewest.length > 1; i++) {
      const term = args[i]!;
      if (term instanceof Var) continue;
      const found = (this.#indexes[i] ??= new ArgumentIndex(this.#clauses, i)).candidates(term);
      if (found.length < fewest.length) fewest = found;
    }
    return fewest;
  }
}

/** By `name/arity`. */
export function proceduresOf(clauses: Iterable<HornClause>, scope: Scope): Map<string, Procedure> {
  const groups = new Map<string, Clause[]>();
  for (const { head, body } of clauses) {
    const [name, args] = head instanceof Compound ? [head.functor, head.args] : [head as string, []];
    const key = indicator(name, args.length);
    const group = groups.get(key) ?? [];
    group.push(new Clause(group.length, args, body, scope));
    groups.set(key, group);
  }
  return new Map(Array.from(groups, ([key, group]) => [key, new Procedure(group)]));
}
