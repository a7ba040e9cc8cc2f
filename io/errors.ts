import { InputError } from '../engine/input-error.ts';
import { stringifyJson } from '../logic/json.ts';

/** Nothing in the file can be trusted until the file, the flags or the declarations change. */
export class LayoutError extends InputError {}

/** A row with no readable time or type. A file that has only such rows has an invalid layout. */
export class ShapeError extends InputError {}

const QUOTED_LENGTH = 80;
const ECHOED_LENGTH = 1000;
const LISTED_NAMES = 40;

const shorten = (text: string, length = QUOTED_LENGTH): string =>
  text.length > length ? `${text.slice(0, length)}…` : text;

/** The text of a row that could not be parsed, as its `error` record gives it back. */
export const echo = (text: string): string => shorten(text, ECHOED_LENGTH);

/** A user's value, as a message shows it. */
export function quote(value: unknown): string {
  if (typeof value === 'string') return stringifyJson(shorten(value));
  if (typeof value === 'object' && value !== null) return Array.isArray(value) ? 'a list' : 'an object';
  return shorten(String(value));
}

export function listNames(names: Iterable<string>): string {
  const all = [...names].filter((name) => name !== '');
  const rest = all.length > LISTED_NAMES ? ` and ${all.length - LISTED_NAMES} more` : '';
  return all.length === 0 ? 'none' : all.slice(0, LISTED_NAMES).map(quote).join(', ') + rest;
}

/** What went wrong in a call to the system, without Node's code and the name of the call. */
export const causeOf = (error: unknown): string =>
  (error as Error).message.replace(/^E[A-Z]+: (.*?), \w+( '.*')?$/s, '$1');
