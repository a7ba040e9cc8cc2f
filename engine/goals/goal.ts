// The one goal compiler: guards, conditions, fluents' bodies, reactions' goals and queries all come through here.
import type { GoalOf } from '../../kb/program.ts';
import { NULL } from '../../logic/term.ts';
import { type Code } from '../codegen/code.ts';
import { local } from '../codegen/operand.ts';
import { type GoalCompiler, type Next, Scope, type Setting } from '../codegen/scope.ts';
import type { Plan } from '../plan.ts';
import { caught, missing } from '../runtime/faults.ts';
import type { Derived } from '../stores/derived.ts';
import { aggregate } from './aggregate.ts';
import { compare, evaluate } from './arithmetic.ts';
import { builtin } from './builtin.ts';
import { call } from './call.ts';
import { conditional, conjunction, disjunction, findall, negation, reasonOf, unification } from './control.ts';
import { window } from './window.ts';

export const compileGoal: GoalCompiler = (goal, scope, next) => {
  const noted: Next = (solved) => next(solved.because(() => reasonOf('goal', goal, solved)));
  switch (goal.kind) {
    case 'and':
      return conjunction(goal, scope, next);
    case 'or':
      return disjunction(goal, scope, next, !scope.setting.stepping);
    case 'if':
      return conditional(goal, scope, next);
    case 'not':
      return negation(goal, scope, next);
    case 'findall':
      return findall(goal, scope, next);
    case 'aggregate':
      return aggregate(goal, scope, next);
    case 'unify':
      return unification(goal, scope, next);
    case 'compare':
      return compare(goal, scope, noted);
    case 'is':
      return evaluate(scope, goal, goal.expression, (value) => scope.match(goal.result, value, noted));
    case 'builtin':
      return builtin(goal, scope, noted);
    case 'calendar':
      return calendar(goal, scope, noted);
    case 'call':
      return call(goal, scope, next);
    case 'window':
      return window(goal, scope, next);
    case 'span':
    case 'weekly':
      return (scope.plan.stored<Derived>(goal, unplanned) ?? unplanned()).read(
        scope,
        goal.kind === 'span' ? goal.keys : [],
        next,
      );
    default:
      return unplanned();
  }
};

function unplanned(): never {
  throw new Error('the checker let a goal through where it has no meaning');
}

function calendar(goal: GoalOf<'calendar'>, scope: Scope, next: Next): void {
  const { code, plan } = scope;
  const [time, ...fields] = goal.args;
  if (goal.name === 'now') return scope.match(time!, local(code, 'S.time'), next);
  const [reading, given] = [code.let('reading'), code.const('time', scope.js(time!))];
  code.line(`if (${given} === ${code.constant(NULL)}) ${code.call(missing, 'S', scope.site(goal))};`);
  code.line(`else try { ${reading} = ${code.constant(plan.calendar)}.read(${code.constant(goal.name)}, ${given}); }`);
  code.line(`catch (error) { ${code.call(caught, 'S', scope.site(goal), 'error')}; }`);
  code.if(`${reading} !== undefined`, () =>
    scope.matchAll(
      fields,
      fields.map((_, index) => local(code, `${reading}[${index}]`)),
      next,
    ),
  );
}

/** The scope at the start of a function. */
export function newScope(plan: Plan, code: Code, setting: Partial<Setting> = {}): Scope {
  return new Scope(plan, code, {
    compile: compileGoal,
    tense: 'now',
    ordered: true,
    exhaustive: false,
    hushed: false,
    metered: false,
    stepping: false,
    explains: plan.features.explains,
    joins: new Set(),
    ...setting,
  });
}
