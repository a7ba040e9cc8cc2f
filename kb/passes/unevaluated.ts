// Arithmetic where only `is` would evaluate it.
import type { Place } from '../../logic/source.ts';
import { Compound, isNumber, Var, type Term } from '../../logic/term.ts';
import { writeTerm } from '../../logic/write.ts';
import type { Draft } from '../draft.ts';
import { goalsIn, partsOf, subtermsOf } from '../walk.ts';

const OPERATORS: ReadonlySet<string> = new Set(['+', '-', '*', '/', '//', 'mod', '**']);

const isOperation = (term: Term): term is Compound =>
  term instanceof Compound && term.args.length === 2 && OPERATORS.has(term.functor);

/** `Key-Value` and `Year/Month/Day` are usual ways to pair values, so those two need a number to count. */
function looksLikeArithmetic(term: Term): boolean {
  if (!isOperation(term)) return false;
  const parts = subtermsOf([term]);
  return (
    parts.every((part) => part instanceof Var || isNumber(part) || isOperation(part)) &&
    parts.some((part) => isNumber(part) || (isOperation(part) && part.functor !== '-' && part.functor !== '/'))
  );
}

export function warnOfUnevaluated({ program, report }: Draft): void {
  const check = (args: readonly Term[], place: Place): void => {
    const found = args.find(looksLikeArithmetic);
    if (found === undefined) return;
    const text = writeTerm(found);
    report.warn(
      'unevaluated',
      place,
      `${text} is given as a term, not as its value`,
      `write Value is ${text} in the body, and give Value`,
    );
  };
  for (const { rules } of program.events.values()) for (const { args, place } of rules) check(args, place);
  for (const goal of partsOf(program).flatMap(goalsIn)) {
    if (goal.kind === 'emit' || goal.kind === 'assert') check(goal.args, goal.place);
    else if (goal.kind === 'send' && goal.message instanceof Compound)
      check([goal.message, ...goal.message.args], goal.place);
  }
}
