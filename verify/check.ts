// Everything that can be said of a rule base at once: its errors, and its anomalies. No solver and no Node API.
import { analyse, CompileError, type CompileOptions } from '../kb/compile.ts';
import type { Diagnostic } from '../kb/diagnostic.ts';
import type { Program } from '../kb/program.ts';
import { inSourceOrder } from '../kb/report.ts';
import { isFluent } from '../kb/walk.ts';
import { compiledFor } from '../situations/compiled.ts';
import { Reasoner } from '../situations/reasoner.ts';
import { deadRules } from './anomalies/dead-rules.ts';
import { orderDependentReactions } from './anomalies/order-dependent.ts';
import { redundantRules } from './anomalies/redundant.ts';
import { rulesOf } from './anomalies/rules.ts';
import { typeClashes } from './anomalies/type-clashes.ts';
import { unboundedRules } from './anomalies/unbounded.ts';

/** Only an engine can tell whether the starting state is legal. With no fluent and no constraint, it is. */
function startingErrors(program: Program): readonly Diagnostic[] {
  if (program.constraints.length === 0 && ![...program.predicates.values()].some(isFluent)) return [];
  try {
    new Reasoner(compiledFor(program, { explains: false, queries: [] }));
    return [];
  } catch (error) {
    if (error instanceof CompileError) return error.diagnostics;
    throw error;
  }
}

function anomaliesOf(program: Program): Diagnostic[] {
  const clashes = typeClashes(program);
  const { warnings, dead } = deadRules(program, (rule) => clashes.get(rule)!.length > 0);
  const live = rulesOf(program).filter((rule) => !dead.has(rule));
  return [
    ...[...clashes.values()].flat(),
    ...warnings,
    ...redundantRules(program, live),
    ...unboundedRules(program, rulesOf(program)),
    ...orderDependentReactions(program, live),
  ];
}

/** The errors and warnings of a rule base in source order, and its program if there is no error. */
export function check(text: string, options?: CompileOptions): { program?: Program; diagnostics: Diagnostic[] } {
  const { program, diagnostics } = analyse(text, options);
  if (!program) return { diagnostics };
  const errors = startingErrors(program);
  const all = inSourceOrder([...errors, ...diagnostics, ...anomaliesOf(program)]);
  return errors.length > 0 ? { diagnostics: all } : { program, diagnostics: all };
}
