// The states that a reasoner can start from. Neither may be illegal.
import { CompileError } from '../kb/diagnostic.ts';
import { dependencies } from '../kb/graph.ts';
import { goalsIn } from '../kb/walk.ts';
import { identitiesOf } from '../kb/identity.ts';
import { LimitExceeded } from '../logic/fault.ts';
import { termKey } from '../logic/order.ts';
import { termOf } from '../logic/term.ts';
import type { Owns } from '../engine/network.ts';
import { Abort, MODES } from '../engine/runtime/faults.ts';
import type { State } from '../engine/runtime/state.ts';
import type { Tuple } from '../engine/runtime/tuple.ts';
import { loadState, type Source } from '../engine/snapshot/load.ts';
import type { Compiled } from './compiled.ts';
import { addedSince, check } from './constraints.ts';

/** Throws CompileError for the first violation that is not excused. `which` says what state this is. */
function requireLegal(
  { laws, plan }: Compiled,
  state: State,
  which: string,
  mode: number,
  isExcused: (violation: Tuple) => boolean,
): void {
  const { constraints, predicates } = plan.program;
  const refusal = (message: string, { place } = constraints[0] ?? [...predicates.values()][0]!): CompileError =>
    new CompileError([{ severity: 'error', code: 'illegal', message, place }]);
  try {
    state.settle();
    state.checkMode = mode;
    check(state);
    state.checkMode = MODES.nullIsFault;
  } catch (error) {
    throw error instanceof Abort || error instanceof LimitExceeded
      ? refusal(`${which} cannot be checked: ${error.message}`)
      : error;
  }
  const violation = addedSince(state, 0).find((one) => !isExcused(one));
  const law = violation && laws.get(violation.relation.key)!;
  if (law) throw refusal(`${which} is illegal: ${law.describe(violation)}`, law.constraint);
}

/** Whether `weekly` hours hold is not known before the first input, whose step then judges what depends on them. */
function awaitsTheClock({ laws, plan }: Compiled, violation: Tuple): boolean {
  const graph = dependencies(plan.program);
  const weekly = graph.reaching(({ kind }) => kind === 'weekly');
  return goalsIn(laws.get(violation.relation.key)!.constraint.body).some((goal) =>
    graph.mayCall(goal).some((key) => weekly.has(key)),
  );
}

/** `owns` picks the dynamic facts, for one partition of a run. */
export function freshState(compiled: Compiled, owns?: Owns): State {
  const state = compiled.createState(owns);
  requireLegal(compiled, state, 'the starting state', MODES.abortsOnFault | MODES.nullIsFault, (violation) =>
    awaitsTheClock(compiled, violation),
  );
  return state;
}

/** A violation, as the same text under any version of the program that has its constraint. */
function nameOf({ laws, plan }: Compiled, violation: Tuple): string {
  const { place } = laws.get(violation.relation.key)!.constraint;
  return termKey(termOf(identitiesOf(plan.program).get(place)!, violation.relation.valuesOf(violation)));
}

/**
 * A state that is put together from saved ones. Observations may have left violations standing, but if `standing` is
 * given, no other violation is allowed. Gives those that there are.
 */
export function restoredState(
  compiled: Compiled,
  sources: readonly Source[],
  standing?: ReadonlySet<string>,
): { state: State; violations: Set<string> } {
  const state = loadState(compiled.plan, compiled, sources);
  const violations = new Set<string>();
  requireLegal(compiled, state, 'the present state', MODES.nullIsFault, (violation) => {
    const name = nameOf(compiled, violation);
    violations.add(name);
    return standing?.has(name) ?? true;
  });
  for (const violation of state.violations.take()) violation.relation.publish(state, violation);
  state.records.clear();
  return { state, violations };
}
