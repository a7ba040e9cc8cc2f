// What Tab offers: commands, paths, and the program's names.
import { readdirSync } from 'node:fs';
import type { Program } from '../../kb/program.ts';
import { BUILTIN_KEYS } from '../../logic/builtins/index.ts';
import { nameOfKey } from '../../kb/suggest.ts';
import { writeAtom } from '../../logic/write.ts';
import { COMMANDS } from './commands.ts';

const WINDOW_WORDS = ['aggregate(', 'last(', 'latest(', 'now('];

function pathsLike(start: string): string[] {
  const folder = start.slice(0, start.lastIndexOf('/') + 1);
  try {
    const entries = readdirSync(folder || '.', { withFileTypes: true });
    return entries.map((entry) => folder + entry.name + (entry.isDirectory() ? '/' : ''));
  } catch {
    return [];
  }
}

/** The names that fit where a command's argument, or a goal, is being typed. Each has its bracket if it takes one. */
function namesFor(command: string | undefined, { events, predicates, reactions, constraints }: Program): string[] {
  const opening = ({ name, arity }: { name: string; arity: number }): string =>
    writeAtom(name) + (arity > 0 ? '(' : '');
  if (command === 'push' || command === 'try') return [...events.values()].filter(({ input }) => input).map(opening);
  const defined = [...events.values(), ...predicates.values()].map(opening);
  if (command !== 'why' && command !== 'whynot') return [...defined, ...WINDOW_WORDS];
  return [
    ...defined,
    ...reactions.map(({ name }) => writeAtom(name)),
    ...constraints.map(({ name, args }) => opening({ name, arity: args.length })),
    'send(',
  ];
}

/** The completions of a line's last word, and that word. */
export function completions(line: string, program: Program): [string[], string] {
  const among = (words: readonly string[], start: string): [string[], string] => [
    [...new Set(words.filter((word) => word.startsWith(start)))].sort(),
    start,
  ];
  const names = [...COMMANDS.keys()].map((name) => `:${name} `);
  if (/^\s*:\w*$/.test(line)) return among(names, line.trimStart());
  const command = /^\s*:(\w+)\s/.exec(line)?.[1];
  if (COMMANDS.get(command ?? '')?.usage.startsWith('FILE')) {
    const start = /\S*$/.exec(line)![0];
    return among(pathsLike(start), start);
  }
  const start = /[\p{L}\p{N}_]*$/u.exec(line)![0];
  const own = among(namesFor(command, program), start);
  const builtins = BUILTIN_KEYS.map((key) => nameOfKey(key) + (key.endsWith('/0') ? '' : '('));
  return own[0].length > 0 || start === '' || command === 'push' || command === 'try' ? own : among(builtins, start);
}
