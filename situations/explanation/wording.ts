// Times, durations and parts of clauses, as a reader wants them.
import { DateTime } from 'luxon';
import { tokensOf } from '../../logic/reader/read.ts';
import { type Place, textAt } from '../../logic/source.ts';
import type { Term } from '../../logic/term.ts';
import { writeTerm } from '../../logic/write.ts';
import type { Bindings } from './bindings.ts';

const LONGEST_TEXT = 300;
const UNITS = Object.entries({ d: 86_400_000, h: 3_600_000, min: 60_000, s: 1000, ms: 1 });

/** `2027-01-04 09:00:00`, with milliseconds only if there are any. */
export function dateText(time: number, zone: string): string {
  const text = DateTime.fromMillis(time, { zone, locale: 'en' }).toISO({ includeOffset: false });
  return text?.replace('T', ' ').replace(/\.000$/, '') ?? String(time);
}

/** `1h 30min` */
export function durationText(duration: number): string {
  const parts = UNITS.flatMap(([unit, size], index) => {
    const count = Math.floor((duration % (UNITS[index - 1]?.[1] ?? Infinity)) / size);
    return count > 0 ? [`${count}${unit}`] : [];
  });
  return parts.join(' ') || '0ms';
}

const cut = (text: string): string => (text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}...` : text);

export const termText = (term: Term): string => cut(writeTerm(term));

export type Named = Iterable<readonly [name: string, value: Term]>;

export const byName = (values: Bindings): Named => Array.from(values, ([{ name }, value]) => [name, value]);

/** The source text at a place, with values for the variables that have them. */
export function sourceText({ source, from, to }: Place, values: Named = []): string {
  const known = new Map(values);
  const words = Array.from(tokensOf(source.text.slice(from, to)), ({ type, text }) => {
    if (type === 'comment' || type === 'space') return ' ';
    return type === 'variable' && text !== '_' && known.has(text) ? termText(known.get(text)!) : text;
  });
  return cut(words.filter((word, index) => word !== ' ' || words[index - 1] !== ' ').join(''));
}

/** The values of the variables that occur at a place. */
export function valuesAt(place: Place, values: Named): Record<string, string> {
  const names = new Set(Array.from(tokensOf(textAt(place)), ({ text }) => text));
  const shown = [...values].filter(([name]) => name !== '_' && names.has(name));
  return Object.fromEntries(shown.map(([name, value]) => [name, termText(value)]));
}

/** `, with X = 1, Y = 2`, or nothing. */
export function withValues(values: Readonly<Record<string, string>> = {}): string {
  const equations = Object.entries(values).map(([name, value]) => `${name} = ${value}`);
  return equations.length > 0 ? `, with ${equations.join(', ')}` : '';
}
