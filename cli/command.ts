import type { Readable, Writable } from 'node:stream';
import type { Options } from 'yargs';
import type { InputOptions } from '../io/options.ts';

export const EXIT = {
  done: 0,
  /** Some input was unusable or past the horizon, a rule raised an error, or a property was refuted. */
  faults: 1,
  /** The program, the call or a file's whole layout is invalid. */
  invalid: 2,
} as const;

export type Status = (typeof EXIT)[keyof typeof EXIT];

export type Terminal = Writable & { readonly isTTY?: boolean; readonly columns?: number; hasColors?(): boolean };

export interface Streams {
  readonly stdin: Readable;
  readonly stdout: Terminal;
  readonly stderr: Terminal;
}

export interface Operand {
  readonly text: string;
  /** The input flags that apply to it, should it name a file of events. */
  readonly options: InputOptions;
}

export interface Invocation<Flags> extends Streams {
  readonly operands: readonly Operand[];
  /** By their names in camel case. */
  readonly flags: Flags;
}

export interface Command {
  readonly name: string;
  /** Such as `RULES [EVENTS...]`. Brackets mark what may be left out, and dots what may be repeated. */
  readonly operands: string;
  readonly summary: string;
  readonly flags: Readonly<Record<string, Options>>;
  load(): Promise<{ readonly run: (invocation: Invocation<never>) => Promise<Status> }>;
}

/** The call is invalid. */
export class UsageError extends Error {}
