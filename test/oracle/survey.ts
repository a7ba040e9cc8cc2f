// Compares many programs without stopping at a difference, and shows the smallest few that are unlike each other.
import fc from 'fast-check';
import { type Comparison, compare } from './compare.ts';
import { type Scenario, scenarios, scenarioText } from './generators/scenarios.ts';

interface Options {
  readonly programs: number;
  readonly seed: number;
  readonly shown: number;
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

/** Whether all agreed. Program `n` has the seed `seed + n`, so one can be run again by itself. */
export function survey({ programs, seed, shown, transactions }: Options): boolean {
  const arbitrary = scenarios({ transactions });
  const counts: Record<string, number> = {};
  const failures: { seed: number; kind: Comparison['kind']; size: number }[] = [];
  for (let own = seed; own < seed + programs; own++) {
    const [scenario] = fc.sample(arbitrary, { seed: own, numRuns: 1, unbiased: true });
    const result = compare(scenario!);
    const label =
      result.kind === 'agreed' || result.kind === 'differed'
        ? result.kind
        : `${result.kind}: ${result.why.split('\n')[0]}`;
    counts[label] = (counts[label] ?? 0) + 1;
    if (result.kind !== 'agreed' && result.kind !== 'undetermined')
      failures.push({ seed: own, kind: result.kind, size: scenario!.rules.length });
  }
  for (const [label, count] of Object.entries(counts).toSorted(([, a], [, b]) => b - a))
    console.log(`${count}\t${label}`);

  const shapes = new Set<string>();
  for (const failure of failures.toSorted((a, b) => a.size - b.size).slice(0, shown * 3)) {
    if (shapes.size === shown) break;
    const scenario = shrunk(arbitrary, failure.seed, failure.kind);
    const result = compare(scenario);
    if (result.kind === 'agreed' || shapes.has(shapeOf(scenario))) continue;
    shapes.add(shapeOf(scenario));
    console.log(`\n=== ${result.kind}, seed ${failure.seed}\n${scenarioText(scenario)}\n\n${result.why}`);
  }
  return failures.length === 0;
}
