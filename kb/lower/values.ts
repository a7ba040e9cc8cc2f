// Arithmetic, durations and counts.
import { evaluate, isEvaluable, withConstants } from '../../logic/arithmetic.ts';
import { Fault } from '../../logic/fault.ts';
import type { Syntax } from '../../logic/source.ts';
import { isNumber, NULL, Var, variablesOf, type Term } from '../../logic/term.ts';
import { misuse, Refusal } from '../report.ts';
import { callOf, placeOfName, quoted } from '../syntax.ts';

export function lowerExpression(syntax: Syntax): Term {
  const parts = [syntax];
  for (const part of parts) {
    if (part.term instanceof Var || isNumber(part.term) || part.term === NULL) continue;
    const call = callOf(part);
    if (!call) throw new Refusal('type', part, `${quoted(part)} is a list, where arithmetic needs a number`);
    if (isEvaluable(call.name, call.args.length)) parts.push(...part.args);
    else if (call.args.length > 0)
      throw new Refusal('type', placeOfName(part), `no arithmetic function is called ${call.key}`);
    else
      throw new Refusal(
        'type',
        part,
        `${quoted(part)} is text, where arithmetic needs a number`,
        'text is compared by ==, \\== and @<',
      );
  }
  return withConstants(syntax.term);
}

export function lowerNumber(syntax: Syntax, what: string): number {
  const expression = lowerExpression(syntax);
  if (variablesOf([expression]).length > 0) throw misuse(syntax, `${what} must be a constant`);
  try {
    const value = evaluate(expression);
    if (value !== undefined) return Number(value);
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    throw new Refusal('type', syntax, error.message);
  }
  throw new Refusal('type', syntax, `${what} cannot be null`);
}

export function lowerCount(syntax: Syntax, what: string): number {
  const count = lowerNumber(syntax, what);
  if (Number.isSafeInteger(count) && count > 0) return count;
  throw misuse(syntax, `${what} must be a whole number, 1 or more`);
}

/** In whole milliseconds. */
export function lowerFixedDuration(syntax: Syntax, what: string, least = 0): number {
  const duration = Math.floor(lowerNumber(syntax, what));
  if (duration >= least) return duration;
  throw misuse(syntax, `${what} must be at least ${least}ms`);
}

export const lowerDuration = (syntax: Syntax): Term =>
  variablesOf([syntax.term]).length > 0 ? lowerExpression(syntax) : lowerFixedDuration(syntax, 'a duration');
