// Candidates of the form `N times E within D`.
import type { Shuffle } from './chance.ts';
import type { Candidate, Fold, Study } from './pattern.ts';
import { best, binOf, pooled, rateOf, scaled, type Share, surprise } from './statistics.ts';
import { isIn, type Stretch, type View } from './view.ts';

const COUNTS = [3, 4, 5, 6, 8, 10, 15, 20, 30, 50];
export const BURST_LIFT = 3;
const BAR = 5;

/** For each window: the events that lie among `count` of their key which are that close together. */
function crowded(view: View, positions: Int32Array, count: number, windows: readonly number[]): Share[] {
  const { time, key } = view;
  const tightest = new Uint8Array(positions.length).fill(windows.length);
  for (let last = count - 1; last < positions.length; last++) {
    const [from, to] = [positions[last - count + 1]!, positions[last]!];
    if (key[from] !== key[to]) continue;
    const bin = binOf(windows, time[to]! - time[from]!);
    // Among these events, a later one has been in no run that an earlier one was not in.
    for (let index = last; index > last - count && tightest[index]! > bin; index--) tightest[index] = bin;
  }
  const counts = new Int32Array(windows.length + 1);
  for (const bin of tightest) counts[bin]!++;
  let hits = 0;
  return windows.map((_, bin) => ({ hits: (hits += counts[bin]!), trials: positions.length }));
}

const positionsIn = (view: View, type: number, stretch: Stretch): Int32Array =>
  view.ofType[type]!.filter((position) => isIn(stretch, position));

/** Reordering changes nothing in a key that has hardly any other type, nor does trading types in such a log. */
function shufflesFor(view: View, type: number): Shuffle[] {
  const positions = view.ofType[type]!;
  if (positions.length > view.size / 2) return ['times'];
  const ofKey = new Int32Array(view.keys);
  for (const position of positions) ofKey[view.key[position]!]!++;
  const repeated = positions.map((position) => view.key[position]!).filter((key) => ofKey[key]! >= COUNTS[0]!);
  const dominant = repeated.filter((key) => ofKey[key]! > 0.7 * view.sizeOfKey(key));
  return dominant.length > repeated.length / 3 ? ['types', 'times'] : ['order'];
}

function burstOf({ view, chance, windows, key }: Study, fold: Fold, type: number): Candidate[] {
  const shuffles = shufflesFor(view, type);
  const own = positionsIn(view, type, fold.learn);
  const rivals = shuffles.map((shuffle) =>
    chance.copies(shuffle).map((copy) => [copy, positionsIn(copy, type, fold.learn)] as const),
  );
  const options = COUNTS.flatMap((count) => {
    const byChance = rivals.map((copies) => copies.map(([copy, all]) => crowded(copy, all, count, windows)));
    const passing = crowded(view, own, count, windows).flatMap((seen, bin) => {
      const expected = best(
        byChance.map((copies) => pooled(copies.map((shares) => shares[bin]!))),
        rateOf,
      )!;
      const isBurst =
        rateOf(seen) >= BURST_LIFT * rateOf(expected) &&
        surprise(scaled(seen, 1 / count), scaled(expected, 1 / count)) >= BAR;
      const purity = 1 - rateOf(expected) / rateOf(seen);
      return isBurst ? [{ count, window: windows[bin]!, gain: rateOf(seen) * purity ** 4 }] : [];
    });
    // Past the length of the bursts, a longer bound only takes in the ordinary events around them.
    const mostWithin = (longest: number): number =>
      Math.max(...passing.filter(({ window }) => window <= longest).map(({ gain }) => gain));
    return (
      passing.find(({ window, gain }) => gain >= 0.92 * mostWithin(5 * window) && gain >= 0.6 * mostWithin(Infinity)) ??
      []
    );
  });
  // The largest count that still catches nearly every burst.
  const most = Math.max(...options.map(({ gain }) => gain));
  const chosen = options.findLast(({ gain }) => gain >= 0.88 * most);
  if (chosen === undefined) return [];
  const { count, window } = chosen;
  return [{ pattern: { kind: 'burst', key, types: [type], count, window }, fold, shuffles }];
}

export const mineBursts = (study: Study, fold: Fold): Candidate[] =>
  study.types.flatMap((type) => burstOf(study, fold, type));
