import { Compound, Var } from '../../logic/term.ts';

/** A text that is equal for two parts of a program exactly if they differ only in their places and variables' names. */
export function shapeOf(part: unknown): string {
  const numbers = new Map<Var, number>();
  const write = (value: unknown): string => {
    if (value instanceof Var) {
      if (!numbers.has(value)) numbers.set(value, numbers.size);
      return `${value.name === '_' ? '_' : 'V'}${numbers.get(value)}`;
    }
    if (typeof value === 'string') return JSON.stringify(value);
    if (typeof value !== 'object' || value === null) return String(value);
    if (value instanceof Compound) return `${write(value.functor)}${write(value.args)}`;
    if (Array.isArray(value) || value instanceof Set)
      return `[${Array.from(value as Iterable<unknown>, write).join()}]`;
    return `{${Object.entries(value)
      .map(([field, inner]) => (field === 'place' ? '' : `${field}:${write(inner)}`))
      .join()}}`;
  };
  return write(part);
}
