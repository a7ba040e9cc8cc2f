// Built-ins over numbers. Like arithmetic, they fail quietly on null.
import { evaluate } from '../arithmetic.ts';
import { chargeItems } from '../meter.ts';
import { add, BINARY, subtract, type Numeric, type Operation } from '../numbers.ts';
import { isNumber, listOf, NULL, Var, type Term } from '../term.ts';
import { isoFault, typeFault } from '../thrown.ts';
import { unify } from '../unify.ts';
import { asCount, asInteger, asItems, walkList } from './arguments.ts';
import { functional, reversible, type Definition, type Definitions } from './definition.ts';

/** The mean radius, in metres. */
const EARTH_RADIUS = 6_371_008.8;

const hasNull = (args: readonly Term[]): boolean => args.includes(NULL);

function failingOnNull(definition: Definition): Definition {
  const { mode, run } = definition.direct!;
  const failure = mode.includes('-') ? undefined : false;
  return {
    modes: definition.modes,
    direct: { mode, run: (...inputs) => (hasNull(inputs) ? failure : run(...inputs)) },
    solve: (args, trail) => !hasNull(args) && definition.solve!(args, trail),
    metNull: hasNull,
  };
}

function reduction(operation: Operation, ofNothing?: Numeric): Definition {
  const run = (list: Term): Numeric | undefined => {
    let result = ofNothing;
    for (const item of asItems(list)) {
      const value = evaluate(item);
      if (value === undefined) return undefined;
      result = result === undefined ? value : operation(result, value);
    }
    return result;
  };
  const metNull = ([list]: readonly Term[]): boolean =>
    walkList(list!, (item) => evaluate(item) === undefined) === undefined;
  return { ...functional('+-', run), metNull };
}

function asNumber(term: Term): Numeric {
  if (!isNumber(term)) throw typeFault('evaluable', term);
  return term;
}

/** A double past 2^53 would not move when one is added. */
const asCounter = (term: Term): Numeric => add(BigInt(asInteger(term)), 0);

const asUpperBound = (term: Term): Numeric => (term === 'inf' || term === 'infinite' ? Infinity : asInteger(term));

function* countUp(args: readonly Term[]): Iterable<readonly Term[]> {
  const high = asUpperBound(args[1]!);
  for (let value = asCounter(args[0]!); value <= high; value = add(value, 1)) yield [args[0]!, args[1]!, value];
}

function numlist(low: Term, high: Term): Term | undefined {
  const first = asCounter(low);
  const count = add(subtract(asCounter(high), first), 1);
  if (count <= 0) return undefined;
  chargeItems(count);
  return listOf(Array.from({ length: Number(count) }, (_, i) => add(first, i)));
}

function radians(term: Term, what: string, limit: number): number {
  const degrees = asNumber(term);
  if (degrees > limit || degrees < -limit) {
    throw isoFault(
      `a ${what} is from -${limit} to ${limit} degrees, but found ${degrees}`,
      'domain_error',
      what,
      degrees,
    );
  }
  return (Number(degrees) * Math.PI) / 180;
}

function haversine(lat1: Term, lon1: Term, lat2: Term, lon2: Term): number {
  const from = radians(lat1, 'latitude', 90);
  const to = radians(lat2, 'latitude', 90);
  const across = radians(lon2, 'longitude', 360) - radians(lon1, 'longitude', 360);
  const chord = Math.sin((to - from) / 2) ** 2 + Math.cos(from) * Math.cos(to) * Math.sin(across / 2) ** 2;
  return 2 * EARTH_RADIUS * Math.asin(Math.min(1, Math.sqrt(chord)));
}

const between = functional(
  '+++ ++-',
  (low, high, value) => asInteger(low) <= asInteger(value) && asInteger(value) <= asUpperBound(high),
  countUp,
);

const succ = reversible(
  (a) => add(asCount(a), 1),
  (b) => (asCount(b) > 0 ? subtract(asCount(b), 1) : undefined),
);

const plus = functional(
  '++- +-+ -++',
  (a, b) => add(asNumber(a), asNumber(b)),
  ([a, b, sum], trail) => {
    const [unknown, known] = a instanceof Var ? [a, b] : [b, a];
    return unify(unknown!, subtract(asNumber(sum!), asNumber(known!)), trail);
  },
);

export const NUMERIC: Definitions = [
  ['between', failingOnNull(between)],
  ['succ', failingOnNull(succ)],
  ['plus', failingOnNull(plus)],
  ['numlist', failingOnNull(functional('++-', numlist))],
  ['distance', failingOnNull(functional('++++-', haversine))],
  ['sum_list', reduction(add, 0)],
  ['sumlist', reduction(add, 0)],
  ['max_list', reduction(BINARY.get('max')!)],
  ['min_list', reduction(BINARY.get('min')!)],
];
