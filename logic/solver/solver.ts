import { builtinOf } from '../builtins/index.ts';
import { Compound, indicator, type Term } from '../term.ts';
import { copyTerm } from '../unify.ts';
import type { Scope, Target } from './instruction.ts';
import { libraryOf } from './library.ts';
import { Machine, type Host } from './machine.ts';
import { proceduresOf, type HornClause, type Procedure } from './procedure.ts';

export type { Host };

/** Goals made at run time can have any number of names. */
const MAX_CACHED_NAMES = 10_000;

class ProgramScope implements Scope {
  readonly isLibrary = false;
  readonly #procedures: ReadonlyMap<string, Procedure>;
  /** By name, then by arity. */
  readonly #targets = new Map<string, Target[]>();

  constructor(clauses: Iterable<HornClause>) {
    this.#procedures = proceduresOf(clauses, this);
  }

  targetOf(name: string, arity: number): Target {
    let byArity = this.#targets.get(name);
    if (byArity === undefined) {
      if (this.#targets.size === MAX_CACHED_NAMES) this.#targets.clear();
      this.#targets.set(name, (byArity = []));
    }
    return (byArity[arity] ??= this.#lookUp(name, arity));
  }

  #lookUp(name: string, arity: number): Target {
    const procedure = this.#procedures.get(indicator(name, arity));
    const builtin = builtinOf(name, arity);
    const library = builtin && libraryOf(name, arity);
    return { name, procedure, hosted: true, solve: builtin?.solve, metNull: builtin?.metNull, library };
  }
}

/** Prolog's depth-first search over fixed clauses. It holds nothing of a query, so any number may run at once. */
export class Solver {
  readonly #scope: Scope;

  constructor(clauses: Iterable<HornClause>) {
    this.#scope = new ProgramScope(clauses);
  }

  /**
   * Gives a copy of `template` for each solution, and binds nothing in what it was given. The goal may hold data, so
   * named constants such as `pi` are replaced only in the clauses.
   */
  solve(goal: Term, template: Term, host: Host): Iterator<Term> {
    const { args } = copyTerm(new Compound('query', [goal, template])) as Compound;
    return new Machine(args[0]!, args[1]!, this.#scope, host);
  }
}
