// Rules as the store keeps them: with every file that they read, so that they compile the same way later.
import { hash } from 'node:crypto';
import { load, readTable } from '../io/sources.ts';
import { analyse, compile } from '../kb/compile.ts';
import type { Program } from '../kb/program.ts';
import type { Source } from '../logic/source.ts';

export interface Rules extends Source {
  /** Absent for rules that were sent over HTTP, which may read no file. */
  readonly loaded?: readonly { readonly path: string; readonly from: string; readonly source: Source }[];
}

/** Throws InputError if the file cannot be read. The rules need not be valid. */
export function readRules(file: string): Rules {
  const { text } = load(file);
  const loaded: NonNullable<Rules['loaded']>[number][] = [];
  const remembering = (path: string, from: string): Source => {
    loaded.push({ path, from, source: load(path, from) });
    return loaded.at(-1)!.source;
  };
  analyse(text, { file, load: remembering, readTable });
  return { file, text, loaded };
}

/** Throws CompileError. */
export function programOf({ file, text, loaded }: Rules): Program {
  if (loaded === undefined) return compile(text, { file });
  // What is missing could not be read, and a second try tells why.
  const recall = (path: string, from: string): Source =>
    loaded.find((one) => one.path === path && one.from === from)?.source ?? load(path, from);
  return compile(text, { file, load: recall, readTable });
}

export const sourcesOf = (rules: Rules): Source[] => [rules, ...(rules.loaded ?? []).map(({ source }) => source)];

export const digestOf = (rules: Rules): string =>
  hash('sha256', JSON.stringify(sourcesOf(rules).map(({ text }) => text)));
