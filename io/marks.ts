// The optional fields that start with `$`, apart from `$start`.
import { InputError } from '../engine/input-error.ts';
import { parseJson } from '../logic/json.ts';
import { quote } from './errors.ts';
import type { CanonicalEvent } from './event.ts';
import { detach } from './values.ts';

export const ID_MARKS = ['$id', '$source', '$caused_by', '$retracts', '$replaces'] as const;
export type IdMark = (typeof ID_MARKS)[number];

/** Ids are text, so that 7 in a JSON file and in a table are the same id. */
function idOf(mark: IdMark, value: unknown): string {
  if (typeof value === 'string') return detach(value);
  if (typeof value === 'number' || typeof value === 'bigint') return String(value);
  throw new InputError(`${mark}: ${quote(value)} is not an id, which is text or a number`);
}

/** A cell holds a JSON array, or ids with commas, semicolons or spaces between them. */
function idsInCell(cell: string): unknown {
  if (!cell.startsWith('[')) return cell.split(/[\s,;]+/).filter((id) => id !== '');
  try {
    return parseJson(cell);
  } catch {
    throw new InputError(`$caused_by: ${quote(cell)} is not a JSON array of ids`);
  }
}

export function setMark(event: CanonicalEvent, mark: IdMark, value: unknown, isCell: boolean): void {
  if (mark !== '$caused_by') event[mark] = idOf(mark, value);
  else event[mark] = [isCell ? idsInCell(value as string) : value].flat().map((id) => idOf(mark, id));
}
