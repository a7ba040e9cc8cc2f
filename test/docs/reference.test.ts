import { expect, test } from 'vitest';
import { COSTS, LIMITS } from '../../engine/runtime/limits.ts';
import { NAMED_CONSTANTS } from '../../logic/arithmetic.ts';
import { BUILTIN_KEYS } from '../../logic/builtins/index.ts';
import { MAX_ITEMS, MAX_TEXT_LENGTH } from '../../logic/meter.ts';
import { BINARY, MAX_INTEGER_BITS, UNARY } from '../../logic/numbers.ts';
import { INFIX, PREFIX } from '../../logic/operators.ts';
import { MAX_NESTING } from '../../logic/reader/resolve.ts';
import { MAX_DEPTH } from '../../logic/solver/choices.ts';
import { MAX_CELLS } from '../../logic/unify.ts';
import { pageText } from './page.ts';

const sections = pageText('language.md').split(/^#+ /m);
const section = (title) => sections.find((text) => text.startsWith(`${title}\n`));
const rowsOf = (title) => section(title).match(/^\|.*/gm);
const quotedIn = (rows) => [...rows.join('\n').matchAll(/`([^`]+)`/g)].map(([, text]) => text);

/** From `append/2..3` or `now(T)`. */
function keysOf(entry) {
  const [, functor, args] = /^(\w+)\((.*)\)$/.exec(entry) ?? [];
  if (functor) return [`${functor}/${args.split(',').length}`];
  const [, name, least, most = least] = /^(.+)\/(\d)(?:\.\.(\d))?$/.exec(entry);
  return Array.from({ length: most - least + 1 }, (_, more) => `${name}/${Number(least) + more}`);
}

test('the reference lists exactly the built-ins that there are', () => {
  const listed = quotedIn(rowsOf('Built-ins')).flatMap(keysOf);
  expect(new Set(listed)).toEqual(new Set([...BUILTIN_KEYS, 'now/1', 'date/4', 'time_of_day/4']));
});

test('the reference lists exactly the arithmetic functions that there are', () => {
  const listed = quotedIn(rowsOf('Arithmetic')).map((entry) => entry.split('(')[0]);
  expect(new Set(listed)).toEqual(new Set([...UNARY.keys(), ...BINARY.keys(), ...NAMED_CONSTANTS.keys()]));
});

test('the reference gives each operator its priority', () => {
  const listed = rowsOf('Operators').flatMap((row) => quotedIn([row]).map((name) => `${row.split(' ')[1]} ${name}`));
  expect(new Set(listed)).toEqual(new Set([...INFIX, ...PREFIX].map(([name, { priority }]) => `${priority} ${name}`)));
});

test.each([
  ['inferences for', LIMITS.inferences],
  ['nested reactions', LIMITS.depth],
  ['steps that descend', LIMITS.spawnedSteps],
  ['nested calls', MAX_DEPTH],
  ['items in', MAX_ITEMS],
  ['characters in', MAX_TEXT_LENGTH],
  ['cells in', MAX_CELLS],
  ['bits in', MAX_INTEGER_BITS],
  ['nesting of a term', MAX_NESTING],
])('the reference gives the real limit on "%s"', (start, limit) => {
  expect(rowsOf('Limits').find((row) => row.startsWith(`| ${start}`))).toContain(`| ${limit.toLocaleString('en')} `);
});

test('the reference gives the real costs of what takes memory', () => {
  expect(section('Limits')).toContain(`tuple as ${COSTS.tuple}, and a reaction's firing as ${COSTS.firing}.`);
});
