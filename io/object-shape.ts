import { InputError } from '../engine/input-error.ts';
import { ambiguity, spellingsOf } from './names.ts';
import type { Getter, Shape } from './row-decoder.ts';

export type JsonObject = Readonly<Record<string, unknown>>;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** What the object inherits from `Object`, such as `constructor`, is no field. */
function exactGetter(name: string): Getter<JsonObject> {
  return name in Object.prototype ? (row) => (Object.hasOwn(row, name) ? row[name] : undefined) : (row) => row[name];
}

function looseGetter(names: readonly string[]): Getter<JsonObject> {
  let lastKey: string | undefined;
  return (row) => {
    if (lastKey !== undefined && Object.hasOwn(row, lastKey)) return row[lastKey];
    const keys = spellingsOf(names, Object.keys(row));
    if (keys.length > 1) throw new InputError(`the field ${ambiguity(names[0]!, keys)}`);
    if (keys.length === 0) return undefined;
    lastKey = keys[0]!;
    return row[lastKey];
  };
}

function firstOf(getters: readonly Getter<JsonObject>[]): Getter<JsonObject> {
  return (row) => {
    for (const get of getters) {
      const value = get(row);
      if (value !== undefined) return value;
    }
    return undefined;
  };
}

function pathGetter(path: string): Getter<JsonObject> {
  const steps = path.split('/').map((name) => getter([name]));
  return (row) =>
    steps.reduce<unknown>((value, step) => {
      if (value === null) return null;
      return typeof value === 'object' ? step(value as JsonObject) : undefined;
    }, row);
}

function getter(names: readonly string[]): Getter<JsonObject> {
  if (names[0]!.startsWith('$')) return exactGetter(names[0]!);
  const paths = names.filter((name) => name.includes('/'));
  return firstOf([...names.map(exactGetter), ...paths.map(pathGetter), looseGetter(names)]);
}

export const objectShape: Shape<JsonObject> = {
  cells: false,
  getter,
  names: (row = {}) => Object.keys(row),
  isMarked: (row) =>
    (row.$id ?? row.$source ?? row.$start ?? row.$caused_by ?? row.$retracts ?? row.$replaces ?? null) !== null,
};
