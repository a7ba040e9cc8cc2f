// Whether a pattern's rate or timing changes once along the log. Periods have equal numbers of events, so a log that
// is merely busier has no trend.
import { MISS, type Outcome, type Trend } from './pattern.ts';
import { barFor, best, pooled, quantile, scaled, type Share, surprise } from './statistics.ts';
import type { View } from './view.ts';

const PERIODS = 40;
/** A change needs this many periods on each side. */
const MARGIN = 5;
const RATE_CHANGE = 3;
const TIMING_CHANGE = 1.5;

/** The period at which the shares before and after differ most, if that is more than luck. */
function changeIn(periods: readonly Share[], bar: number): number | undefined {
  const cuts = periods.slice(MARGIN, 1 - MARGIN).map((_, index) => {
    const cut = MARGIN + index;
    const [before, after] = [pooled(periods.slice(0, cut)), pooled(periods.slice(cut))];
    return { cut, strength: surprise(before, after) + surprise(after, before) };
  });
  const { cut, strength } = best(cuts, (option) => option.strength)!;
  return strength >= bar ? cut : undefined;
}

export function trendOf(view: View, { trials, partners }: Outcome, chance: number, eventsOfAMatch: number): Trend {
  const periods = Array.from({ length: PERIODS }, () => ({ trials: 0, delays: [] as number[] }));
  for (const [index, position] of trials.entries()) {
    const period = periods[Math.floor((position * PERIODS) / view.size)]!;
    const partner = partners[index]!;
    period.trials++;
    if (partner !== MISS) period.delays.push(Math.abs(view.time[partner]! - view.time[position]!));
  }
  const timeOf = (cut: number): number => view.time[Math.floor((cut * view.size) / PERIODS)]!;
  const delaysIn = (from: number, to: number): number[] => periods.slice(from, to).flatMap(({ delays }) => delays);
  const matches = (share: Share): Share => scaled(share, 1 / eventsOfAMatch);

  const size = Math.ceil(view.size / PERIODS);
  const rateCut = changeIn(
    periods.map(({ delays }) => matches({ hits: delays.length, trials: size })),
    barFor(MARGIN),
  );
  if (rateCut !== undefined) {
    const excess = (part: typeof periods): number =>
      part.reduce((total, period) => total + period.delays.length - chance * period.trials, 0) / part.length;
    const [before, after] = [excess(periods.slice(0, rateCut)), excess(periods.slice(rateCut))];
    if (after > RATE_CHANGE * Math.max(0, before)) return { kind: 'emerging', at: timeOf(rateCut) };
    if (before > RATE_CHANGE * Math.max(0, after)) return { kind: 'fading', at: timeOf(rateCut) };
  }

  const median = quantile(delaysIn(0, PERIODS), 0.5);
  // A delay that equals the median counts half, so that two fixed delays are told apart.
  const slowness = (delays: readonly number[]): number =>
    delays.reduce((total, delay) => total + (Math.sign(delay - median) + 1) / 2, 0);
  const timingCut = changeIn(
    periods.map(({ delays }) => matches({ hits: slowness(delays), trials: delays.length })),
    barFor(PERIODS),
  );
  if (timingCut === undefined) return { kind: 'stable' };
  const [before, after] = [quantile(delaysIn(0, timingCut), 0.5), quantile(delaysIn(timingCut, PERIODS), 0.5)];
  return Math.max(before, after) > TIMING_CHANGE * Math.min(before, after)
    ? { kind: 'shifting', at: timeOf(timingCut), before, after }
    : { kind: 'stable' };
}
