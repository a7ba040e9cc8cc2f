// For a long run: SOUNDNESS_PROGRAMS=2000 SOUNDNESS_SEED=7 npx vitest run test/verify/soundness.test.ts
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyse, CompileError, Engine } from '../../index.ts';
import { flowsOf } from '../../verify/flows.ts';
import { Prover } from '../../verify/proofs/prover.ts';
import { brokenBy, PROPERTIES } from '../../verify/report.ts';
import { Search } from '../../verify/search/search.ts';
import { Solver } from '../../verify/smt/solver.ts';
import { Symbols } from '../../verify/smt/symbols.ts';
import { prove } from '../../verify/verify.ts';
import { programs } from '../oracle/generators/programs.ts';
import { streams } from '../oracle/generators/streams.ts';

const { SOUNDNESS_PROGRAMS, SOUNDNESS_SEED } = process.env;
const seed = Number(SOUNDNESS_SEED ?? 1);

function startsLegally(program) {
  try {
    return new Engine(program) instanceof Engine;
  } catch (error) {
    if (error instanceof CompileError) return false;
    throw error;
  }
}

test('no stream contradicts a proof about a generated program', { timeout: 0 }, async () => {
  const counts = { verdicts: 0, proved: 0, provedWithSolver: 0 };
  const inputs = fc.sample(streams, { numRuns: 10, seed });
  for (const rules of fc.sample(programs({ transactions: true }), {
    numRuns: Number(SOUNDNESS_PROGRAMS ?? 30),
    seed,
  })) {
    const { program } = analyse(rules);
    if (!program || !startsLegally(program)) continue;
    const symbols = new Symbols();
    const solver = await Solver.start(symbols, flowsOf(program).thresholds);
    const provedBy = (prover) => PROPERTIES.filter((property) => prove(prover, property).obstacles.length === 0);
    const proved = provedBy(new Prover(program, symbols, solver, Infinity));
    solver.close();
    counts.verdicts += PROPERTIES.length;
    counts.proved += proved.length;
    counts.provedWithSolver += proved.length - provedBy(new Prover(program, symbols, undefined, Infinity)).length;

    const broken = new Set();
    for (const stream of inputs) {
      const engine = new Engine(program, { onRecord: (record) => broken.add(brokenBy(record)) });
      for (const input of stream) if (!broken.has('termination')) engine.push(input);
      engine.finish();
    }
    const search = new Search(program, 40, Infinity);
    for (const property of proved) search.wanted.add(property);
    search.wander(3000);
    expect
      .soft(
        proved.filter((property) => broken.has(property) || search.found.has(property)),
        rules,
      )
      .toEqual([]);
  }
  if (SOUNDNESS_PROGRAMS) console.table(counts);
  expect(counts.proved).toBeGreaterThan(counts.verdicts / 3);
  expect(counts.provedWithSolver).toBeGreaterThan(0);
});
