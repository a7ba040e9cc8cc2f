// The examples that ship with the package.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Source } from '../../logic/source.ts';
import { pageFile } from '../../service/http/page.ts';
import { Problem } from '../../service/problem.ts';

const pathOf = (name = ''): string => join(pageFile(), '..', '..', 'examples', name);

const names = (): string[] => readdirSync(pathOf()).filter((name) => name.endsWith('.situ'));

export const examples = (): Source[] => names().map((file) => ({ file, text: readFileSync(pathOf(file), 'utf8') }));

export function eventsFileOf(example: string): string {
  if (!names().includes(example)) throw new Problem(404, `there is no example ${example}`);
  return pathOf(example.replace(/situ$/, 'events.jsonl'));
}
