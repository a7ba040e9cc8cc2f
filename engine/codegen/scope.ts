// What is known at one point of the generated code. Compilers are written in continuation style: each takes a scope,
// writes the tests and loops of its construct, and calls `next` inside them with the scope of one solution.
import { isGround } from '../../logic/unify.ts';
import type { Goal, Key, Pattern } from '../../kb/program.ts';
import type { Place } from '../../logic/source.ts';
import { Compound, Var, type Term } from '../../logic/term.ts';
import type { Plan } from '../plan.ts';
import type { Code } from './code.ts';
import { constant, equal, jsOf, local, type Operand, partsOf, structure } from './operand.ts';

export type Next = (scope: Scope) => void;
export type GoalCompiler = (goal: Goal, scope: Scope, next: Next) => void;

/** A time and a position, as JavaScript. */
export interface Moment {
  readonly time: string;
  readonly position: string;
}

export const PRESENT: Moment = { time: 'S.now', position: 'S.position' };

export interface Setting {
  readonly compile: GoalCompiler;
  /** If `compile` also takes steps, the compiler for goals that only look. */
  readonly pure?: GoalCompiler;
  /** Whether fluents are read as they are, or as they were before the round. */
  readonly tense: 'now' | 'before';
  /** Whether the order of solutions can show. */
  readonly ordered: boolean;
  /** Whether solutions that differ only in `_` each count. */
  readonly exhaustive: boolean;
  /** Whether faults are left for the surrounding code to deal with. */
  readonly hushed: boolean;
  /** Whether loops count against the limit on search. */
  readonly metered: boolean;
  /** Whether this is a step of a reaction, rather than part of a goal that only looks. */
  readonly stepping: boolean;
  /** Whether to note what solutions rest on. */
  readonly explains: boolean;
  readonly joins: ReadonlySet<Var>;
  /** The extent of the match that `in match` refers to. */
  readonly match?: { readonly start: Moment; readonly endPosition: string; readonly pattern: Pattern };
  /** Whether it reads all the partitions in `S.peers`. */
  readonly spread?: boolean;
  /** Whether this keeps a fluent or a constraint up to date. */
  readonly upkeep?: boolean;
  /** In the upkeep of a recursive fluent, its component. */
  readonly component?: ReadonlySet<Key>;
  /** In a recursive condition, its component; the variable `call` then holds the call being answered. */
  readonly tabling?: ReadonlySet<Key>;
  /** Where rules share code, a goal's place is looked up at run time. */
  readonly placeOf?: (code: Code, node: { readonly place: Place }) => string | undefined;
}

interface Knowledge {
  readonly bound: ReadonlyMap<Var, Operand>;
  /** The only value of interest for a variable that is not bound yet. It narrows lookups, and changes no meaning. */
  readonly hints: ReadonlyMap<Var, Operand>;
  /** Expressions for what the solution so far rests on, if that is being noted. */
  readonly reasons: readonly string[];
  /** Expressions that tell apart the past events in the solution so far. */
  readonly events: readonly string[];
  /** Expressions for when each tuple of the recursive component in the solution so far came to hold. */
  readonly heights: readonly string[];
  /** How many copies of the code from here on are being written, as each branch of a choice gets its own. */
  readonly copies: number;
}

export const NOTHING_KNOWN: Knowledge = {
  bound: new Map(),
  hints: new Map(),
  reasons: [],
  events: [],
  heights: [],
  copies: 1,
};

export class Scope {
  readonly plan: Plan;
  readonly code: Code;
  readonly setting: Setting;
  readonly known: Knowledge;

  constructor(plan: Plan, code: Code, setting: Setting, known: Knowledge = NOTHING_KNOWN) {
    this.plan = plan;
    this.code = code;
    this.setting = setting;
    this.known = known;
  }

  get boundVariables(): Set<Var> {
    return new Set(this.known.bound.keys());
  }

  under(setting: Partial<Setting>): Scope {
    return new Scope(this.plan, this.code, { ...this.setting, ...setting }, this.known);
  }

  knowing(known: Partial<Knowledge>): Scope {
    return new Scope(this.plan, this.code, this.setting, { ...this.known, ...known });
  }

  /** For the inside of a goal that only looks, and whose solutions do not go on. */
  aside(setting: Partial<Setting>): Scope {
    return this.under({ stepping: false, compile: this.setting.pure ?? this.setting.compile, ...setting }).knowing({
      reasons: [],
      events: [],
      heights: [],
      copies: 1,
    });
  }

  bind(variables: readonly Var[], operands: readonly Operand[]): Scope {
    return this.knowing({ bound: extended(this.known.bound, variables, operands) });
  }

  hint(variables: readonly Var[], operands: readonly Operand[]): Scope {
    return this.knowing({ hints: extended(this.known.hints, variables, operands) });
  }

  because(reason: () => string): Scope {
    return this.setting.explains
      ? this.knowing({ reasons: [...this.known.reasons, this.code.const('why', reason())] })
      : this;
  }

  solve(goal: Goal, next: Next): void {
    this.setting.compile(goal, this, next);
  }

  /** A term's value, if all its variables are bound. */
  valueOf(term: Term): Operand | undefined {
    return operandOf(term, (variable) => this.known.bound.get(variable));
  }

  /** A term's value, if all its variables are bound or hinted. */
  expected(term: Term): Operand | undefined {
    return operandOf(term, (variable) => this.known.bound.get(variable) ?? this.known.hints.get(variable));
  }

  values(terms: readonly Term[]): Operand[] {
    return terms.map((term) => this.valueOf(term)!);
  }

  js(term: Term): string {
    return jsOf(this.code, this.valueOf(term)!);
  }

  place(node: { readonly place: Place }): string {
    return this.setting.placeOf?.(this.code, node) ?? this.code.constant(node.place);
  }

  /** The Site to which a fault of this node is laid. */
  site(node: { readonly place: Place }): string {
    return `{ place: ${this.place(node)}, hushed: ${this.setting.hushed} }`;
  }

  /** Unifies a term with a value. */
  match(term: Term, value: Operand, next: Next): void {
    const { code } = this;
    const own = this.valueOf(term);
    if (own !== undefined) return code.if(equal(code, own, value), () => next(this));
    if (term instanceof Var) {
      const hint = this.known.hints.get(term);
      return code.if(hint === undefined || equal(code, hint, value), () => next(this.bind([term], [hint ?? value])));
    }
    const { functor, args } = term as Compound;
    if (value.kind !== 'local') {
      const parts = partsOf(value);
      if (parts?.functor === functor && parts.args.length === args.length) this.matchAll(args, parts.args, next);
      return;
    }
    const { js } = value;
    const fits = `${js} instanceof ${code.constant(Compound)} && ${js}.functor === ${code.constant(functor)} && ${js}.args.length === ${args.length}`;
    code.if(fits, () =>
      this.matchAll(
        args,
        args.map((_, index) => local(code, `${js}.args[${index}]`)),
        next,
      ),
    );
  }

  /** An undefined value matches anything, and binds nothing. */
  matchAll(terms: readonly Term[], values: readonly (Operand | undefined)[], next: Next, from = 0): void {
    if (from === terms.length) return next(this);
    const value = values[from];
    if (value === undefined) this.matchAll(terms, values, next, from + 1);
    else this.match(terms[from]!, value, (scope) => scope.matchAll(terms, values, next, from + 1));
  }
}

function extended(
  known: ReadonlyMap<Var, Operand>,
  variables: readonly Var[],
  operands: readonly Operand[],
): Map<Var, Operand> {
  const more = new Map(known);
  variables.forEach((variable, index) => more.set(variable, operands[index]!));
  return more;
}

export function operandOf(term: Term, lookUp: (variable: Var) => Operand | undefined): Operand | undefined {
  if (term instanceof Var) return lookUp(term);
  if (!(term instanceof Compound) || isGround(term)) return constant(term);
  const args = term.args.map((arg) => operandOf(arg, lookUp));
  return args.every((arg) => arg !== undefined) ? structure(term.functor, args) : undefined;
}

export const isAnonymous = (term: Term): boolean => term instanceof Var && term.name === '_';
