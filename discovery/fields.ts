// The fields that a log's events have, found in a sample of each type.
import { entryOf } from '../kb/memo.ts';
import { fromValue } from '../logic/json.ts';
import { type Atomic, NULL } from '../logic/term.ts';
import { looseName } from '../logic/loose-name.ts';
import type { Log, LogEvent } from './log.ts';
import { tidied } from './spelling.ts';

export interface Field {
  /** As in the log; `user/name` is nested. */
  readonly name: string;
  /** The steps of its name in a declaration. */
  readonly declared: readonly string[];
  /** The types of which some event has a value for it. */
  readonly types: ReadonlySet<number>;
  /** Undefined where it is missing, or is no single value. */
  readonly read: (event: LogEvent) => Atomic | undefined;
}

type Row = Readonly<Record<string, unknown>>;

const SAMPLE_OF_A_TYPE = 500;
const MAX_DEPTH = 4;
const MAX_FIELDS = 500;

const isRow = (value: unknown): value is Row => typeof value === 'object' && value !== null && !Array.isArray(value);

function atomicOf(value: unknown): Atomic | undefined {
  if (typeof value === 'string') return value === NULL ? undefined : value;
  const isAtomic = typeof value === 'boolean' || typeof value === 'bigint' || Number.isFinite(value);
  return isAtomic ? (fromValue(value) as Atomic) : undefined;
}

function valueAt(event: Row, path: readonly string[]): Atomic | undefined {
  let value: unknown = event;
  for (const step of path) value = isRow(value) ? value[step] : undefined;
  return atomicOf(value);
}

function* pathsIn(row: Row, above: readonly string[]): Generator<string[]> {
  for (const [name, value] of Object.entries(row)) {
    if (name === '' || name.startsWith('$') || (above.length === 0 && (name === 'type' || name === 'time'))) continue;
    if (atomicOf(value) !== undefined) yield [...above, name];
    else if (isRow(value) && above.length + 1 < MAX_DEPTH) yield* pathsIn(value, [...above, name]);
  }
}

interface Spelling {
  readonly path: readonly string[];
  readonly types: Set<number>;
}

function fieldOf(spellings: readonly Spelling[], isExact: boolean): Field {
  const paths = spellings.map(({ path }) => path);
  return {
    name: paths[0]!.join('/'),
    declared: isExact ? paths[0]! : paths[0]!.map(tidied),
    types: new Set(spellings.flatMap(({ types }) => [...types])),
    read(event) {
      let value: Atomic | undefined;
      for (const path of paths) value ??= valueAt(event, path);
      return value;
    },
  };
}

/** Events that were written as terms have the fields arg1, arg2... They match a declaration only by place and number. */
export function positionalFields({ events, typeOf }: Log, fields: readonly Field[], type: number): Field[] {
  const event = events[typeOf.indexOf(type)]!;
  const found: Field[] = [];
  for (let name = 'arg1'; name in event; name = `arg${found.length + 1}`)
    found.push(fields.find((field) => field.name === name) ?? fieldOf([{ path: [name], types: new Set() }], true));
  return found;
}

/** Spellings of one name are one field, as they are to input, unless one type has two of them. */
export function fieldsIn({ events, typeOf, typeCounts }: Log): Field[] {
  const spellings = new Map<string, Spelling>();
  const met = new Int32Array(typeCounts.length);
  for (const [row, event] of events.entries()) {
    const type = typeOf[row]!;
    if (met[type]!++ % Math.ceil(typeCounts[type]! / SAMPLE_OF_A_TYPE) !== 0) continue;
    for (const path of pathsIn(event, [])) {
      const name = path.join('/');
      if (spellings.size < MAX_FIELDS || spellings.has(name))
        entryOf(spellings, name, () => ({ path, types: new Set<number>() })).types.add(type);
    }
  }
  const alike = new Map<string, Spelling[]>();
  for (const [name, spelling] of spellings) entryOf(alike, looseName(name), () => []).push(spelling);
  return [...alike].flatMap(([name, group]) => {
    const merged = fieldOf(group, name === 'type' || name === 'time');
    const areRivals = merged.types.size < group.reduce((sum, { types }) => sum + types.size, 0);
    return areRivals ? group.map((spelling) => fieldOf([spelling], true)) : [merged];
  });
}
