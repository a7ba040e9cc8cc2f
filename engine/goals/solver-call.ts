// The way from generated code into the Prolog solver, for helpers and for built-ins with no direct form.
import type { Goal } from '../../kb/program.ts';
import { type Term, Var, variablesOf } from '../../logic/term.ts';
import { jsOf, local, named, structure } from '../codegen/operand.ts';
import type { Next, Scope } from '../codegen/scope.ts';
import { bridgeOf } from './bridge.ts';
import { outputsOf } from './control.ts';

export function callSolver(goal: Goal, term: Term, scope: Scope, next: Next): void {
  const { code, setting } = scope;
  const bridge = bridgeOf(scope);
  bridge.prepare(goal, scope);
  const outputs = outputsOf(goal, scope);
  const open = variablesOf([term]).filter((variable) => scope.valueOf(variable) === undefined);
  const holes = scope.bind(
    open,
    open.map((variable) => named(code, code.const('hole', code.create(Var, code.constant(variable.name))))),
  );
  const template = jsOf(code, structure('answer', holes.values(outputs)));
  const answer = code.name('answer');
  const mark = setting.stepping ? code.const('mark', 'S.trail.size') : undefined;
  code.block(
    `for (const ${answer} of ${code.constant(bridge)}.solutions(S, ${scope.site(goal)}, ${holes.js(term)}, ${template}))`,
    () => {
      scope.matchAll(
        outputs,
        outputs.map((_, index) => local(code, `${answer}[${index}]`)),
        next,
      );
    },
  );
  if (mark !== undefined) code.line(`S.trail.undo(${mark});`);
}
