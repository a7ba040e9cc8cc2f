// Which field ties events together: the one under which most events are explained by an earlier one.
import { Chance } from './chance.ts';
import type { Field } from './fields.ts';
import { Followers } from './followers.ts';
import type { Log } from './log.ts';
import { bestBin, curveOf, gainAt, surpriseAt } from './mine-pairs.ts';
import { lowerWords } from './spelling.ts';
import { barFor, sum } from './statistics.ts';
import { type View, viewOf } from './view.ts';

const SAMPLE = 100_000;
const MOST_FIELDS = 8;
const FEWEST_REPEATS = 10;
/** A key that explains this part of what the best one does is as good, and then its looks decide. */
const AS_GOOD = 0.75;
const KEY_WORDS = new Set(['id', 'key', 'case', 'session', 'trace', 'correlation', 'uuid']);
const DATE = /^\d{4}-\d\d-\d\d|^\d\d?:\d\d(?::\d\d(?:\.\d+)?)?$/;

function explained(view: View, types: readonly number[], windows: readonly number[]): number {
  const all = { from: 0, to: view.size };
  const seen = new Followers([view], all, windows);
  const chance = new Followers(new Chance(view, 2).copies('types'), all, windows);
  const bar = barFor(types.length ** 2);
  const gainOf = (first: number, second: number): number => {
    const curve = curveOf(seen, chance, first, second);
    const bin = bestBin(curve, windows);
    if (surpriseAt(curve, bin) < bar) return 0;
    return Math.min(gainAt(curve, bin) * view.ofType[first]!.length, view.ofType[second]!.length);
  };
  return sum(types.map((second) => Math.max(...types.map((first) => gainOf(first, second)))));
}

/** Undefined if the events are better taken as one stream. */
export function inferKey(
  log: Log,
  fields: readonly Field[],
  types: readonly number[],
  windows: readonly number[],
): Field | undefined {
  const from = Math.max(0, Math.floor((log.events.length - SAMPLE) / 2));
  const rows = { from, to: Math.min(log.events.length, from + SAMPLE) };
  const options = fields
    .filter((field) => types.some((type) => field.types.has(type)))
    .flatMap((field) => {
      const view = viewOf(log, types, field, rows);
      if (view.keys < 2 || view.size - view.keys < FEWEST_REPEATS) return [];
      const values = [...view.row.subarray(0, 100)].map((row) => field.read(log.events[row]!)!);
      if (values.some((value) => (typeof value === 'number' ? !Number.isInteger(value) : DATE.test(String(value)))))
        return [];
      const isNamed = lowerWords(field.name).some((word) => KEY_WORDS.has(word));
      return [{ field, view, isNamed, isText: typeof values[0] === 'string' }];
    })
    .sort((a, b) => b.view.size - a.view.size || +b.isNamed - +a.isNamed || b.view.keys - a.view.keys)
    .slice(0, MOST_FIELDS)
    .map((option) => ({ ...option, score: explained(option.view, types, windows) }));
  if (options.length === 0) return undefined;
  const most = Math.max(explained(viewOf(log, types, undefined, rows), types, windows), ...options.map((o) => o.score));
  const good = options.filter(({ score, isNamed, isText }) => (most > 0 ? score >= AS_GOOD * most : isNamed || isText));
  return good.sort((a, b) => +b.isNamed - +a.isNamed || b.view.keys - a.view.keys)[0]?.field;
}
