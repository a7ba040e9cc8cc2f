// Runs one query. Continuations and choice points are data, so no goal nests JavaScript calls, and a last call adds no frame.
import { MAX_CALL_ARITY } from '../builtins/control.ts';
import { Fault, LimitExceeded } from '../fault.ts';
import { meter } from '../meter.ts';
import { Compound, deref, indicator, isNil, termOf, Var, type Term } from '../term.ts';
import { ballOf, isoFault, typeFault } from '../thrown.ts';
import { bindingsToUnify, copyTerm, unify, type Trail } from '../unify.ts';
import { Choice, Choices, Frame } from './choices.ts';
import { compileGoal, isInline } from './compile.ts';
import { FAIL, Instruction, PROCEED, SOLVED, type Scope, type Target } from './instruction.ts';
import type { Clause } from './procedure.ts';
import { build, buildAll, compute, constant, match, matchAll, type Slots } from './shape.ts';

export interface Host {
  /** Each inference takes one; below zero, the solver throws LimitExceeded. */
  readonly budget: { left: number };
  /**
   * Undefined if the goal is not the host's. The arguments are dereferenced at top level only, and each tuple is unified
   * with them. An iterator is asked for its next tuple with the host's state as that iterator left it.
   */
  foreign(name: string, args: readonly Term[]): Iterable<readonly Term[]> | undefined;
  /** Arithmetic met null, and is about to fail. */
  missing(): void;
  mark(): number;
  undo(mark: number): void;
}

const NO_SLOTS: Slots = [];

/** Each method that runs a goal sets `#slots` and `#frame`, and returns the instruction to go on with. */
export class Machine implements Iterator<Term> {
  readonly #scope: Scope;
  readonly #host: Host;
  readonly #template: Term;
  readonly #choices = new Choices();
  readonly #trail: Trail = this.#choices.trail;
  #resume = new Instruction('meta');
  #slots = NO_SLOTS;
  #frame = new Frame(SOLVED, NO_SLOTS, undefined);

  /** The goal and the template are the machine's own to bind. */
  constructor(goal: Term, template: Term, scope: Scope, host: Host) {
    this.#scope = scope;
    this.#host = host;
    this.#template = template;
    this.#resume.shapes = [constant(goal)];
    this.#resume.next = PROCEED;
  }

  next(): IteratorResult<Term, undefined> {
    let at = this.#resume;
    this.#resume = FAIL;
    meter.owed = 0;
    // The oldest choice point undoes the host's effects when all has failed.
    if (at !== FAIL) this.#choose(FAIL);
    for (;;) {
      try {
        if (!this.#run(at)) return { done: true, value: undefined };
        const value = copyTerm(this.#template);
        this.#spend(0);
        return { done: false, value };
      } catch (error) {
        at = this.#recover(error);
      }
    }
  }

  #run(at: Instruction): boolean {
    const trail = this.#trail;
    const choices = this.#choices;
    for (;;) {
      const slots = this.#slots;
      const { shapes, next } = at;
      switch (at.operator) {
        case 'call':
          at = this.#call(at.target!, buildAll(shapes, slots), next);
          break;
        case 'proceed':
          at = this.#frame.next;
          this.#slots = this.#frame.slots;
          this.#frame = this.#frame.caller ?? this.#frame;
          break;
        case 'is': {
          this.#spend(1);
          const value = compute(shapes[0]!, slots);
          if (value === undefined) this.#host.missing();
          at = value !== undefined && match(shapes[1]!, value, slots, trail) ? next : FAIL;
          break;
        }
        case 'compare': {
          this.#spend(1);
          const a = compute(shapes[0]!, slots);
          const b = a === undefined ? a : compute(shapes[1]!, slots);
          if (b === undefined) this.#host.missing();
          at = b !== undefined && at.test!(a!, b) ? next : (at.otherwise ?? FAIL);
          break;
        }
        case 'fail':
          if (choices.stack.length === 0) return false;
          at = this.#backtrack();
          break;
        case 'cut':
          choices.keep((slots[at.slot] as number) + at.spared);
          at = next;
          break;
        case 'unify':
          this.#spend(1);
          at = match(shapes[1]!, build(shapes[0]!, slots), slots, trail) ? next : FAIL;
          break;
        case 'fill':
          for (const shape of shapes) build(shape, slots);
          at = next;
          break;
        case 'try':
          slots[at.slot] = choices.stack.length;
          this.#choose(at.otherwise!);
          at = next;
          break;
        case 'meta':
          at = this.#meta(buildAll(shapes, slots), next);
          break;
        case 'soft-cut':
          choices.stack[slots[at.slot] as number]!.next = FAIL;
          at = next;
          break;
        case 'catch': {
          const exited = new Var();
          slots[at.slot] = choices.stack.length;
          this.#choose(FAIL).handler = { ball: build(shapes[0]!, slots), exited, recovery: at.otherwise! };
          at = next;
          break;
        }
        case 'uncatch': {
          const index = slots[at.slot] as number;
          if (index === choices.stack.length - 1) choices.keep(index);
          else trail.bind(choices.stack[index]!.handler!.exited, 'true');
          at = next;
          break;
        }
        case 'solved':
          return true;
      }
    }
  }

  #spend(inferences: number): void {
    const left = (this.#host.budget.left -= inferences + meter.owed);
    meter.owed = 0;
    if (left < 0) throw new LimitExceeded('the limit on inferences was reached');
  }

  #choose(next: Instruction): Choice {
    return this.#choices.push(new Choice(next, this.#slots, this.#frame, this.#host.mark()));
  }

  #continuation(next: Instruction): Frame {
    return next === PROCEED ? this.#frame : new Frame(next, this.#slots, this.#frame);
  }

  #call(target: Target, args: readonly Term[], next: Instruction): Instruction {
    this.#spend(1);
    let { procedure } = target;
    if (procedure === undefined) {
      const { name } = target;
      const outcome = (target.hosted ? this.#host.foreign(name, args) : undefined) ?? target.solve?.(args, this.#trail);
      if (outcome === true) return next;
      if (outcome === false) {
        if (target.metNull?.(args)) this.#host.missing();
        return FAIL;
      }
      if (outcome !== undefined) return this.#enumerate(outcome, args, next);
      if (name === 'call' && args.length > 0 && args.length <= MAX_CALL_ARITY) return this.#meta(args, next);
      procedure = target.library?.();
      if (procedure === undefined) {
        const culprit = new Compound('/', [name, args.length]);
        throw isoFault(
          `no predicate is called ${indicator(name, args.length)}`,
          'existence_error',
          'procedure',
          culprit,
        );
      }
    }
    this.#frame = this.#continuation(next);
    return this.#tryClauses(procedure.candidates(args), 0, args);
  }

  /** Calls the first argument with the others added. */
  #meta(closureAndExtra: readonly Term[], next: Instruction): Instruction {
    const closure = closureAndExtra[0]!;
    if (typeof closure !== 'string' && (!(closure instanceof Compound) || isNil(closure)))
      throw typeFault('callable', closure);
    const name = typeof closure === 'string' ? closure : closure.functor;
    const args = typeof closure === 'string' ? [] : closure.args.map(deref);
    for (let i = 1; i < closureAndExtra.length; i++) args.push(closureAndExtra[i]!);
    // call(call(...)) may nest to any depth, so it too goes back through the loop.
    if (name !== 'call' && !isInline(name, args.length))
      return this.#call(this.#scope.targetOf(name, args.length), args, next);
    this.#spend(1);
    const { entry } = compileGoal(termOf(name, args), this.#scope);
    this.#frame = this.#continuation(next);
    this.#slots = [this.#choices.stack.length];
    return entry;
  }

  /** Enters the first clause whose head fits, and leaves a choice point only if others follow it. */
  #tryClauses(clauses: readonly Clause[], from: number, args: readonly Term[]): Instruction {
    const trail = this.#trail;
    const { horizon } = trail;
    const mark = trail.mark();
    for (let index = from; index < clauses.length; index++) {
      const { head, entry, size } = clauses[index]!.code;
      const isLast = index === clauses.length - 1;
      // oxlint-disable-next-line unicorn/no-new-array -- Growing an array would leave it spare room.
      const slots = new Array<Term>(size);
      slots[0] = this.#choices.stack.length;
      trail.horizon = isLast ? horizon : Infinity;
      if (matchAll(head, args, slots, trail)) {
        this.#slots = slots;
        if (!isLast) {
          const choice = this.#choose(FAIL);
          choice.trailMark = mark;
          choice.args = args;
          choice.clauses = clauses;
          choice.index = index + 1;
        }
        return entry;
      }
      trail.undo(mark);
      if (index % 4 === 3) meter.owed++;
    }
    return FAIL;
  }

  #enumerate(tuples: Iterable<readonly Term[]>, args: readonly Term[], next: Instruction): Instruction {
    if (Array.isArray(tuples) && tuples.length <= 1) {
      return tuples.length === 1 && this.#unifyAll(args, tuples[0] as readonly Term[]) ? next : FAIL;
    }
    const choice = this.#choose(next);
    choice.args = args;
    choice.tuples = tuples[Symbol.iterator]();
    return this.#nextTuple(choice);
  }

  #nextTuple(choice: Choice): Instruction {
    const result = choice.tuples!.next();
    if (result.done) {
      this.#choices.keep(this.#choices.stack.length - 1);
      return FAIL;
    }
    choice.hostMark = this.#host.mark();
    return this.#unifyAll(choice.args, result.value) ? choice.next : FAIL;
  }

  #unifyAll(args: readonly Term[], tuple: readonly Term[]): boolean {
    for (let i = 0; i < args.length; i++) if (!unify(args[i]!, tuple[i]!, this.#trail)) return false;
    return true;
  }

  #restore(choice: Choice): void {
    this.#trail.undo(choice.trailMark);
    this.#host.undo(choice.hostMark);
    this.#slots = choice.slots;
    this.#frame = choice.frame;
  }

  #backtrack(): Instruction {
    const { stack } = this.#choices;
    const choice = stack[stack.length - 1]!;
    this.#restore(choice);
    if (choice.next !== FAIL || choice.index > 0) this.#spend(1);
    if (choice.tuples !== undefined) return this.#nextTuple(choice);
    this.#choices.keep(stack.length - 1);
    return choice.index > 0 ? this.#tryClauses(choice.clauses, choice.index, choice.args) : choice.next;
  }

  /** Goes to the recovery of the newest running catch/3 that fits; with none, ends the query and throws. */
  #recover(error: unknown): Instruction {
    const { stack } = this.#choices;
    let ball: Term | undefined;
    for (let index = error instanceof Fault ? stack.length - 1 : -1; index >= 0; index--) {
      const choice = stack[index]!;
      const { handler } = choice;
      if (handler === undefined || handler.exited.value !== undefined) continue;
      ball ??= copyTerm(ballOf(error as Fault));
      this.#restore(choice);
      this.#choices.keep(index);
      if (bindingsToUnify(handler.ball, ball) < 0) continue;
      unify(handler.ball, ball, this.#trail);
      return handler.recovery;
    }
    this.#choices.keep(0);
    throw error;
  }
}
