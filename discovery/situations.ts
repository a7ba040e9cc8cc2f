// Which alternating pairs are worth a situation, and which of those never overlap.
import { entryOf } from '../kb/memo.ts';
import { type Finding, hitsOf, type Study } from './pattern.ts';
import { barFor, sum } from './statistics.ts';
import { isIn, type Stretch, type View } from './view.ts';

const RECURRING = 1.5;

function recurs(view: View, { outcome: { trials } }: Finding): boolean {
  return trials.length >= RECURRING * new Set(trials.map((position) => view.key[position]!)).size;
}

/**
 * Any two steps of a process alternate, as each happens once. So a pair must recur within its key, or else be linked
 * to each other and to nothing more. A type opens or closes at most one situation, the briefest.
 */
export function distinctSituations(view: View, situations: readonly Finding[], links: readonly Finding[]): Finding[] {
  const taken = new Set<number>();
  return situations
    .toSorted((a, b) => a.delay - b.delay)
    .filter((situation) => {
      const { types } = situation.pattern;
      const touching = links.filter(({ pattern }) => pattern.types.some((type) => types.includes(type)));
      const standsAlone = touching.length === 1 && touching[0]!.pattern.types.join() === types.join();
      if (types.some((type) => taken.has(type)) || !(standsAlone || recurs(view, situation))) return false;
      for (const type of types) taken.add(type);
      return true;
    });
}

/** Whether the two ever hold together. A situation holds from an opening event until the next closing one. */
function overlap(view: View, types: readonly number[]): boolean {
  let [key, isOpen] = [-1, [false, false]];
  for (const position of view.byKey) {
    const role = types.indexOf(view.type[position]!);
    if (role < 0) continue;
    if (view.key[position] !== key) [key, isOpen] = [view.key[position]!, [false, false]];
    isOpen[role >> 1] = role % 2 === 0;
    if (isOpen[0] && isOpen[1]) return true;
  }
  return false;
}

/** How many lifetimes there are, and how many overlaps there would be if each lay anywhere in its key's time. */
function exposure(view: View, pair: readonly Finding[], stretch: Stretch): { lifetimes: number; expected: number } {
  const { time } = view;
  const keys = new Map<number, { from: number; to: number; counts: number[]; lengths: number[] }>();
  for (const [side, { outcome }] of pair.entries()) {
    for (const [open, close] of hitsOf(outcome)) {
      if (!isIn(stretch, open)) continue;
      const of = entryOf(keys, view.key[open]!, () => ({ from: open, to: close, counts: [0, 0], lengths: [0, 0] }));
      [of.from, of.to] = [Math.min(of.from, open), Math.max(of.to, close)];
      of.counts[side]!++;
      of.lengths[side]! += time[close]! - time[open]!;
    }
  }
  const all = [...keys.values()];
  const overlaps = all.map(
    ({ from, to, counts, lengths }) =>
      (counts[0]! * lengths[1]! + counts[1]! * lengths[0]!) / (1 + time[to]! - time[from]!),
  );
  return { lifetimes: sum(all.flatMap(({ counts }) => counts)), expected: sum(overlaps) };
}

export function conflictsAmong({ view, key }: Study, situations: readonly Finding[]): Finding[] {
  const pairs = situations.flatMap((a, index) => situations.slice(index + 1).map((b) => [a, b] as const));
  return pairs.flatMap(([a, b]): Finding[] => {
    const types = [...a.pattern.types, ...b.pattern.types];
    const { lifetimes, expected } = exposure(view, [a, b], a.fold.test);
    // No overlap at all, where so many are expected, has the probability e^-expected.
    if (expected < barFor(pairs.length) || overlap(view, types)) return [];
    const chance = Math.exp((-2 * expected) / lifetimes);
    return [
      {
        ...a,
        pattern: { kind: 'conflict', key, types, window: 0, between: [a.pattern, b.pattern] },
        evidence: { support: lifetimes, trials: lifetimes, confidence: 1, chance, lift: 1 / chance },
        trend: { kind: 'stable' },
      },
    ];
  });
}
