// Tries the cheap things first: proofs that need no solver, short histories, proofs with the solver, and then a long
// search. A property is refuted only by what `replay` shows.
import type { Program } from '../kb/program.ts';
import { Budget, within } from './budget.ts';
import { flowsOf } from './flows.ts';
import { proveConfluence } from './proofs/confluence.ts';
import { proveLegality } from './proofs/legality.ts';
import { Prover } from './proofs/prover.ts';
import { proveTermination } from './proofs/termination.ts';
import {
  type Argument,
  brokenBy,
  PROPERTIES,
  type Property,
  type Report,
  type Scene,
  type TraceRow,
  type Verdict,
} from './report.ts';
import { Guesser } from './search/guesses.ts';
import { rowsOf } from './search/runner.ts';
import { Search } from './search/search.ts';
import { shrink } from './search/shrink.ts';
import { Solver } from './smt/solver.ts';
import { Symbols } from './smt/symbols.ts';

export interface Bounds {
  /** The most inputs in a history. */
  readonly depth: number;
  /** In milliseconds. */
  readonly timeout: number;
}

/** Runs a trace on a new engine, as `situlog run` would. */
export type Replay = (trace: readonly TraceRow[]) => Scene[];

const PROOFS = { termination: proveTermination, confluence: proveConfluence, legality: proveLegality };

/** In inputs run, except that guesses are in questions to the solver. */
const WORK = {
  glance: 5000,
  guesses: 600,
  follow: 40_000,
  explore: 80_000,
  exhaust: 60_000,
  wander: 120_000,
  repeat: 90_000,
  shrink: 60_000,
};

/** The share of the time that proofs may take, and that all but shrinking may. */
const [PROVING, SEARCHING] = [0.5, 0.9];

export function prove(prover: Prover, property: Property): Argument {
  prover.renewBudget();
  return within(
    () => PROOFS[property](prover),
    (cause) => ({ reasons: [], obstacles: [`the proof was given up: ${cause}`] }),
  );
}

export async function verifyBy(replay: Replay, program: Program, { depth, timeout }: Bounds): Promise<Report> {
  const began = Date.now();
  const until = (share: number): number => began + share * timeout;
  const search = new Search(program, depth, until(SEARCHING));
  const symbols = new Symbols();
  const attempts = new Map<Property, Argument>();
  const attempt = (properties: Iterable<Property>, solver?: Solver): void => {
    const prover = new Prover(program, symbols, solver, until(PROVING));
    for (const property of properties) {
      attempts.set(property, prove(prover, property));
      if (attempts.get(property)!.obstacles.length === 0) search.wanted.delete(property);
    }
  };

  for (const property of PROPERTIES) search.wanted.add(property);
  attempt(PROPERTIES);
  search.exhaust(WORK.glance);
  if (search.wanted.size > 0 || search.found.has('termination')) {
    const solver = await Solver.start(symbols, flowsOf(program).thresholds);
    try {
      attempt(
        PROPERTIES.filter((property) => search.wanted.has(property) || property === 'termination'),
        solver,
      );
      const guesser = new Guesser(program, symbols, solver, search.alphabet);
      search.follow(guesser.histories(new Budget(WORK.guesses, until(SEARCHING))), WORK.follow);
    } finally {
      solver.close();
    }
  }
  search.explore(WORK.explore);
  search.wander(WORK.wander);
  search.repeat(WORK.repeat);
  search.exhaust(WORK.exhaust);
  const { searched } = search;

  const verdictOn = (property: Property): Verdict => {
    const { reasons, obstacles } = attempts.get(property)!;
    const history = search.found.get(property);
    if (!history && obstacles.length === 0) return { verdict: 'proved', trace: [], reasons };
    if (history) {
      const trace = rowsOf(
        shrink(search.runner, search.alphabet, property, history, new Budget(WORK.shrink, until(1))),
      );
      const story = replay(trace);
      const record = story.flatMap(({ records }) => records).find((each) => brokenBy(each) === property);
      if (record) return { verdict: 'refuted', trace, record, story };
    }
    const doubts = history ? ['a history that seemed to break it did not do so when it was read as input'] : [];
    return { verdict: 'unknown', trace: [], obstacles: [...obstacles, ...doubts], searched };
  };
  return {
    termination: { ...verdictOn('termination'), finite: attempts.get('termination')!.finite ?? false },
    confluence: verdictOn('confluence'),
    legality: verdictOn('legality'),
  };
}
