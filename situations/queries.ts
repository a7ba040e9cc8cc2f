// Goals asked of a running engine. Each is compiled like any other goal, against the indexes that there are.
import { runsInSolver } from '../kb/modes.ts';
import type { compileQuery } from '../kb/query.ts';
import { goalsIn } from '../kb/walk.ts';
import { Compound, type Term } from '../logic/term.ts';
import { arrayOf, Code } from '../engine/codegen/code.ts';
import { bridgeOf } from '../engine/goals/bridge.ts';
import { newScope } from '../engine/goals/goal.ts';
import type { Plan } from '../engine/plan.ts';
import { TupleSet } from '../engine/runtime/key-map.ts';
import type { Reasons } from '../engine/runtime/reason.ts';
import type { State } from '../engine/runtime/state.ts';

export type Query = ReturnType<typeof compileQuery>;

/** Is given the values of the query's shown variables, and says whether it has had enough. */
export type OnSolution = (values: readonly Term[], why: Reasons) => boolean;

export type Ask = (state: State, onSolution: OnSolution) => void;

export function writeQuery(plan: Plan, code: Code, { goal, shown, joins, safe }: Query): string {
  return code.function('ask', ['S', 'onSolution'], () => {
    const scope = newScope(plan, code, { joins });
    if (!safe) return bridgeOf(scope).prepare(goal, scope);
    const stop = code.exitBy('return;');
    scope.solve(goal, (solved) => {
      // A variable that only some branches bind is left open in the others.
      const values = shown.map((variable) =>
        solved.valueOf(variable) ? solved.js(variable) : code.constant(variable),
      );
      code.if(`onSolution(${arrayOf(values)}, ${arrayOf(solved.known.reasons)})`, () => code.exit(stop));
    });
  });
}

export function compileAsk(plan: Plan, query: Query): Ask {
  const { goal, shown, safe } = query;
  if (!safe) {
    const bridge = bridgeOf(newScope(plan, new Code()));
    const [term, site] = [bridge.termOf(goal), { place: goal.place, hushed: false }];
    return (state, onSolution) => {
      for (const values of bridge.solutions(state, site, term, new Compound('answer', shown), true))
        if (onSolution(values, undefined)) return;
    };
  }
  const ask = plan.compileLate((code) => writeQuery(plan, code, query)) as Ask;
  // Relations are sets. Only Prolog's own search, and a window's equal events, give a solution twice.
  const mayRepeat = goalsIn(goal).some(
    (part) =>
      part.kind === 'window' ||
      part.kind === 'builtin' ||
      (part.kind === 'call' && runsInSolver(plan.program, plan.program.predicates.get(part.predicate)!)),
  );
  if (mayRepeat) return ask;
  return (state, onSolution) => {
    const seen = new TupleSet();
    ask(state, (values, why) => seen.add([...values]) && onSolution(values, why));
  };
}
