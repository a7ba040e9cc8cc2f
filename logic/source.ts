import type { Term } from './term.ts';

export interface Source {
  readonly file: string;
  readonly text: string;
}

/** A stretch of a source's text, by offsets: `from` is included and `to` is not. */
export interface Place {
  readonly source: Source;
  readonly from: number;
  readonly to: number;
}

/** A term as it was read, with the place of each part: `args[i]` is the syntax of `term.args[i]`. */
export interface Syntax extends Place {
  readonly term: Term;
  readonly args: readonly Syntax[];
}

export interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

const lineStarts = new WeakMap<Source, number[]>();

/** Lines and columns count from 1. */
export function positionOf({ source, from }: Place): Position {
  let starts = lineStarts.get(source);
  if (starts === undefined) {
    starts = [0, ...Array.from(source.text.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length)];
    lineStarts.set(source, starts);
  }
  let [low, high] = [0, starts.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (starts[middle]! <= from) low = middle;
    else high = middle - 1;
  }
  return { file: source.file, line: low + 1, column: from - starts[low]! + 1 };
}

/** `FILE:LINE:COLUMN` */
export function placeText(place: Place): string {
  const { file, line, column } = positionOf(place);
  return `${file}:${line}:${column}`;
}

/** The text at a place, on one line. */
export const textAt = ({ source, from, to }: Place): string => source.text.slice(from, to).replace(/\s+/g, ' ');
