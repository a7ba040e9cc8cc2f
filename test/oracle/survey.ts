// Compares many programs without stopping at a difference, and shows the smallest few that are unlike each other.
import fc from 'fast-check';
import { groupBy } from './bindings.ts';
import { type Comparison, compare } from './compare.ts';
import { CONSTRUCTS } from './constructs.ts';
import { type Scenario, scenarios, scenarioText } from './generators/scenarios.ts';

interface Options {
  readonly programs: number;
  readonly seed: number;
  readonly shown: number;
  readonly jobs: number;
  readonly constructs: boolean;
  readonly transactions: boolean;
}

const SHRINKING_STEPS = 1500;

function shrunk(arbitrary: fc.Arbitrary<Scenario>, seed: number, kind: Comparison['kind']): Scenario {
  let left = SHRINKING_STEPS;
  const passes = fc.property(arbitrary, (scenario) => left-- <= 0 || compare(scenario).kind !== kind);
  return fc.check(passes, { seed, numRuns: 1, unbiased: true }).counterexample![0];
}

/** The words of the rules, less the names and numbers that vary between programs. */
const shapeOf = ({ rules }: Scenario) => [...new Set(rules.match(/\b[a-z_]{2,}\b/g))].toSorted().join();

/** What some programs came to. */
interface Tally {
  readonly outcomes: string[];
  readonly constructs: Record<string, number>;
  readonly failures: { seed: number; kind: Comparison['kind']; size: number }[];
}

/**
 * Compares one job's share of the programs. Those without a verdict come on top. Each program has a seed of its own, so
 * one can be run again by itself.
 */
export function tally({ programs, seed, jobs, transactions }: Options, job: number): Tally {
  const arbitrary = scenarios({ transactions });
  const { outcomes, constructs, failures }: Tally = { outcomes: [], constructs: {}, failures: [] };
  for (let own = seed + job, judged = job; judged < programs; own += jobs) {
    const [scenario] = fc.sample(arbitrary, { seed: own, numRuns: 1, unbiased: true });
    const result = compare(scenario!);
    const isPlain = result.kind === 'agreed' || result.kind === 'differed';
    outcomes.push(isPlain ? result.kind : `${result.kind}: ${result.why.split('\n')[0]}`);
    if (result.kind === 'undetermined') continue;
    judged += jobs;
    if (result.kind === 'agreed') for (const name of result.occurred) constructs[name] = (constructs[name] ?? 0) + 1;
    else failures.push({ seed: own, kind: result.kind, size: scenario!.rules.length });
  }
  return { outcomes, constructs, failures };
}

/** Prints the number of agreeing programs in which each construct occurred, and says whether all did. */
function reportConstructs(tallies: readonly Tally[]): boolean {
  const countOf = (name: string) => tallies.reduce((sum, { constructs }) => sum + (constructs[name] ?? 0), 0);
  console.log(`${CONSTRUCTS.map((name) => `${countOf(name)}\t${name}`).join('\n')}\n`);
  return CONSTRUCTS.every((name) => countOf(name) > 0);
}

/** Whether all agreed and, if constructs are counted, each occurred. */
export function report({ shown, constructs, transactions }: Options, tallies: readonly Tally[]): boolean {
  const complete = !constructs || reportConstructs(tallies);
  const outcomes = groupBy(
    tallies.flatMap((each) => each.outcomes),
    (label) => label,
  );
  for (const same of outcomes.toSorted((a, b) => b.length - a.length)) console.log(`${same.length}\t${same[0]}`);

  const arbitrary = scenarios({ transactions });
  const failures = tallies.flatMap((each) => each.failures);
  if (failures.length > 0) console.log(`\nFailing seeds: ${failures.map(({ seed }) => seed).join(' ')}`);
  const shapes = new Set<string>();
  for (const failure of failures.toSorted((a, b) => a.size - b.size).slice(0, shown * 3)) {
    if (shapes.size === shown) break;
    const scenario = shrunk(arbitrary, failure.seed, failure.kind);
    const result = compare(scenario);
    if (result.kind === 'agreed' || shapes.has(shapeOf(scenario))) continue;
    shapes.add(shapeOf(scenario));
    console.log(`\n=== ${result.kind}, seed ${failure.seed}\n${scenarioText(scenario)}\n\n${result.why}`);
  }
  return complete && failures.length === 0;
}
