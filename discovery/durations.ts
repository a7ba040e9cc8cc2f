// The round durations that a learned bound is chosen from.
import type { Log } from './log.ts';

const UNITS = [
  { name: 'ms', size: 1, round: [1, 2, 5, 10, 20, 50, 100, 200, 300, 500] },
  { name: 's', size: 1000, round: [1, 2, 3, 5, 10, 15, 20, 30, 45] },
  { name: 'min', size: 60_000, round: [1, 2, 3, 5, 10, 15, 20, 30, 45] },
  { name: 'h', size: 3_600_000, round: [1, 2, 3, 4, 6, 8, 12] },
  { name: 'd', size: 86_400_000, round: [1, 2, 3, 5, 7, 10, 14, 21, 30, 45, 60, 90, 180, 365] },
];

const ROUND = UNITS.flatMap(({ size, round }) => round.map((count) => count * size));

/** Past this part of a log, a window is too long for the log to say much about it. */
const LONGEST_PART = 1 / 10;

/** Ascending, from the resolution of the log's clock up to `longest`. */
export function windowsFor({ events }: Log, longest?: number): number[] {
  const resolution = UNITS.findLast(({ size }) => events.every(({ time }) => time % size === 0))?.size ?? 1;
  const limit = longest ?? Math.max(resolution, (events.at(-1)!.time - events[0]!.time) * LONGEST_PART);
  const round = ROUND.filter((window) => window >= resolution && window <= limit);
  return longest === undefined || round.includes(longest) ? round : [...round, longest];
}

/** Exactly, in the largest unit that divides it. */
export function writeDuration(duration: number): string {
  const { name, size } = UNITS.findLast((unit) => duration % unit.size === 0)!;
  return `${duration / size}${name}`;
}

/** To two digits. */
export function roughDuration(duration: number): string {
  const { name, size } = UNITS.findLast((unit) => duration >= unit.size) ?? UNITS[1]!;
  return `${Number((duration / size).toPrecision(2))}${name}`;
}
