// Notes where a reaction's steps, or its `ensure`, found no solution, so that a rollback can say which goal it was.
import type { Goal } from '../kb/program.ts';
import { variablesIn } from '../kb/walk.ts';
import { placeText, textAt } from '../logic/source.ts';
import { writeTerm } from '../logic/write.ts';
import { arrayOf, objectOf } from '../engine/codegen/code.ts';
import { tupleOf } from '../engine/codegen/operand.ts';
import { type GoalCompiler, isAnonymous } from '../engine/codegen/scope.ts';
import { giveUp } from '../engine/runtime/reason.ts';
import type { DeadEnd } from '../engine/runtime/state.ts';

/** As in `B >= N fails, where B = 30, N = 70`. */
function obstacleOf({ place, names, values }: DeadEnd): string {
  const bindings = names.map((name, index) => `${name} = ${writeTerm(values[index]!)}`);
  return `${textAt(place)} fails${bindings.length > 0 ? `, where ${bindings.join(', ')}` : ''}`;
}

export const describeDeadEnd = (deadEnd: DeadEnd): string => `${obstacleOf(deadEnd)} (${placeText(deadEnd.place)})`;

const CANNOT_FAIL = new Set<Goal['kind']>(['and', 'assert', 'retractall', 'emit', 'send']);

export const notingDeadEnds =
  (compile: GoalCompiler): GoalCompiler =>
  (goal, scope, next) => {
    if (CANNOT_FAIL.has(goal.kind)) return compile(goal, scope, next);
    const { code, setting, known } = scope;
    const solved = code.let('solved', 'false');
    const before = setting.explains && code.const('before', 'S.alternatives.length');
    compile(goal, scope, (after) => {
      code.line(`${solved} = true;`);
      next(after);
    });
    const shown = variablesIn(goal).filter((variable) => !isAnonymous(variable) && scope.valueOf(variable));
    const [place, names] = [code.constant(goal.place), code.constant(shown.map(({ name }) => name))];
    const deadEnd = objectOf({ place, names, values: tupleOf(code, scope.values(shown)) });
    // The first to be noted is the innermost, which says the most.
    code.line(`if (!${solved}) S.deadEnd ??= ${deadEnd};`);
    code.if(before && `!${solved} && S.alternatives.length === ${before}`, () => {
      code.line(
        `${code.call(giveUp, 'S.alternatives', code.call(obstacleOf, deadEnd), place, arrayOf(known.reasons))};`,
      );
    });
  };
