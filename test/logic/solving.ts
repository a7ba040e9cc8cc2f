import { readClauses, readTerm } from '../../logic/reader/read.ts';
import { Solver, type Host } from '../../logic/solver/solver.ts';
import { isCompound, Var, variablesOf, type Term } from '../../logic/term.ts';
import { substitute } from '../../logic/unify.ts';
import { writeTerm } from '../../logic/write.ts';

export const read = (text: string) => readTerm({ file: 'test', text }).term;

export const hostWith = (overrides: Partial<Host> = {}): Host => ({
  budget: { left: 20_000_000 },
  foreign: () => undefined,
  missing() {},
  mark: () => 0,
  undo() {},
  ...overrides,
});

export function solverOf(text: string) {
  const { clauses, errors } = readClauses({ file: 'test', text });
  if (errors.length > 0) throw errors[0];
  return new Solver(
    clauses.map(({ term }) =>
      isCompound(term, ':-', 2) ? { head: term.args[0], body: term.args[1] } : { head: term, body: 'true' },
    ),
  );
}

export const all = (solutions: Iterator<Term>) => [...{ [Symbol.iterator]: () => solutions }];

/** Without spaces, and with variables as v0, v1 and so on. */
export function show(term: Term) {
  const variables = variablesOf([term]);
  return writeTerm(substitute(term, (variable) => `v${variables.indexOf(variable)}`)).replaceAll(' ', '');
}

/** Each value of X in the goal, or `yes` if it has no X. */
export function answers(goal: string, program = '', host = hostWith()) {
  const term = read(goal);
  const template = variablesOf([term]).find((variable: Var) => variable.name === 'X') ?? 'yes';
  return all(solverOf(program).solve(term, template, host))
    .map(show)
    .join(' ');
}
