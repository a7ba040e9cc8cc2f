// What the three proofs share: the symbols, the solver, and the invariants, which are sought when first needed.
import type { Constraint, Program, Reaction } from '../../kb/program.ts';
import { Budget, Exhausted, within } from '../budget.ts';
import { meet, signalsOf } from '../signals.ts';
import { and, FALSE, type Formula, or } from '../smt/formula.ts';
import type { Solver } from '../smt/solver.ts';
import type { Symbols } from '../smt/symbols.ts';
import { solve } from '../symbolic/goals.ts';
import { type Path, type Setting, startIn } from '../symbolic/path.ts';
import { matchThen, PRESENT } from '../symbolic/patterns.ts';
import { about, enabled, failing, triggers } from '../symbolic/transitions.ts';
import { World } from '../symbolic/world.ts';
import { type Triggering, triggeringOf } from '../triggering.ts';
import { Invariants } from './invariants.ts';

/** In questions to the solver, for each proof and for the invariants. */
const WORK = 3000;

export const settingFor = (program: Program, symbols: Symbols, budget: Budget): Setting => ({
  program,
  signals: signalsOf(program),
  symbols,
  budget,
  surely: false,
  joins: new Set(),
  unfolding: [],
});

export class Prover {
  readonly graph: Triggering;
  /** Two states that can be reached, with nothing known of how they are related. */
  readonly present: World;
  readonly later: World;
  setting: Setting;
  readonly #solver: Solver | undefined;
  readonly #deadline: number;
  #invariants: Invariants | null | undefined;

  /** With no solver, a proof that needs one is cut short. */
  constructor(program: Program, symbols: Symbols, solver: Solver | undefined, deadline: number) {
    this.graph = triggeringOf(program);
    this.present = World.any(symbols, PRESENT);
    this.later = World.any(symbols, 'later');
    this.setting = settingFor(program, symbols, new Budget(WORK, deadline));
    this.#solver = solver;
    this.#deadline = deadline;
  }

  renewBudget(): void {
    this.setting = { ...this.setting, budget: new Budget(WORK, this.#deadline) };
  }

  /** Null if the search for them was cut short. */
  get invariants(): Invariants | null {
    if (this.#solver === undefined) throw new Exhausted('it needs the solver');
    if (this.#invariants !== undefined) return this.#invariants;
    const budget = new Budget(WORK, this.#deadline);
    const isImpossible = (formula: Formula): boolean => this.#solver!.isImpossible(formula, budget);
    return (this.#invariants = within<Invariants | null>(
      () => new Invariants({ ...this.setting, budget }, [this.present, this.later], isImpossible),
      () => null,
    ));
  }

  assuming(formula: Formula): Formula {
    return this.invariants?.assuming(formula) ?? formula;
  }

  /** Whether the parts cannot all hold of states that can be reached. */
  isImpossible(...parts: Formula[]): boolean {
    const formula = and(...parts);
    return (
      (this.#invariants === undefined && this.isAbsurd(formula)) ||
      formula === FALSE ||
      this.isAbsurd(this.assuming(formula))
    );
  }

  /** Assumes nothing. */
  isAbsurd(formula: Formula): boolean {
    if (formula === FALSE) return true;
    if (this.#solver === undefined) throw new Exhausted('it needs the solver');
    return this.#solver.isImpossible(formula, this.setting.budget);
  }

  /** Whether a constraint can always be evaluated, on the states that these paths end in. */
  neverFaults(constraint: Constraint, paths: readonly Path[] = [startIn(this.present)]): boolean {
    const faults: Formula[] = [];
    const setting = { ...about(this.setting, constraint), faults };
    for (const path of paths) {
      const start = { ...path, bindings: new Map() };
      if (constraint.pattern) matchThen(setting, constraint.pattern, constraint.body, start, undefined);
      else solve(setting, constraint.body, start);
    }
    return this.isImpossible(or(...faults));
  }

  /** Whether a reaction's steps, or what follows from them, can bear on a constraint. */
  touches(reaction: Reaction, constraint: Constraint): boolean {
    const { signals } = this.setting;
    return (
      meet(signals.writes(reaction), signals.reads(constraint.body)) ||
      [...this.graph.aftermath(this.graph.outputs(reaction)).signals].some((signal) =>
        this.graph.concerns(constraint, signal),
      )
    );
  }

  /** Whether nothing but its own steps or a constraint can undo a reaction. */
  isUndisturbed(reaction: Reaction, callers: readonly Reaction[] = []): boolean {
    const { reactions } = this.graph.aftermath(this.graph.outputs(reaction));
    const chain = [...callers, reaction];
    return (
      reaction.ensure === undefined &&
      !this.graph.races.some(({ pair }) => pair.includes(reaction)) &&
      reactions.every((nested) => !chain.includes(nested) && this.isInfallible(nested, chain))
    );
  }

  /** Whether a reaction is never rolled back. */
  isInfallible(reaction: Reaction, callers: readonly Reaction[] = []): boolean {
    const setting = about(this.setting, reaction);
    if (setting.program.constraints.some((constraint) => this.touches(reaction, constraint))) return false;
    if (!this.isUndisturbed(reaction, callers)) return false;
    const ready = enabled(setting, reaction, triggers(setting, reaction, startIn(this.present)));
    return ready.every((path) => this.isImpossible(path.condition, failing(setting, reaction.steps, path)));
  }

  /** Whether a reaction's `if` has at most one solution for a match. */
  runsOnce(reaction: Reaction): boolean {
    const { setting } = this;
    return triggers(setting, reaction, startIn(this.present)).every((match) => {
      const [some, others] = [enabled(setting, reaction, [match]), enabled(setting, reaction, [match])];
      const differ = (a: Path, b: Path): Formula[] =>
        [...a.bindings]
          .filter(([variable, value]) => variable.name !== '_' && (b.bindings.get(variable) ?? value) !== value)
          .map(([variable, value]) => `(distinct ${value} ${b.bindings.get(variable)})`);
      return some.every((a) => others.every((b) => this.isImpossible(a.condition, b.condition, or(...differ(a, b)))));
    });
  }
}
