// Candidates of two types: sequences, conjunctions, and pairs that open and close a situation.
import type { Shuffle } from './chance.ts';
import { Followers } from './followers.ts';
import type { Candidate, Fold, Study } from './pattern.ts';
import { binOf, isNotable, pooled, quantile, rateOf, type Share, surprise } from './statistics.ts';
import { isIn, type Stretch, type View } from './view.ts';

const NEARLY_ALL = 0.95;
const EXPECTED = 0.85;
const ALTERNATING = 0.85;
/** In a key of so few events, a pair stays together however they are reordered. */
const SMALL_KEY = 4;
/** Giving events new times does part them, if their window is at most this part of the log. */
const BRIEF = 1 / 500;
/** Of the pairs that end in one type, so many of the strongest are tried, and so many of the tightest. */
const RIVALS = 4;
const MOST_PAIRS = 200;

/** A pair's hits at each window, in the log and by chance. */
export interface Curve {
  seen(bin: number): Share;
  chance(bin: number): Share;
}

export const curveOf = (seen: Followers, chance: Followers, first: number, second: number): Curve => ({
  seen: (bin) => seen.within(first, second, bin),
  chance: (bin) => chance.within(first, second, bin),
});

export const gainAt = (curve: Curve, bin: number): number => rateOf(curve.seen(bin)) - rateOf(curve.chance(bin));

export const surpriseAt = (curve: Curve, bin: number): number => surprise(curve.seen(bin), curve.chance(bin));

/** The shortest window that holds nearly all that is not coincidence, of those that stay well clear of chance. */
export function bestBin(curve: Curve, windows: readonly number[]): number {
  const chances = windows.map((_, bin) => rateOf(curve.chance(bin)));
  // A long window's gain is mostly luck, so each is taken at the least that it is likely to be.
  const gains = chances.map(
    (chance, bin) => gainAt(curve, bin) - 2 * Math.sqrt((chance * (1 - chance)) / (1 + curve.seen(bin).trials)),
  );
  const clear = 0.7 * Math.max(0, ...gains);
  const genuine = gains.map((gain, bin) => (gain > clear ? gain / (1 - chances[bin]!) : 0));
  const reaching = (values: readonly number[]): number =>
    values.findIndex((own) => own >= NEARLY_ALL * Math.max(0, ...values));
  const [most, nearlyAll] = [reaching(gains), reaching(genuine)];
  // A few stragglers are not worth a bound ten times as long.
  return windows[nearlyAll]! > 10 * windows[most]! ? most : nearlyAll;
}

/** The bound goes on past the sequence's own for as long as it takes in stragglers, and not mere coincidences. */
function deadlineOf(curve: Curve, from: number, windows: readonly number[]): number | undefined {
  const rates = windows.map((_, bin) =>
    bin >= from && gainAt(curve, bin) >= 0.9 * gainAt(curve, from) ? rateOf(curve.seen(bin)) : 0,
  );
  const most = Math.max(...rates);
  return most >= EXPECTED ? windows[rates.findIndex((rate) => rate >= most - 0.01)] : undefined;
}

/** Which of two alternating types opens: the one that keys start with, or else the one that is followed sooner. */
function opens(view: View, stretch: Stretch, first: number, second: number): boolean {
  const survey = (own: number, other: number): { starts: number; wait: number } => {
    let starts = 0;
    const waits: number[] = [];
    for (const [index, position] of view.ofType[own]!.entries()) {
      if (!isIn(stretch, position)) continue;
      const key = view.key[position]!;
      const next = view.seek(other, key, position);
      if (view.at(own, key, index - 1) < 0 && view.at(other, key, next - 1) < 0) starts++;
      if (view.at(other, key, next) >= 0) waits.push(view.time[view.at(other, key, next)]! - view.time[position]!);
    }
    return { starts, wait: quantile(waits, 0.5) };
  };
  const [a, b] = [survey(first, second), survey(second, first)];
  const isLopsided = Math.abs(a.starts - b.starts) > 2 * Math.sqrt(a.starts + b.starts);
  return isLopsided || Math.max(a.wait, b.wait) < 1.5 * Math.min(a.wait, b.wait)
    ? a.starts > b.starts
    : a.wait < b.wait;
}

interface Ranked extends Candidate {
  readonly strength: number;
}

class PairMiner {
  readonly #study: Study;
  readonly #fold: Fold;
  readonly #seen: Followers;
  readonly #byChance: Partial<Record<Shuffle, Followers>> = {};
  readonly #inSmallKeys: readonly boolean[];
  /** Lets about one pair in all through by luck. The later stretch has the last word. */
  readonly #bar: number;

  constructor(study: Study, fold: Fold) {
    const { view, types, windows } = study;
    this.#study = study;
    this.#fold = fold;
    this.#seen = new Followers([view], fold.learn, windows);
    this.#inSmallKeys = view.ofType.map(
      (all) => all.filter((position) => view.sizeOfKey(view.key[position]!) <= SMALL_KEY).length > 0.7 * all.length,
    );
    this.#bar = Math.max(5, 2 * Math.log(types.length));
  }

  /** The first type is the rarer. */
  between(first: number, second: number): Ranked[] {
    const conjunction = this.#conjunction(first, second);
    const timed = conjunction ? [conjunction] : [this.#sequence(first, second), this.#sequence(second, first)];
    return [...timed, this.#situation(first, second)].filter((found) => found !== undefined);
  }

  #areAlone(first: number, second: number): boolean {
    return this.#inSmallKeys[first]! && this.#inSmallKeys[second]!;
  }

  #chance(shuffle: Shuffle): Followers {
    const { chance, windows } = this.#study;
    return (this.#byChance[shuffle] ??= new Followers(chance.copies(shuffle), this.#fold.learn, windows));
  }

  #ranked(kind: 'sequence' | 'conjunction' | 'situation', types: number[], window: number, strength: number): Ranked {
    return { pattern: { kind, key: this.#study.key, types, window }, fold: this.#fold, shuffles: ['order'], strength };
  }

  #sequence(first: number, second: number): Ranked | undefined {
    const { windows, view } = this.#study;
    const curve = curveOf(this.#seen, this.#chance('order'), first, second);
    const bin = bestBin(curve, windows);
    const strength = surpriseAt(curve, bin);
    if (strength < this.#bar || !isNotable(rateOf(curve.seen(bin)), rateOf(curve.chance(bin)))) return undefined;
    const deadline = deadlineOf(curve, bin, windows);
    const found = { ...this.#ranked('sequence', [first, second], windows[bin]!, strength), deadline };
    const isBrief = windows[bin]! <= BRIEF * (view.time.at(-1)! - view.time[0]!);
    return isBrief && this.#areAlone(first, second) ? { ...found, shuffles: ['types', 'times'] } : found;
  }

  #conjunction(first: number, second: number): Ranked | undefined {
    const { windows, view } = this.#study;
    const areAlone = this.#areAlone(first, second);
    const chance = this.#chance(areAlone ? 'types' : 'order');
    const ways = [curveOf(this.#seen, chance, first, second), curveOf(this.#seen, chance, second, first)] as const;
    const both: Curve = {
      seen: (bin) => pooled(ways.map((way) => way.seen(bin))),
      chance: (bin) => pooled(ways.map((way) => way.chance(bin))),
    };
    const bin = bestBin(both, windows);
    const strength = surpriseAt(both, bin);
    if (strength < this.#bar) return undefined;
    const forward = gainAt(ways[0], bin);
    const backward = (gainAt(ways[1], bin) * view.ofType[second]!.length) / view.ofType[first]!.length;
    if (Math.min(forward, backward) < 0.25 * Math.max(forward, backward)) return undefined;
    if (ways.some((way) => surpriseAt(way, bin) < 2)) return undefined;
    // Types that merely share a key, or a busy hour, go on meeting at the same rate past the bound.
    const wider = binOf(windows, 3 * windows[bin]!);
    if (both.seen(wider).hits > 1.5 * both.seen(bin).hits && (areAlone || wider === windows.length)) return undefined;
    const found = this.#ranked('conjunction', [first, second], windows[bin]!, strength);
    return areAlone ? { ...found, shuffles: ['types', 'times'] } : found;
  }

  #situation(first: number, second: number): Ranked | undefined {
    const { view } = this.#study;
    if (view.ofType[first]!.length < ALTERNATING * view.ofType[second]!.length) return undefined;
    const alternates = (a: number, b: number): boolean => rateOf(this.#seen.beforeRepeat(a, b)) >= ALTERNATING;
    if (!alternates(first, second) && !alternates(second, first)) return undefined;
    const [open, close] = opens(view, this.#fold.learn, first, second) ? [first, second] : [second, first];
    const strength = surprise(this.#seen.beforeRepeat(open, close), this.#chance('order').beforeRepeat(open, close));
    const isFound = alternates(open, close) && strength >= this.#bar;
    return isFound ? this.#ranked('situation', [open, close], 0, strength) : undefined;
  }
}

export function minePairs(study: Study, fold: Fold): Candidate[] {
  const miner = new PairMiner(study, fold);
  const found = study.types
    .flatMap((first, index) => study.types.slice(0, index).flatMap((second) => miner.between(first, second)))
    .sort((a, b) => b.strength - a.strength);
  const kept = new Set<Ranked>();
  for (const type of study.types) {
    const ending = found.filter(({ pattern }) => pattern.types[1] === type);
    const timed = ending.filter(({ pattern }) => pattern.kind !== 'situation');
    const tightest = timed.toSorted((a, b) => a.pattern.window - b.pattern.window);
    const situations = ending.filter(({ pattern }) => pattern.kind === 'situation');
    for (const rivals of [timed, tightest, situations]) for (const rival of rivals.slice(0, RIVALS)) kept.add(rival);
  }
  return found.filter((candidate) => kept.has(candidate)).slice(0, MOST_PAIRS);
}
