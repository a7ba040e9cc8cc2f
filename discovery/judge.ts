// The test that a candidate must pass, on events that it was not learned from.
import { entryOf } from '../kb/memo.ts';
import type { Shuffle } from './chance.ts';
import { BURST_LIFT } from './mine-bursts.ts';
import { type Candidate, type Finding, hitsOf, MISS, type Outcome, type Pattern, type Study } from './pattern.ts';
import { barFor, best, isNotable, pooled, quantile, rateOf, scaled, type Share, surprise } from './statistics.ts';
import { trendOf } from './trend.ts';
import { trialsOf } from './trials.ts';
import { isIn, type Stretch, type View } from './view.ts';

const LEAST_SUPPORT = 3;
const LEAST_CONFIDENCE: Partial<Record<Pattern['kind'], number>> = { expectation: 0.8, situation: 0.8 };

interface Tally extends Share {
  /** Trials that share a key and a window tend to share their fate, so only this many count as separate. */
  readonly separate: number;
}

function tally(view: View, pattern: Pattern, { trials, partners }: Outcome, stretch: Stretch): Tally {
  const { time, key } = view;
  const counts = { hits: 0, trials: 0, separate: 0 };
  let leader = -1;
  for (const [index, position] of trials.entries()) {
    const isUndecided = time[position]! + pattern.window > time.at(-1)!;
    const isHit = partners[index] !== MISS;
    if (!isIn(stretch, position) || (isUndecided && (!isHit || pattern.kind === 'expectation'))) continue;
    counts.trials++;
    if (isHit) counts.hits++;
    if (key[leader] === key[position] && time[position]! - time[leader]! <= pattern.window) continue;
    leader = position;
    counts.separate++;
  }
  return pattern.kind === 'burst' ? { ...counts, separate: counts.trials / pattern.count } : counts;
}

const discounted = (counts: Tally): Share => scaled(counts, counts.separate / Math.max(1, counts.trials));

const signatureOf = (pattern: Pattern): string =>
  JSON.stringify(pattern, (_, value: unknown) => (typeof value === 'bigint' ? `${value}n` : value));

function findingOf(view: View, candidate: Candidate, outcome: Outcome, seen: Tally, expected: Share): Finding {
  const { pattern } = candidate;
  const [confidence, chance] = [rateOf(seen), rateOf(expected)];
  const hits = hitsOf(outcome);
  const eventsOfAMatch = pattern.kind === 'burst' ? pattern.count : 1;
  const support = Math.round(seen.hits / eventsOfAMatch);
  // Where chance never gave a hit, half of one keeps the lift finite.
  const lift = confidence / (Math.max(0.5, expected.hits) / expected.trials);
  return {
    ...candidate,
    outcome,
    evidence: { support, trials: seen.trials, confidence, chance, lift },
    trend: trendOf(view, outcome, chance, eventsOfAMatch),
    excess: (hits.length - chance * outcome.trials.length) / (1 - chance),
    delay: quantile(
      hits.map(([trial, partner]) => Math.abs(view.time[partner]! - view.time[trial]!)),
      0.5,
    ),
  };
}

export function judge(study: Study, candidates: readonly Candidate[]): Finding[] {
  if (candidates.length === 0) return [];
  const { view } = study;
  // Folds often agree on a pattern, which is then run once.
  const distinct = new Map<string, Pattern>();
  const runAs = new Map(candidates.map((c) => [c, entryOf(distinct, signatureOf(c.pattern), () => c.pattern)]));
  const runOn = (
    views: readonly View[],
    chosen: readonly Candidate[],
    take: (c: Candidate, o: Outcome, v: View) => void,
  ): void => {
    const patterns = [...new Set(chosen.map((candidate) => runAs.get(candidate)!))];
    const run = trialsOf(study, patterns);
    for (const each of views) {
      const outcomes = run(each);
      for (const candidate of chosen) take(candidate, outcomes[patterns.indexOf(runAs.get(candidate)!)]!, each);
    }
  };

  const results = new Map<Candidate, { outcome: Outcome; seen: Tally; byChance: Map<Shuffle, Tally[]> }>();
  runOn([view], candidates, (candidate, outcome) => {
    const { pattern, fold } = candidate;
    const seen = tally(view, pattern, outcome, fold.test);
    if (seen.hits >= LEAST_SUPPORT && rateOf(seen) >= (LEAST_CONFIDENCE[pattern.kind] ?? 0))
      results.set(candidate, { outcome, seen, byChance: new Map() });
  });
  for (const shuffle of new Set([...results.keys()].flatMap(({ shuffles }) => shuffles))) {
    const chosen = [...results.keys()].filter(({ shuffles }) => shuffles.includes(shuffle));
    runOn(study.chance.copies(shuffle), chosen, (candidate, outcome, copy) => {
      const counts = tally(copy, candidate.pattern, outcome, candidate.fold.test);
      entryOf(results.get(candidate)!.byChance, shuffle, () => []).push(counts);
    });
  }

  const bar = barFor(candidates.length);
  return [...results].flatMap(([candidate, { outcome, seen, byChance }]) => {
    const rivals = [...byChance.values()];
    const expected = best(rivals.map(pooled), rateOf)!;
    const passes =
      rivals.every((copies) => surprise(discounted(seen), pooled(copies.map(discounted))) >= bar) &&
      isNotable(rateOf(seen), rateOf(expected)) &&
      (candidate.pattern.kind !== 'burst' || rateOf(seen) >= BURST_LIFT * rateOf(expected));
    return passes ? [findingOf(view, candidate, outcome, seen, expected)] : [];
  });
}
