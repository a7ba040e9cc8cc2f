// What can be asked about an event when predicting from it: its fields, and the events around it.
// A feature sorts events into numbered bins, and each of its conditions holds for a range of those.
import { entryOf } from '../kb/memo.ts';
import type { Atomic } from '../logic/term.ts';
import type { Field } from './fields.ts';
import type { Lead, Study, Test } from './pattern.ts';
import { lowerWords } from './spelling.ts';
import { binOf } from './statistics.ts';

export interface Condition {
  readonly lowest: number;
  readonly highest: number;
  readonly test?: Test;
  readonly lead?: Lead;
  /** A little less than 1 for a threshold that is not round. */
  readonly appeal: number;
}

export interface Feature {
  readonly bins: Uint8Array;
  readonly conditions: readonly Condition[];
}

/** For a missing value. No condition holds for it. */
export const LAST_BIN = 255;
const MOST_CATEGORIES = 50;
const STEPS = 100;
const TAILS = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05];
const QUANTILES = [...TAILS, ...Array.from({ length: 17 }, (_, n) => 0.1 + n / 20), ...TAILS.map((part) => 1 - part)];
const REPEATS = [2, 3, 4, 5, 6, 8, 10, 20];

function thresholdsFor(values: readonly number[]): number[] {
  const sorted = new Float64Array(values).sort();
  const at = (part: number): number => sorted[Math.floor(part * (sorted.length - 1))]!;
  const [low, high] = [at(0.001), at(0.999)];
  const step = 10 ** Math.ceil(Math.log10((high - low) / STEPS));
  const grid = Array.from({ length: STEPS + 1 }, (_, index) => (Math.floor(low / step) + index) * step);
  const rounded = QUANTILES.flatMap((part) => [1, 2, 3].map((digits) => at(part).toPrecision(digits)));
  const all = [...grid.map((value) => value.toPrecision(12)), ...rounded].map(Number);
  return [...new Set(all)].filter((value) => value >= at(0) && value < at(1)).sort((a, b) => a - b);
}

function numeric(field: Field, values: readonly (number | undefined)[]): Feature {
  const thresholds = thresholdsFor(values.filter((value) => value !== undefined));
  return {
    bins: new Uint8Array(values.map((value) => (value === undefined ? LAST_BIN : binOf(thresholds, value)))),
    conditions: thresholds.flatMap((value, bin): Condition[] => {
      const digits = Math.abs(value)
        .toExponential()
        .replace(/\.|e.*/g, '');
      const appeal = 1 - 0.01 * (digits.length - (digits.endsWith('5') ? 0.5 : 0));
      return [
        { lowest: bin + 1, highest: thresholds.length, test: { field, operator: '>', value }, appeal },
        { lowest: 0, highest: bin, test: { field, operator: '=<', value }, appeal },
      ];
    }),
  };
}

function categorical(field: Field, values: readonly (Atomic | undefined)[]): Feature[] {
  const numbers = new Map<Atomic, number>();
  const bins = values.map((value) => (value === undefined ? LAST_BIN : entryOf(numbers, value, () => numbers.size)));
  if (numbers.size > MOST_CATEGORIES) return [];
  const conditions = [...numbers].map(([value, bin]): Condition => ({
    lowest: bin,
    highest: bin,
    test: { field, operator: '=', value },
    appeal: 1,
  }));
  return [{ bins: new Uint8Array(bins), conditions }];
}

export function fieldFeatures({ log, view }: Study, field: Field, type: number, events: readonly number[]): Feature[] {
  const valueAt = (position: number): Atomic | undefined => field.read(log.events[view.row[position]!]!);
  const values = events.map(valueAt);
  // Comparing even one text with a number would be a fault when the rule is run.
  const isNumeric =
    lowerWords(field.name).at(-1) !== 'id' &&
    values.some((value) => value !== undefined) &&
    view.ofType[type]!.every((position) => typeof (valueAt(position) ?? 0) === 'number');
  return [...(isNumeric ? [numeric(field, values as (number | undefined)[])] : []), ...categorical(field, values)];
}

/** The bin of the time from each event to its key's `step`th next one of a type, or back to one if it is negative. */
export function gaps({ view, windows }: Study, events: readonly number[], type: number, step: number): Uint8Array {
  const { time, key } = view;
  const others = view.ofType[type]!;
  const bins = new Uint8Array(events.length);
  let passed = 0;
  for (const [index, position] of events.entries()) {
    const edge = step > 0 ? position + 1 : position;
    while (passed < others.length && (key[others[passed]!]! - key[position]! || others[passed]! - edge) < 0) passed++;
    const other = view.at(type, key[position]!, passed + (step > 0 ? step - 1 : step));
    bins[index] = other < 0 ? windows.length : binOf(windows, Math.abs(time[other]! - time[position]!));
  }
  return bins;
}

/** `events` are of `own` type, by key and then in order. */
export function leadFeatures(
  study: Study,
  own: number,
  others: readonly number[],
  events: readonly number[],
): Feature[] {
  const { windows } = study;
  const near = (leadOf: (window: number) => Lead): Condition[] =>
    windows.map((window, bin) => ({ lowest: 0, highest: bin, lead: leadOf(window), appeal: 1 }));
  const far = (leadOf: (window: number) => Lead): Condition[] =>
    windows.map((window, bin) => ({ lowest: bin + 1, highest: windows.length, lead: leadOf(window), appeal: 1 }));
  return [
    ...REPEATS.map((count) => ({
      bins: gaps(study, events, own, 1 - count),
      conditions: near((window) => ({ kind: 'repeated', count, window })),
    })),
    ...[own, ...others].flatMap((type) => [
      {
        bins: gaps(study, events, type, -1),
        conditions: [
          ...(type === own ? [] : near((window) => ({ kind: 'after', type, window }))),
          ...far((window) => ({ kind: 'not after', type, window })),
        ],
      },
      { bins: gaps(study, events, type, 1), conditions: far((window) => ({ kind: 'not before', type, window })) },
    ]),
  ];
}
