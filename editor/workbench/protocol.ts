// What the page and the workbench's server say to each other.
import type { ErrorRecord } from '../../engine/records.ts';
import type { CanonicalEvent } from '../../io/event.ts';
import type { InputOptions } from '../../io/options.ts';
import type { CompileOptions } from '../../kb/compile.ts';
import type { Source } from '../../logic/source.ts';

/** A file that the rules read when the workbench started. */
export interface Loaded {
  readonly path: string;
  readonly from: string;
  readonly source: Source;
}

export interface Session {
  readonly rules?: Source;
  readonly loaded: readonly Loaded[];
  /** The names of the files of events that the command was given. */
  readonly logs: readonly string[];
  readonly examples: readonly Source[];
}

export type LogName =
  | { readonly kind: 'given' }
  | { readonly kind: 'example'; readonly name: string }
  | { readonly kind: 'dropped'; readonly name: string; readonly id: number; readonly options: InputOptions };

export interface Reading {
  readonly events: readonly CanonicalEvent[];
  /** The first few of the unusable rows. */
  readonly unusable: readonly ErrorRecord[];
  readonly unusableRows: number;
  readonly undeclaredRows: number;
  readonly notes: readonly string[];
}

/** Text from the page can name any path, so it is given only the files that were read at the start. */
export const loaderOf =
  (loaded: readonly Loaded[]): CompileOptions['load'] =>
  (path, from) => {
    const found = loaded.find((one) => one.path === path && one.from === from);
    if (found) return found.source;
    throw new Error('the workbench has only the files that the rules read when it started');
  };
