import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, normalize } from 'node:path';
import { causeOf } from '../../io/errors.ts';
import { UsageError } from '../command.ts';

/** The paths of one test's files. The expected file may not exist yet. */
export interface Suite {
  readonly rules: string;
  readonly events: string;
  readonly expected: string;
}

const ENDING = /\.(?:situ|events\.jsonl|expected\.jsonl)$/;

function suiteOf(path: string): Suite {
  const stem = normalize(path).replace(ENDING, '');
  return { rules: `${stem}.situ`, events: `${stem}.events.jsonl`, expected: `${stem}.expected.jsonl` };
}

function filesUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
    .flatMap((entry) => (entry.isDirectory() ? filesUnder(join(folder, entry.name)) : [join(folder, entry.name)]));
}

/** The tests in a folder, at any depth, or the one that a file belongs to. Throws UsageError if there is none. */
export function suitesAt(path: string): Suite[] {
  let files: string[] | undefined;
  try {
    if (statSync(path).isDirectory()) files = filesUnder(path).sort();
  } catch (error) {
    throw new UsageError(`${path}: ${causeOf(error)}`);
  }
  if (files === undefined) {
    if (ENDING.test(path)) return [suiteOf(path)];
    throw new UsageError(`${path}: a test is X.situ, with X.events.jsonl and X.expected.jsonl beside it`);
  }
  // Rules that lack events may be a part that others include. An expected file that lacks events is a slip.
  const suites = files
    .filter((file) => file.endsWith('.situ'))
    .map(suiteOf)
    .filter(({ events, expected }) => existsSync(events) || existsSync(expected));
  if (suites.length === 0) throw new UsageError(`${path}: no X.situ here has an X.events.jsonl beside it`);
  return suites;
}
