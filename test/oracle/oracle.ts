// A naive evaluator, written from the language reference and docs/semantics.md. It shares no evaluation code with the
// engine, and works everything out again from the whole history.
//
// Where those pages leave a point open, it runs once more with that point read the other way, and gives a result only
// if that makes no difference.
import type { OutputRecord } from '../../engine/records.ts';
import type { Program } from '../../kb/program.ts';
import { toValue } from '../../logic/json.ts';
import { Clock, type Input } from './clock.ts';
import { linesOf, stateLine, stateOf } from './outcome.ts';
import { Run, Undetermined } from './run.ts';

export interface Verdict {
  readonly records: readonly OutputRecord[];
  /** The records, and the final facts and fluents, as `outcome.ts` writes them. */
  readonly lines: readonly string[];
  /** The constructs that really did something. */
  readonly occurred: ReadonlySet<string>;
}

/** There must be at least one input, and they must be in order of time. Throws Undetermined. */
export function oracle(program: Program, inputs: readonly Input[]): Verdict {
  const run = new Run(program);
  const verdict = evaluate(run, inputs);
  for (const doubt of run.doubts)
    if (evaluate(new Run(program, doubt), inputs).lines.join() !== verdict.lines.join()) throw new Undetermined(doubt);
  return verdict;
}

function evaluate(run: Run, inputs: readonly Input[]): Verdict {
  const clock = new Clock(run, inputs[0]!.time);
  for (const input of inputs) clock.push(input);
  const world = clock.finish();
  const round = world.round!;
  const records = [...world.records];
  if (round.line.some(({ faulted }) => faulted)) records.push({ kind: 'error', detail: 'a fault in a goal' });
  for (const record of records)
    run.occurred.add(record.kind === 'rollback' ? `record rollback ${record.reason}` : `record ${record.kind}`);
  const state = stateOf(run.program).flatMap(({ key, name, kind }) =>
    (kind === 'dynamic' ? world.facts.get(key)! : round.holding(key)).map((args) => stateLine(name, args.map(toValue))),
  );
  return { records, lines: linesOf(records, state), occurred: run.occurred };
}
