// The long tail of ISO's built-ins, run by tau-prolog one call at a time. Only those listed here can be reached:
// none of them calls a goal, and each has at most one solution.
import { loadTau } from '#lazy';
import { Fault } from '../fault.ts';
import { meter } from '../meter.ts';
import { termKey } from '../order.ts';
import { Compound, CONS, deref, isNil, NIL, Var, type Term } from '../term.ts';
import { quote, Thrown } from '../thrown.ts';
import { relational, type Definitions, type Outcome } from './definition.ts';
import type { Tau, TauTerm, TauThread } from './tau-types.ts';

const ALLOWED: Record<string, string> = {
  subsumes_term: '??',
  unify_with_occurs_check: '+- -+ ??',
  term_variables: '???',
  acyclic_term: '?',
  numbervars: '-+-',
};

/** tau-prolog recurses on terms. */
const MAX_DEPTH = 1000;
const MAX_PARTS = 100_000;
/** How many of our inferences take as long as one of its steps. */
const STEP_COST = 50;

/** Translates one call. What tau-prolog would read in another way (names, long integers) goes as an opaque name. */
class Translation {
  readonly #type = loadTau().type;
  readonly #originals = new Map<string, Term>();
  #parts = 0;

  encode(part: Term, depth = 0): TauTerm {
    if (depth > MAX_DEPTH || ++this.#parts > MAX_PARTS) {
      throw new Fault(`a term is cyclic, or too large for this built-in (${MAX_DEPTH} deep, ${MAX_PARTS} parts)`);
    }
    meter.owed++;
    const term = deref(part);
    if (term instanceof Var) return new this.#type.Var(this.#nameOf(term));
    if (Number.isSafeInteger(term)) return new this.#type.Num(Number(term), false);
    if (!(term instanceof Compound)) return new this.#type.Term(this.#nameOf(term), []);
    if (isNil(term)) return new this.#type.Term('[]', []);
    const args = term.args.map((arg) => this.encode(arg, depth + 1));
    if (term.functor === '$VAR') return new this.#type.Term(term.functor, args);
    return new this.#type.Term(term.functor === CONS ? '.' : this.#nameOf(term.functor), args);
  }

  decode({ id, args, value }: TauTerm): Term {
    if (id === undefined) return value!;
    if (args === undefined && !this.#originals.has(id)) this.#originals.set(id, new Var());
    const original = this.#originals.get(id);
    if (!args?.length) return original ?? (id === '[]' ? NIL : id);
    const functor = (original as string | undefined) ?? (id === '.' ? CONS : id);
    return new Compound(
      functor,
      args.map((arg) => this.decode(arg)),
    );
  }

  #nameOf(term: Term): string {
    const name = `#${termKey(term)}`;
    this.#originals.set(name, term);
    return name;
  }
}

let thread: TauThread | undefined;

function callTau(tau: Tau, name: string, args: readonly Term[]): Outcome {
  const translation = new Translation();
  const encoded = args.map((arg) => translation.encode(arg));
  const { Term: TauCompound, Var: TauVariable } = tau.type;
  const keepArguments = new TauCompound('=', [new TauVariable('Answer'), new TauCompound('answer', encoded)]);
  thread ??= tau.create().thread;
  thread.add_goal(new TauCompound(',', [keepArguments, new TauCompound(name, encoded)]), true);
  for (let state = thread.points.at(-1); state !== undefined; state = thread.points.at(-1)) {
    if (state.goal === null) return [state.substitution.links.Answer!.args!.map((arg) => translation.decode(arg))];
    if (tau.type.is_error_state(state)) {
      const ball = translation.decode(state.goal.args![0]!);
      throw new Thrown(`${name}/${args.length} raised ${quote(ball)}`, ball);
    }
    meter.owed += STEP_COST;
    thread.step();
  }
  return false;
}

export const TAU: Definitions = Object.entries(ALLOWED).map(([name, modes]) => [
  name,
  relational(modes, (args) => callTau(loadTau(), name, args)),
]);
