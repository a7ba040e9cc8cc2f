// The built-ins that the solver can be told of exactly. For a guess, a distance may also be taken to be nought.
import type { GoalOf } from '../../kb/program.ts';
import { itemsOf } from '../../logic/term.ts';
import { and, type Formula, not, or, real } from '../smt/formula.ts';
import type { Value } from '../smt/symbols.ts';
import { assume, isBound, type Path, type Setting, valuesOf } from './path.ts';

const TESTS = new Map<string, (x: Value, y: Value) => Formula>([
  ['==/2', (x, y) => `(= ${x} ${y})`],
  ['\\==/2', (x, y) => not(`(= ${x} ${y})`)],
  ['\\=/2', (x, y) => not(`(= ${x} ${y})`)],
  ['dif/2', (x, y) => not(`(= ${x} ${y})`)],
  ['number/1', (x) => `((_ is n) ${x})`],
  ['integer/1', (x) => `(whole ${x})`],
]);

/** Undefined for any other. */
export function builtin(setting: Setting, { name, args }: GoalOf<'builtin'>, path: Path): Path[] | undefined {
  const key = `${name}/${args.length}`;
  const test = TESTS.get(key);
  if (test && isBound(path, args)) {
    const [[x, y]] = valuesOf(setting, path, args);
    return assume(path, test(x!, y!));
  }
  if (key === 'member/2' || (key === 'memberchk/2' && isBound(path, args))) {
    const items = itemsOf(args[1]!);
    if (!items || !isBound(path, items)) return undefined;
    const [[item, ...values], bound] = valuesOf(setting, path, [args[0]!, ...items]);
    return assume(bound, or(...values.map((value) => setting.symbols.equal(item!, value))));
  }
  if (key === 'distance/5' && setting.origins && !setting.surely) {
    const [[lat, lon, otherLat, otherLon, metres], bound] = valuesOf(setting, path, args);
    const here = setting.symbols.allEqual([lat!, lon!, metres!], [otherLat!, otherLon!, setting.symbols.literal(0)]);
    return [...assume(bound, here), bound];
  }
  const [low, high, number] = args;
  if (key !== 'between/3' || !Number.isInteger(low) || !Number.isInteger(high)) return undefined;
  const [[value], bound] = valuesOf(setting, path, [number!]);
  if (isBound(path, [number!])) setting.faults?.push(and(path.condition, not(`(whole ${value})`)));
  return assume(bound, `(whole ${value})`, `(<= ${real(low as number)} (v ${value}) ${real(high as number)})`);
}
