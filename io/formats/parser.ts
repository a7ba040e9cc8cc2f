import { InputError } from '../../engine/input-error.ts';
import { LayoutError } from '../errors.ts';
import type { CanonicalEvent } from '../event.ts';
import { MAX_ROW_LENGTH } from '../limits.ts';

/** Where a parser puts each row. */
export interface RowSink {
  event(event: CanonicalEvent, line: number): void;
  /** Throws the error on, unless it spoils only this row. */
  unusable(error: unknown, line: number, input: unknown): void;
}

/** Takes text whose line ends are all `\n`, cut anywhere. It gives each row to its sink as soon as the row is whole. */
export interface Parser {
  /** The line that it has reached. */
  readonly line: number;
  write(text: string): void;
  end(): void;
}

export function countLines(text: string, from = 0, to: number = text.length): number {
  const part = text.slice(from, to);
  let count = 0;
  for (let at = part.indexOf('\n'); at >= 0; at = part.indexOf('\n', at + 1)) count++;
  return count;
}

export function requireShortRow(length: number): void {
  if (length > MAX_ROW_LENGTH) throw new LayoutError(`a row is longer than the limit of ${MAX_ROW_LENGTH} characters`);
}

/** Holds back a line until its end has come. */
export class WholeLines {
  #rest = '';

  /** The lines that the text completes, each with its line end. */
  take(text: string): string {
    const end = text.lastIndexOf('\n') + 1;
    requireShortRow(this.#rest.length + (end === 0 ? text.length : text.indexOf('\n')));
    const lines = end === 0 ? '' : this.#rest + text.slice(0, end);
    this.#rest = end === 0 ? this.#rest + text : text.slice(end);
    return lines;
  }
}

/** The error with its place in front, if it is about the input. */
export const placed = (error: unknown, place: string): unknown =>
  error instanceof InputError ? new LayoutError(`${place}: ${error.message}`) : error;
