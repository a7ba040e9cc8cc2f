// When a goal is ready to run, and what is ground after it.
//
// Invariants:
// - Binding more variables never makes a ready goal unready.
// - The sets given back include the set that was given, and never the locals of `\+`, `findall` or `aggregate`.
// - A branch that can only fail, as the else of `once/1` does, counts as grounding everything.
import { builtinOf } from '../logic/builtins/index.ts';
import { Compound, indicator, isCompound, Var, variablesOf, type Term } from '../logic/term.ts';
import { CallModes } from './call-modes.ts';
import { dependencies } from './graph.ts';
import { memoised } from './memo.ts';
import type { Clause, Goal, GoalOf, Pattern, Predicate, Program } from './program.ts';
import { outlinesOf, ownGoalsIn, singletonsOf, subgoals, termsInOutline, termsOf, termsOfSpec } from './walk.ts';

export type Bound = ReadonlySet<Var>;

export const NOTHING_BOUND: Bound = new Set();

export const isGround = (terms: readonly Term[], bound: Bound): boolean =>
  variablesOf(terms).every((variable) => bound.has(variable));

export function binding(bound: Bound, terms: readonly Term[]): Bound {
  const added = variablesOf(terms).filter((variable) => !bound.has(variable));
  return added.length === 0 ? bound : new Set([...bound, ...added]);
}

const cuts = memoised(({ clauses }: Predicate) =>
  clauses.some(({ body }) => ownGoalsIn(body).some(({ kind }) => kind === 'cut')),
);

export function runsInSolver(program: Program, predicate: Predicate): boolean {
  if (predicate.kind !== 'action') return predicate.kind === 'helper';
  return cuts(predicate) || dependencies(program).isRecursive(predicate.key);
}

export const STEP_KINDS: ReadonlySet<string> = new Set<Goal['kind']>([
  'assert',
  'retract',
  'retractall',
  'forall',
  'emit',
  'send',
  'concurrently',
]);

/** Whether a goal is or holds a step, a cut or a call of an action. */
export function isBarrier(program: Program, goal: Goal): boolean {
  if (goal.kind === 'call') return program.predicates.get(goal.predicate)?.kind === 'action';
  return goal.kind === 'cut' || STEP_KINDS.has(goal.kind) || subgoals(goal).some((part) => isBarrier(program, part));
}

/** How far a conjunction gets: the goals that can run, in order, what they bind, and those that then still wait. */
export function advance(
  program: Program,
  goals: readonly Goal[],
  bound: Bound,
): { order: readonly Goal[]; bound: Bound; waiting: readonly Goal[] } {
  const order: Goal[] = [];
  const waiting: Goal[] = [];
  let blocked = false;
  for (const goal of goals) {
    if (blocked || (waiting.length > 0 && isBarrier(program, goal))) break;
    waiting.push(goal);
    // Only the newcomer can be ready, until something runs.
    for (let index = waiting.length - 1; index < waiting.length; index++) {
      const after = boundAfter(program, waiting[index]!, bound);
      if (after === undefined) continue;
      order.push(...waiting.splice(index, 1));
      bound = after;
      index = -1;
    }
    blocked = waiting.length > 0 && isBarrier(program, goal);
  }
  return { order, bound, waiting };
}

/** The goals in the order to run them: always the first that is ready. Undefined if one never is. */
export function schedule(program: Program, goals: readonly Goal[], bound: Bound): readonly Goal[] | undefined {
  const { order, waiting } = advance(program, goals, bound);
  return waiting.length === 0 ? order : undefined;
}

/** What is ground after a goal; undefined if it is not ready to run. */
export function boundAfter(program: Program, goal: Goal, bound: Bound): Bound | undefined {
  const given = (inputs: readonly Term[], outputs: readonly Term[] = []): Bound | undefined =>
    isGround(inputs, bound) ? binding(bound, outputs) : undefined;
  switch (goal.kind) {
    case 'and': {
      const progress = advance(program, goal.goals, bound);
      return progress.waiting.length === 0 ? progress.bound : undefined;
    }
    case 'or':
    case 'if':
      return afterBranches(program, goal, bound);
    case 'not':
      return given(goal.keys) && boundAfter(program, goal.goal, bound) && bound;
    case 'findall': {
      const inner = given(goal.keys) && boundAfter(program, goal.goal, bound);
      return inner && isGround([goal.template], inner) ? binding(bound, [goal.result]) : undefined;
    }
    case 'forall': {
      const inner = given(goal.keys) && boundAfter(program, goal.goal, bound);
      return inner && boundAfter(program, goal.steps, inner) && bound;
    }
    case 'aggregate': {
      const inner = boundAfter(program, goal.goal, bound);
      const ready = inner && isGround([...goal.keys, ...goal.specs.flatMap(termsOfSpec)], inner);
      return ready ? binding(bound, [...goal.keys, goal.result]) : undefined;
    }
    case 'concurrently': {
      const results = goal.parts.map((part) => boundAfter(program, part, bound));
      return results.every((result) => result !== undefined)
        ? binding(
            bound,
            results.flatMap((result) => [...result]),
          )
        : undefined;
    }
    case 'unify':
      return afterUnifying(goal.left, goal.right, bound);
    case 'is':
      return given([goal.expression], [goal.result]);
    case 'call':
      return afterCall(program, goal, bound);
    case 'builtin':
      return afterBuiltin(goal, bound);
    case 'calendar':
      return given(goal.name === 'now' ? [] : goal.args.slice(0, 1), goal.args);
    case 'span':
      return binding(bound, goal.keys);
    case 'window':
    case 'retract':
      return binding(bound, termsOf(goal));
    case 'compare':
    case 'assert':
    case 'emit':
    case 'send':
      return given(termsOf(goal));
    default:
      return bound;
  }
}

export function onlyFails(goal: Goal): boolean {
  if (goal.kind === 'or') return goal.goals.every(onlyFails);
  return goal.kind === 'and' && goal.goals.some(onlyFails);
}

/** Each branch as the goals that it runs one after the other. */
export function branchesOf(goal: GoalOf<'or' | 'if'>): (readonly Goal[])[] {
  return goal.kind === 'if' ? [[goal.condition, goal.ifTrue], [goal.ifFalse]] : goal.goals.map((branch) => [branch]);
}

function afterBranches(program: Program, goal: GoalOf<'or' | 'if'>, bound: Bound): Bound | undefined {
  const results: Bound[] = [];
  for (const branch of branchesOf(goal)) {
    const after = branch.reduce<Bound | undefined>(
      (before, part) => before && boundAfter(program, part, before),
      bound,
    );
    if (after === undefined) return undefined;
    if (!branch.some(onlyFails)) results.push(after);
  }
  const always = (variable: Var): boolean => results.every((result) => result.has(variable));
  // A variable that only some branches bind would be neither known nor free afterwards: wait until it is known.
  if (goal.shared?.some((variable) => !always(variable) && results.some((result) => result.has(variable)))) {
    return undefined;
  }
  return binding(bound, [...(results[0] ?? [])].filter(always));
}

function afterUnifying(left: Term, right: Term, bound: Bound): Bound | undefined {
  let equations: [Term, Term][] = [];
  const pending: [Term, Term][] = [[left, right]];
  for (const [a, b] of pending) {
    if (a instanceof Compound && b instanceof Compound && a.functor === b.functor && a.args.length === b.args.length) {
      a.args.forEach((arg, index) => pending.push([arg, b.args[index]!]));
    } else equations.push([a, b]);
  }
  while (equations.length > 0) {
    const known = bound;
    const solved = new Set(equations.filter((sides) => sides.some((side) => isGround([side], known))));
    if (solved.size === 0) return undefined;
    bound = binding(bound, [...solved].flat());
    equations = equations.filter((sides) => !solved.has(sides));
  }
  return bound;
}

const TESTERS: ReadonlySet<string> = new Set(['\\+/1', 'not/1', 'forall/2']);
const COLLECTORS: ReadonlySet<string> = new Set(['findall', 'bagof', 'setof', 'aggregate_all']);

/** The variables of a goal that `bagof/3` and `setof/3` group by, if the template does not have them. */
function freeVariables(goal: Term): Var[] {
  if (!isCompound(goal, '^', 2)) return variablesOf([goal]);
  const hidden = variablesOf([goal.args[0]!]);
  return freeVariables(goal.args[1]!).filter((variable) => !hidden.includes(variable));
}

/** The variables of a Prolog goal, without those that are local to `\+`, `setof/3` and the like. */
export function exposedBy(goal: Term): Var[] {
  if (!(goal instanceof Compound)) return variablesOf([goal]);
  const { functor, args } = goal;
  if (functor === '^' && args.length === 2) return exposedBy(args[1]!);
  if (TESTERS.has(indicator(functor, args.length))) return [];
  const closures = builtinOf(functor, args.length)?.closures?.filter(({ extra }) => extra === 0) ?? [];
  if (closures.length > 0 && COLLECTORS.has(functor)) {
    const template = variablesOf([args[0]!]);
    const free = functor === 'bagof' || functor === 'setof' ? freeVariables(args[1]!) : [];
    const groups = exposedBy(args[1]!).filter((variable) => free.includes(variable) && !template.includes(variable));
    return [...groups, ...variablesOf(args.slice(2))];
  }
  return args.flatMap((arg, index) =>
    closures.some(({ position }) => position === index) ? exposedBy(arg) : variablesOf([arg]),
  );
}

const neverSucceeds = (goal: Term): boolean => goal === 'fail' || goal === 'false' || isCompound(goal, 'throw', 1);

/** Either the goal or the recovery gives the results, and the ball is bound only if the recovery runs. */
function afterCatch([goal, ball, recovery]: readonly Term[], shared: readonly Var[], bound: Bound): Bound | undefined {
  const own = exposedBy(goal!);
  const results = own.filter((variable) => neverSucceeds(recovery!) || shared.includes(variable));
  const inputs = variablesOf([ball!, recovery!]).filter(
    (variable) => shared.includes(variable) && !own.includes(variable),
  );
  return isGround(inputs, bound) ? binding(bound, results) : undefined;
}

/** An argument that the built-in only looks at, as `\\==` does, waits for the variables that are used elsewhere. */
function afterBuiltin({ name, args, wraps, shared = [] }: GoalOf<'builtin'>, bound: Bound): Bound | undefined {
  if (wraps) return binding(bound, shared);
  const { modes, closures = [] } = builtinOf(name, args.length)!;
  if (closures.some(({ position }) => args[position] instanceof Var && !bound.has(args[position]))) return undefined;
  if (name === 'catch') return afterCatch(args, shared, bound);
  const template = COLLECTORS.has(name) ? variablesOf(args.slice(0, 1)) : [];
  const groups = name === 'bagof' || name === 'setof' ? freeVariables(args[1]!) : [];
  const keys = shared.filter((variable) => !template.includes(variable));
  const marked = (mode: string, letter: string): Term[] => args.filter((_, index) => mode[index] === letter);
  const inspected = (mode: string): Var[] =>
    variablesOf(marked(mode, '?')).filter((variable) => keys.includes(variable) && !groups.includes(variable));
  const fitting = modes.filter((mode) => isGround([...marked(mode, '+'), ...inspected(mode)], bound));
  if (fitting.length === 0) return undefined;
  return binding(bound, [
    ...fitting.flatMap((mode) => marked(mode, '-')),
    ...groups.filter((key) => keys.includes(key)),
  ]);
}

const singletons = memoised(
  (program: Program) => new Set(outlinesOf(program).flatMap((outline) => singletonsOf(termsInOutline(outline)))),
);

const isSingleton = (program: Program, term: Term): boolean =>
  term instanceof Var && (singletons(program).has(term) || term.name === '_');

/** A mode has a letter for each argument: `+` is ground, `-` must be ground afterwards, and `_` is of no interest. */
export function clauseWorks(program: Program, { args, body }: Clause, mode: string): boolean {
  const inputs = args.filter((_, index) => mode[index] === '+');
  const after = boundAfter(program, body, binding(NOTHING_BOUND, inputs));
  const isSettled = (arg: Term, index: number): boolean =>
    variablesOf([arg]).every(
      (variable) => after!.has(variable) || (mode[index] === '_' && isSingleton(program, variable)),
    );
  return after !== undefined && args.every(isSettled);
}

const callModes = memoised(
  (program: Program) =>
    new CallModes(({ clauses }, mode) => clauses.every((clause) => clauseWorks(program, clause, mode))),
);

function afterCall(program: Program, { predicate: key, args }: GoalOf<'call'>, bound: Bound): Bound | undefined {
  const predicate = program.predicates.get(key)!;
  const isChecked =
    predicate.kind === 'condition' || (predicate.kind === 'action' && !runsInSolver(program, predicate));
  if (!isChecked) return binding(bound, args);
  const strict = args.map((arg) => (isGround([arg], bound) ? '+' : '-'));
  if (callModes(program).allows(predicate, strict.join(''))) return binding(bound, args);
  const lenient = strict.map((letter, index) => (letter === '-' && isSingleton(program, args[index]!) ? '_' : letter));
  if (!callModes(program).allows(predicate, lenient.join(''))) return undefined;
  return binding(
    bound,
    args.filter((_, index) => lenient[index] === '-'),
  );
}

/** What every match binds by itself: by its events, `at` and contexts. For what `where` adds, see `boundByMatch`. */
export const patternVariables: (pattern: Pattern) => Bound = memoised((pattern: Pattern) =>
  matchBinds(pattern, NOTHING_BOUND, (_, bound) => bound),
);

/** What is ground after a match, given what its `where` goals see from outside: also what those goals bind. */
export function boundByMatch(program: Program, pattern: Pattern, bound: Bound = NOTHING_BOUND): Bound {
  return matchBinds(pattern, bound, (goal, before) => boundAfter(program, goal, before) ?? before);
}

function matchBinds(pattern: Pattern, seen: Bound, afterGoal: (goal: Goal, bound: Bound) => Bound): Bound {
  const after = (part: Pattern, bound = seen): Bound => matchBinds(part, bound, afterGoal);
  const inAtLeast = (count: number, parts: readonly Pattern[]): Bound => {
    const results = parts.map((part) => after(part));
    const all = new Set(results.flatMap((result) => [...result]));
    return new Set([...all].filter((variable) => results.filter((result) => result.has(variable)).length >= count));
  };
  switch (pattern.kind) {
    case 'where':
      return afterGoal(pattern.goal, after(pattern.pattern));
    case 'at':
      return binding(after(pattern.pattern), termsOf(pattern));
    case 'within':
      return after(pattern.pattern);
    case 'inside':
      return after(pattern.pattern, binding(seen, pattern.context.args));
    case 'or':
      return inAtLeast(2, [pattern.left, pattern.right]);
    case 'any':
      return inAtLeast(pattern.patterns.length - pattern.count + 1, pattern.patterns);
    case 'and':
    case 'relation':
      return inAtLeast(1, [pattern.left, pattern.right]);
    case 'seq':
      return after(pattern.right, after(pattern.left));
    case 'deadline':
      return after(pattern.left);
    case 'lookback':
      return after(pattern.right);
    case 'times': {
      const each = after(pattern.pattern);
      return binding(
        seen,
        pattern.keys.filter((key) => each.has(key)),
      );
    }
    default:
      return binding(seen, termsOf(pattern));
  }
}
