import { sameTerm } from '../../logic/order.ts';
import { Compound, type Term, Var, variablesOf } from '../../logic/term.ts';
import { substitute } from '../../logic/unify.ts';

/** A binding with more parts is forgotten, so that chains of them cannot grow exponentially. */
const MOST_PARTS = 200;

function isSmall(term: Term): boolean {
  const parts = [term];
  for (const part of parts)
    if (part instanceof Compound && parts.push(...part.args.slice(0, MOST_PARTS)) > MOST_PARTS) return false;
  return true;
}

/** Unifies a program's terms, and leaves their variables unbound. It may forget an equation, but never invents one. */
export class Unifier {
  readonly #values = new Map<Var, Term>();
  #structures = 0;

  /** False only if the terms cannot be the same. */
  unify(left: Term, right: Term): boolean {
    const pending: [Term, Term][] = [[left, right]];
    for (const pair of pending) {
      const [a, b] = [this.#follow(pair[0]), this.#follow(pair[1])];
      if (a === b) continue;
      if (a instanceof Var) this.#bind(a, b);
      else if (b instanceof Var) this.#bind(b, a);
      else if (a instanceof Compound && b instanceof Compound) {
        if (a.functor !== b.functor || a.args.length !== b.args.length) return false;
        a.args.forEach((arg, index) => pending.push([arg, b.args[index]!]));
      } else if (!sameTerm(a, b)) return false;
    }
    return true;
  }

  resolve(term: Term): Term {
    const value = this.#follow(term);
    if (!(value instanceof Compound) || this.#values.size === 0) return value;
    return substitute(value, (variable) => this.resolve(variable));
  }

  #follow(term: Term): Term {
    while (term instanceof Var && this.#values.has(term)) term = this.#values.get(term)!;
    return term;
  }

  #bind(variable: Var, term: Term): void {
    if (term instanceof Compound) {
      const value = this.resolve(term);
      if (++this.#structures > 8 || !isSmall(value) || variablesOf([value]).includes(variable)) return;
    }
    this.#values.set(variable, term);
  }
}
