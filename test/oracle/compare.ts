// Runs a scenario on the oracle and on the engine.
import type { OutputRecord } from '../../engine/records.ts';
import { analyse, Engine } from '../../index.ts';
import type { Program } from '../../kb/program.ts';
import { writeAtom } from '../../logic/write.ts';
import type { Input } from './clock.ts';
import type { Scenario } from './generators/scenarios.ts';
import { oracle } from './oracle.ts';
import { linesOf, stateLine, stateOf, surplus } from './outcome.ts';
import { Undetermined } from './run.ts';

export type Comparison =
  | { readonly kind: 'agreed'; readonly occurred: ReadonlySet<string> }
  | { readonly kind: 'invalid' | 'undetermined' | 'crashed' | 'differed'; readonly why: string };

function engineLines(program: Program, inputs: readonly Input[]): string[] {
  const records: OutputRecord[] = [];
  const engine = new Engine(program, { onRecord: (record) => records.push(record) });
  for (const input of inputs) engine.push(input);
  engine.finish();
  const state = stateOf(program).flatMap(({ name, arity }) => {
    const variables = Array.from({ length: arity }, (_, i) => `X${i}`);
    const solutions = engine.query(writeAtom(name) + (arity > 0 ? `(${variables.join()})` : ''));
    return solutions.map((solution) =>
      stateLine(
        name,
        variables.map((variable) => solution[variable]!),
      ),
    );
  });
  return linesOf(records, state);
}

export function compare({ rules, inputs }: Scenario): Comparison {
  try {
    const { program, diagnostics } = analyse(rules);
    if (!program) return { kind: 'invalid', why: diagnostics.find(({ severity }) => severity === 'error')!.message };
    const { lines: expected, occurred } = oracle(program, inputs);
    const actual = engineLines(program, inputs);
    const differences = [
      ...surplus(expected, actual).map((line) => `only the oracle: ${line}`),
      ...surplus(actual, expected).map((line) => `only the engine: ${line}`),
    ];
    return differences.length === 0 ? { kind: 'agreed', occurred } : { kind: 'differed', why: differences.join('\n') };
  } catch (error) {
    if (error instanceof Undetermined) return { kind: 'undetermined', why: error.message };
    return { kind: 'crashed', why: (error as Error).stack!.split('\n').slice(0, 6).join('\n') };
  }
}
