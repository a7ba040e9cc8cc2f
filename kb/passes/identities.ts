import { variablesOf } from '../../logic/term.ts';
import type { Draft } from '../draft.ts';
import { boundAfter, boundByMatch, NOTHING_BOUND } from '../modes.ts';
import { goalsIn, variablesIn } from '../walk.ts';

/** A violation is one binding of its body's variables; an aggregate's result counts only if the head shows it. */
export function identifyViolations({ program }: Draft): void {
  program.constraints = program.constraints.map((constraint) => {
    const { args, pattern, body } = constraint;
    const parts = pattern ? [pattern, body] : [body];
    const bound = boundAfter(program, body, pattern ? boundByMatch(program, pattern) : NOTHING_BOUND)!;
    const results = variablesOf(
      parts.flatMap(goalsIn).flatMap((goal) => (goal.kind === 'aggregate' ? [goal.result] : [])),
    );
    const shown = variablesOf(args);
    const identity = variablesOf(parts.flatMap((part) => variablesIn(part))).filter(
      (variable) => bound.has(variable) && (shown.includes(variable) || !results.includes(variable)),
    );
    return { ...constraint, identity };
  });
}
