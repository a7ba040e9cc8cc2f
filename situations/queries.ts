// Goals asked of a running engine. Each is compiled like any other goal, against the indexes that there are.
import { runsInSolver } from '../kb/modes.ts';
import { compileQuery } from '../kb/query.ts';
import { goalsIn } from '../kb/walk.ts';
import { toValue, type Value } from '../logic/json.ts';
import type { OutputRecord } from '../engine/records.ts';
import { caught } from '../engine/runtime/faults.ts';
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

export function writeQuery(plan: Plan, code: Code, { goal, shown, joins, safe }: Query, spread = false): string {
  return code.function('ask', ['S', 'onSolution'], () => {
    const scope = newScope(plan, code, { joins, spread, metered: true });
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

export function compileAsk(plan: Plan, query: Query, spread = false): Ask {
  const { goal, shown, safe } = query;
  if (!safe) {
    const bridge = bridgeOf(newScope(plan, new Code(), { spread, metered: true }));
    const [term, site] = [bridge.termOf(goal), { place: goal.place, hushed: false }];
    return (state, onSolution) => {
      for (const values of bridge.solutions(state, site, term, new Compound('answer', shown), true))
        if (onSolution(values, undefined)) return;
    };
  }
  const search = plan.compileLate((code) => writeQuery(plan, code, query, spread)) as Ask;
  const ask: Ask = (state, onSolution) => {
    state.beginSearch();
    try {
      search(state, onSolution);
    } catch (error) {
      caught(state, { place: goal.place, hushed: false }, error);
    } finally {
      state.searches--;
    }
  };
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

const MOST_KEPT = 256;

/** Answers goals given as text, and keeps the code of the latest. */
export class Questions {
  readonly #plan: Plan;
  readonly #compiled = new Map<string, { shown: Query['shown']; ask: Ask }>();

  constructor(plan: Plan) {
    this.#plan = plan;
  }

  /** `states` are those of all the run's partitions. */
  ask(
    goal: string,
    states: readonly State[],
    limit: number,
  ): { solutions: Record<string, Value>[]; faults: OutputRecord[] } {
    const { shown, ask } = this.#prepared(goal, states.length > 1);
    const state = states[0]!;
    const first = state.records.size;
    const solutions: Record<string, Value>[] = [];
    state.peers = states;
    ask(
      state,
      (values) =>
        solutions.push(Object.fromEntries(shown.map(({ name }, index) => [name, toValue(values[index]!)]))) >= limit,
    );
    const faults = state.records.since(first);
    state.records.size = first;
    return { solutions, faults };
  }

  #prepared(goal: string, spread: boolean): { shown: Query['shown']; ask: Ask } {
    const name = `${spread} ${goal}`;
    let prepared = this.#compiled.get(name);
    if (prepared === undefined) {
      const query = compileQuery(this.#plan.program, goal);
      if (this.#compiled.size === MOST_KEPT) this.#compiled.clear();
      this.#compiled.set(name, (prepared = { shown: query.shown, ask: compileAsk(this.#plan, query, spread) }));
    }
    return prepared;
  }
}
