// Turns a body into instructions, without recursion. Goals are compiled in the order that they run in.
import { COMPARISONS, withConstants } from '../arithmetic.ts';
import { builtinOf } from '../builtins/index.ts';
import { chargeItems } from '../meter.ts';
import { Compound, deref, isNil, Var, type Term } from '../term.ts';
import { tooLarge } from '../unify.ts';
import { FAIL, Instruction, PROCEED, type Operator, type Scope } from './instruction.ts';
import { constant, Layout, type Shape } from './shape.ts';

const MAX_GOALS = 1_000_000;

export interface Code {
  readonly head: readonly Shape[];
  readonly entry: Instruction;
  readonly size: number;
}

export function compileClause(args: readonly Term[], body: Term, scope: Scope): Code {
  const layout = new Layout();
  const head = args.map((arg) => layout.shapeOf(arg));
  const entry = body === 'true' ? PROCEED : new BodyCompiler(scope, layout, true).compile(body);
  return { head, entry, size: layout.size };
}

/** For a goal made at run time. Its variables are live ones, and its atoms may be data, so none is a named constant. */
export function compileGoal(goal: Term, scope: Scope): Code {
  const layout = new Layout();
  const entry = new BodyCompiler(scope, layout, false).compile(goal);
  return { head: [], entry, size: layout.size };
}

const BRANCHES = new Set([';', '->', '*->']);

const isBranching = (name: string, arity: number): boolean =>
  arity === 2 ? BRANCHES.has(name) : arity === 1 && name === '\\+';

/** Whether goals of this name become instructions of their own, so that no clause or host is asked. */
export function isInline(name: string, arity: number): boolean {
  if (arity === 0) return name === 'true' || name === 'fail' || name === 'false' || name === '!';
  return (
    isBranching(name, arity) ||
    (arity === 2 && (name === ',' || name === '=' || name === 'is' || COMPARISONS.has(name)))
  );
}

/** A goal that is still to be written into `at`. */
interface Task {
  readonly goal: Term;
  readonly at: Instruction;
  readonly next: Instruction;
  /** The slot that a cut here goes back to: 0, or that of the condition around it. */
  readonly cutSlot: number;
  /** Whether an enclosing construct has filled the slots of all its variables. */
  readonly filled: boolean;
}

function instruction(operator: Operator, slot: number, next: Instruction): Instruction {
  return Object.assign(new Instruction(operator), { slot, next });
}

class BodyCompiler {
  readonly #scope: Scope;
  readonly #layout: Layout;
  readonly #isSource: boolean;
  readonly #tasks: Task[] = [];

  constructor(scope: Scope, layout: Layout, isSource: boolean) {
    this.#scope = scope;
    this.#layout = layout;
    this.#isSource = isSource;
  }

  compile(body: Term): Instruction {
    const entry = this.#plan({ next: PROCEED, cutSlot: 0, filled: !this.#isSource }, body);
    let goals = 0;
    for (let task = this.#tasks.pop(); task !== undefined; task = this.#tasks.pop()) {
      if (++goals > MAX_GOALS) throw tooLarge();
      task.at.next = task.next;
      this.#write(task);
    }
    if (!this.#isSource) chargeItems(goals >>> 2);
    return entry;
  }

  /** What is planned last is compiled first. */
  #plan(context: Omit<Task, 'goal' | 'at'>, goal: Term, at = new Instruction()): Instruction {
    this.#tasks.push({ goal: deref(goal), at, next: context.next, cutSlot: context.cutSlot, filled: context.filled });
    return at;
  }

  #write(task: Task): void {
    const { goal, at } = task;
    if (typeof goal !== 'string' && (!(goal instanceof Compound) || isNil(goal))) return this.#set(at, 'meta', [goal]);
    const [name, args] = typeof goal === 'string' ? [goal, []] : [goal.functor, goal.args];
    const [left, right] = args as [Term, Term];
    if (name === '$catch' && this.#scope.isLibrary) this.#writeCatch(task, args);
    else if (!isInline(name, args.length)) {
      at.target = this.#scope.targetOf(name, args.length);
      this.#set(at, 'call', this.#isSource ? this.#argumentsWithConstants(name, args) : args);
    } else if (isBranching(name, args.length)) this.#writeBranches(task, goal as Compound);
    else if (name === ',') this.#plan({ ...task, next: this.#plan(task, right) }, left, at);
    else if (name === '!')
      Object.assign(at, { operator: 'cut', slot: task.cutSlot, spared: task.cutSlot === 0 ? 0 : 1 });
    else if (name === 'fail' || name === 'false') at.operator = 'fail';
    else if (name === '=')
      this.#set(
        at,
        'unify',
        left instanceof Var && right instanceof Compound && this.#layout.has(left) ? [left, right] : [right, left],
      );
    else if (name === 'is') this.#set(at, 'is', [this.#expression(right), left]);
    else if (name !== 'true') this.#writeComparison(at, goal as Compound);
  }

  #set(at: Instruction, operator: Operator, terms: readonly Term[]): void {
    at.operator = operator;
    at.shapes = terms.map((term) => (this.#isSource ? this.#layout.shapeOf(term) : constant(term)));
  }

  #expression(term: Term): Term {
    return this.#isSource ? withConstants(term) : term;
  }

  #writeComparison(at: Instruction, { functor, args }: Compound): void {
    at.test = COMPARISONS.get(functor);
    this.#set(
      at,
      'compare',
      args.map((arg) => this.#expression(arg)),
    );
  }

  #writeBranches(task: Task, goal: Compound): void {
    const { at, next } = task;
    if (!task.filled) {
      // Whichever branch runs, the goals after it must find the slots filled.
      at.shapes = this.#layout.newVariablesOf(goal);
      at.next = this.#plan({ ...task, filled: true }, goal);
      return;
    }
    const [first, otherwise] = goal.functor === ';' ? [deref(goal.args[0]!), goal.args[1]!] : [goal, undefined];
    const slot = this.#layout.size++;
    Object.assign(at, {
      operator: 'try',
      slot,
      otherwise: otherwise === undefined ? FAIL : this.#plan(task, otherwise),
    });
    const condition = { ...task, cutSlot: slot };
    if (goal.functor === '\\+') {
      at.otherwise = next;
      at.next = this.#plan({ ...condition, next: instruction('cut', slot, FAIL) }, goal.args[0]!);
    } else if (
      first instanceof Compound &&
      first.args.length === 2 &&
      (first.functor === '->' || first.functor === '*->')
    ) {
      const test = deref(first.args[0]!);
      at.next = this.#plan(task, first.args[1]!);
      if (test instanceof Compound && test.args.length === 2 && COMPARISONS.has(test.functor)) {
        this.#writeComparison(at, test);
      } else {
        const commit = instruction(first.functor === '->' ? 'cut' : 'soft-cut', slot, at.next);
        at.next = this.#plan({ ...condition, next: commit }, test);
      }
    } else at.next = this.#plan(task, first);
  }

  #writeCatch(task: Task, [goal, catcher, recovery]: readonly Term[]): void {
    const { at, next } = task;
    this.#set(at, 'catch', [catcher!]);
    at.slot = this.#layout.size++;
    at.otherwise = this.#plan(task, recovery!);
    at.next = this.#plan({ ...task, next: instruction('uncatch', at.slot, next) }, goal!);
  }

  /** Goals that are written as arguments of findall/3 and its kind are the clause's text too. */
  #argumentsWithConstants(name: string, args: readonly Term[]): readonly Term[] {
    if (args.length === 2 && name === 'is') return [args[0]!, withConstants(args[1]!)];
    if (args.length === 2 && COMPARISONS.has(name)) return args.map(withConstants);
    const closures = builtinOf(name, args.length)?.closures;
    if (closures === undefined || this.#scope.targetOf(name, args.length).procedure !== undefined) return args;
    return args.map((arg, index) =>
      arg instanceof Compound && closures.some(({ position, extra }) => position === index && extra === 0)
        ? new Compound(arg.functor, this.#argumentsWithConstants(arg.functor, arg.args))
        : arg,
    );
  }
}
