import type { Readable } from 'node:stream';
import { InputError } from '../engine/input-error.ts';
import { fileInput, type Input, streamInput } from '../io/input.ts';
import { TimeReader } from '../io/time/time-reader.ts';
import { ReadError, readTerm } from '../logic/reader/read.ts';
import { type Operand, UsageError } from './command.ts';

/** `-` is standard input. */
export function inputsOf(operands: readonly Operand[], stdin: Readable): Input[] {
  if (operands.filter(({ text }) => text === '-').length > 1)
    throw new UsageError('standard input (-) can be read only once');
  return operands.map(({ text, options }) => (text === '-' ? streamInput(stdin, options) : fileInput(text, options)));
}

/** In milliseconds. */
export function durationFlag(flag: string, text: string): number {
  try {
    const { term } = readTerm({ file: flag, text });
    if (typeof term === 'number' && term >= 0) return Math.floor(term);
  } catch (error) {
    if (!(error instanceof ReadError)) throw error;
  }
  throw new UsageError(`${flag} takes a duration such as 500ms, 30s, 10min, 2h or 7d, not "${text}"`);
}

/** A number is in the unit of the last input's times, and that input's format may be used too. */
export function timeFlag(flag: string, text: string, zone: string, inputs: readonly Input[]): number {
  const { timeUnit, timeFormat, year } = inputs.at(-1)?.options ?? {};
  try {
    return new TimeReader({ zone, timeUnit, timeFormat, year, formatIsOptional: true }).read(text);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    if (flag !== '--until' || !/^\+?[\d.]+ ?[a-z]+$/.test(text)) throw new UsageError(`${flag}: ${error.message}`);
    throw new UsageError(
      `--until takes a time, not a duration such as ${text}; to fire every open deadline, write --until end`,
    );
  }
}
