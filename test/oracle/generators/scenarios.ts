// A program with its inputs.
import fc from 'fast-check';
import type { Input } from '../clock.ts';
import { type ProgramOptions, programs } from './programs.ts';
import { streams } from './streams.ts';

export interface Scenario {
  readonly rules: string;
  readonly inputs: readonly Input[];
}

/** A rule file and a file of JSON Lines, ready to paste. */
export const scenarioText = ({ rules, inputs }: Scenario): string =>
  [rules, '', ...inputs.map((input) => JSON.stringify(input))].join('\n');

export function scenarios(options?: ProgramOptions): fc.Arbitrary<Scenario> {
  return fc.tuple(programs(options), streams).map(([rules, inputs]) => ({
    rules,
    inputs,
    [fc.toStringMethod]: () => `\n${scenarioText({ rules, inputs })}\n`,
  }));
}
