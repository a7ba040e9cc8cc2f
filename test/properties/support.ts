import fc from 'fast-check';
import type { OutputRecord } from '../../engine/records.ts';
import { analyse, CompileError, Engine, type EngineOptions, type Program } from '../../index.ts';
import { stringifyJson } from '../../logic/json.ts';
import { writeAtom } from '../../logic/write.ts';
import { stateOf } from '../oracle/outcome.ts';

const { PROPERTY_RUNS, PROPERTY_SEED } = process.env;

/** For a longer run, set PROPERTY_RUNS and PROPERTY_SEED. */
export const runs = (numRuns: number) => ({
  numRuns: Number(PROPERTY_RUNS ?? numRuns),
  seed: Number(PROPERTY_SEED ?? 1),
  includeErrorInReport: true,
});

/** Skips the case if the program cannot run. */
export function runnable(rules: string): Program {
  const { program } = analyse(rules);
  fc.pre(program !== undefined);
  try {
    new Engine(program);
  } catch (error) {
    fc.pre(!(error instanceof CompileError));
    throw error;
  }
  return program;
}

export function recording(program: Program, options: EngineOptions = {}) {
  const records: OutputRecord[] = [];
  const all = { ...options, onRecord: (record: OutputRecord) => void records.push(record) };
  return { engine: new Engine(program, all), records, options: all };
}

export const lineOf = (record: OutputRecord) => stringifyJson({ ...record, detected: undefined });

/** The records that stand once each retraction has cancelled its own. */
export function net(records: readonly OutputRecord[]): string[] {
  const standing: string[] = [];
  for (const record of records) {
    if (record.kind !== 'retracted') standing.push(lineOf(record));
    else if (standing.includes(lineOf(record.record))) standing.splice(standing.indexOf(lineOf(record.record)), 1);
    else throw new Error(`a record was retracted that did not stand: ${lineOf(record.record)}`);
  }
  return standing.sort();
}

/** Every fact and fluent that holds. */
export function holdings(engine: Engine, program: Program): string[] {
  return stateOf(program).flatMap(({ name, arity }) => {
    const variables = Array.from({ length: arity }, (_, i) => `X${i}`);
    const solutions = engine.query(writeAtom(name) + (arity > 0 ? `(${variables.join()})` : ''));
    return solutions.map((solution) => name + stringifyJson(solution));
  });
}
