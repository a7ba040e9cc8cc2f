// Which variables a goal needs, and which it binds.
import type { Goal, GoalOf, Key, Program } from '../../kb/program.ts';
import { Var, variablesOf } from '../../logic/term.ts';
import { variablesIn } from './syntax.ts';

const BINDING_BUILTINS = new Set(['member', 'length']);

/** The arguments that some clause of a condition leaves for its caller to bind. */
function callerBound({ predicate, args }: GoalOf<'call'>, program: Program, open: readonly Key[]): Var[] {
  const { kind, clauses } = program.predicates.get(predicate)!;
  if (kind !== 'condition' || open.includes(predicate)) return [];
  return clauses.flatMap((clause) => {
    const bound = boundByGoal(clause.body, program, [...open, predicate]);
    return variablesOf(args.filter((_, i) => clause.args[i] instanceof Var && !bound.includes(clause.args[i])));
  });
}

/** `open` holds the conditions that are being looked into. */
export function inputsOf(goal: Goal, program: Program, open: readonly Key[] = []): Var[] {
  if (goal.kind === 'is') return variablesOf([goal.expression]);
  if (goal.kind === 'call') return callerBound(goal, program, open);
  const isTest =
    goal.kind === 'builtin' ? !BINDING_BUILTINS.has(goal.name) : goal.kind === 'compare' || goal.kind === 'not';
  return isTest ? variablesIn(goal) : [];
}

/** The variables that every solution binds. */
export function boundByGoal(goal: Goal, program: Program, open: readonly Key[] = []): Var[] {
  const by = (...goals: readonly Goal[]) => goals.flatMap((each) => boundByGoal(each, program, open));
  const inAll = (branches: Var[][]) =>
    variablesIn(goal).filter((variable) => branches.every((bound) => bound.includes(variable)));
  if (goal.kind === 'and') return by(...goal.goals);
  if (goal.kind === 'or') return inAll(goal.goals.map((branch) => by(branch)));
  if (goal.kind === 'if') return inAll([by(goal.condition, goal.ifTrue), by(goal.ifFalse)]);
  const inputs = inputsOf(goal, program, open);
  return variablesIn(goal).filter((variable) => !inputs.includes(variable));
}
