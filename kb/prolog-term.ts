import { Compound, type Term, termOf } from '../logic/term.ts';
import type { Goal, Program } from './program.ts';

/** The kinds of goal that Prolog has too. */
export const PROLOG_KINDS: ReadonlySet<string> = new Set<Goal['kind']>([
  'and',
  'or',
  'if',
  'not',
  'findall',
  'cut',
  'unify',
  'compare',
  'is',
  'builtin',
  'call',
]);

/** A goal as the solver takes it. `other` spells the parts that are not of PROLOG_KINDS. */
export function prologTermOf(program: Program, whole: Goal, other: (goal: Goal) => Term): Term {
  const chain = (functor: string, goals: readonly Goal[], empty: string): Term =>
    goals.length === 0 ? empty : goals.map(spell).reduceRight((rest, part) => new Compound(functor, [part, rest]));
  const spell = (goal: Goal): Term => {
    switch (goal.kind) {
      case 'and':
        return chain(',', goal.goals, 'true');
      case 'or':
        return chain(';', goal.goals, 'fail');
      case 'if':
        return termOf(';', [termOf('->', [spell(goal.condition), spell(goal.ifTrue)]), spell(goal.ifFalse)]);
      case 'not':
        return termOf('\\+', [spell(goal.goal)]);
      case 'findall':
        return termOf('findall', [goal.template, spell(goal.goal), goal.result]);
      case 'cut':
        return '!';
      case 'unify':
        return termOf('=', [goal.left, goal.right]);
      case 'compare':
        return termOf(goal.operator, [goal.left, goal.right]);
      case 'is':
        return termOf('is', [goal.result, goal.expression]);
      case 'builtin':
        return termOf(goal.name, goal.args);
      case 'call':
        return termOf(program.predicates.get(goal.predicate)!.name, goal.args);
      default:
        return other(goal);
    }
  };
  return spell(whole);
}
