import type { GoalOf } from '../../kb/program.ts';
import { builtinOf } from '../../logic/builtins/index.ts';
import { termOf } from '../../logic/term.ts';
import { equal, jsOf, named, tupleOf } from '../codegen/operand.ts';
import type { Next, Scope } from '../codegen/scope.ts';
import { caught, missing } from '../runtime/faults.ts';
import { callSolver } from './solver-call.ts';

/** Whether equality itself answers a built-in, and if so whether it asks for it or against it. */
const ASKS_FOR_EQUALITY = new Map([
  ['==', true],
  ['\\==', false],
  ['\\=', false],
]);

export function builtin(goal: GoalOf<'builtin'>, scope: Scope, next: Next): void {
  const { code } = scope;
  const { direct, metNull } = builtinOf(goal.name, goal.args.length)!;
  const output = direct?.mode.indexOf('-') ?? -1;
  const inputs = goal.args.filter((_, index) => index !== output).map((arg) => scope.valueOf(arg));
  if (direct === undefined || !inputs.every((input) => input !== undefined)) {
    return callSolver(goal, termOf(goal.name, goal.args), scope, next);
  }
  const wanted = ASKS_FOR_EQUALITY.get(goal.name);
  if (wanted !== undefined) {
    const same = equal(code, inputs[0]!, inputs[1]!);
    return code.if(typeof same === 'boolean' ? same === wanted : `${wanted ? '' : '!'}(${same})`, () => next(scope));
  }
  const result = named(code, code.let('v'));
  code.line(`try { ${result.js} = ${code.call(direct.run, ...inputs.map((input) => jsOf(code, input)))}; }`);
  code.line(`catch (error) { ${code.call(caught, 'S', scope.site(goal), 'error')}; }`);
  const succeeded = output < 0 ? result.js : `${result.js} !== undefined`;
  if (metNull !== undefined) {
    const args = output < 0 ? tupleOf(code, inputs) : `${tupleOf(code, inputs)}.toSpliced(${output}, 0, 0)`;
    code.line(`if (!(${succeeded}) && ${code.call(metNull, args)}) ${code.call(missing, 'S', scope.site(goal))};`);
  }
  code.if(succeeded, () => (output < 0 ? next(scope) : scope.match(goal.args[output]!, result, next)));
}
