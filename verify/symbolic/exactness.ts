// The variables that only ever hold exact integers, such as a counter in a fact: arithmetic on them never rounds.
// An input is never one, as even an integer field may hold a double such as 1.0e30.
import { memoised } from '../../kb/memo.ts';
import type { Program } from '../../kb/program.ts';
import { nodesIn, outlinesOf, partsOf, termsOf } from '../../kb/walk.ts';
import { Compound, type Term, Var, variablesOf } from '../../logic/term.ts';

const KEEPS_EXACT = new Set(['+', '-', '*', '//', 'div', 'mod', 'rem', 'min', 'max', 'abs']);
const BINDS_NOTHING = new Set(['compare', 'emit', 'send', 'retractall']);

export const exactness: (program: Program) => (expression: Term) => boolean = memoised((program: Program) => {
  const loose = new Set<Var | string>(variablesOf(outlinesOf(program).flatMap(({ args }) => args)));
  const isExact = (term: Term): boolean => {
    if (term instanceof Compound) return KEEPS_EXACT.has(term.functor) && term.args.every(isExact);
    return term instanceof Var ? !loose.has(term) : typeof term === 'bigint' || Number.isSafeInteger(term);
  };
  const loosen = (terms: readonly Term[]): void => variablesOf(terms).forEach((variable) => loose.add(variable));
  const store = (key: string, args: readonly Term[]): void =>
    args.forEach((arg, index) => (arg instanceof Compound || !isExact(arg)) && loose.add(`${key} ${index}`));

  for (const { key, facts } of program.predicates.values()) for (const { args } of facts) store(key, args);
  const nodes = partsOf(program).flatMap(nodesIn);
  for (let size = -1; size < loose.size;) {
    size = loose.size;
    for (const node of nodes) {
      if (BINDS_NOTHING.has(node.kind)) continue;
      if (node.kind === 'assert') store(node.predicate, node.args);
      else if (node.kind === 'is') loosen(isExact(node.expression) ? [] : [node.result]);
      else if ('predicate' in node && program.predicates.get(node.predicate)!.clauses.length === 0)
        loosen(node.args.filter((arg, index) => arg instanceof Compound || loose.has(`${node.predicate} ${index}`)));
      else loosen(termsOf(node));
    }
  }
  return isExact;
});
