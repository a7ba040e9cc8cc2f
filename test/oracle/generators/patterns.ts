// Text of patterns. Every composite part is put in brackets, so any operator can stand under any other.
import { test } from './goals.ts';
import { type Bound, type Name, NOTHING, type Phrase, union, type Vocabulary } from './vocabulary.ts';

export interface Demand {
  /** The variables of an enclosing `seq`'s left side, which a `where` or a duration may read. */
  readonly seen: Bound;
  /** What each event must have for a key. The sides of an `or` have to bind the same. */
  readonly key?: 'K' | '_';
}

export const FREE: Demand = { seen: NOTHING };

export const ALLEN = ['during', 'overlaps', 'meets', 'starts', 'finishes', 'equals'];

const bracketed = (text: string) => (/^\w+(\([\w, ()]*\))?$/.test(text) && !/\) /.test(text) ? text : `(${text})`);

const operand = ({ text }: Phrase) => bracketed(text);

const keysOf = ({ keys }: Bound): Bound => ({ keys, values: [] });

/** The event with the key K, more often than not, and with a value of its own. */
export function occurrence(words: Vocabulary, { sorts, write }: Name, { seen, key }: Demand): Phrase {
  const { dice } = words;
  const args = sorts.split('').map((sort, i) => {
    if (sort === 'k') return i > 0 ? '_' : (key ?? dice.pick(['K', 'K', 'K', 'K', 'K', 'K', '_', '_', 'x', 'J']));
    const rejoined = key || seen.values.length === 0 ? 0 : 1;
    return dice.oneOf(
      [5, () => '_'],
      [9, () => words.fresh('V')],
      [1, () => words.value(NOTHING)],
      [rejoined, () => dice.pick(seen.values)],
    );
  });
  const variables = (letters: RegExp) => args.filter((argument) => letters.test(argument));
  return { text: write(args), bound: { keys: variables(/^[KJ]/), values: variables(/^V/) } };
}

const fluentsFor = ({ fluents }: Vocabulary, { key }: Demand) =>
  fluents.filter(({ sorts }) => key !== 'K' || sorts !== '');

function simple(words: Vocabulary, demand: Demand): Phrase {
  const { dice } = words;
  const fluents = fluentsFor(words, demand);
  const raised = words.raised.filter(({ sorts }) => demand.key !== 'K' || sorts !== '');
  const tick = (text: string) => ({ text, bound: NOTHING });
  function edge(): Phrase {
    const fluent = occurrence(words, dice.pick(fluents), demand);
    return { ...fluent, text: `${dice.pick(['ended', 'began'])}(${fluent.text})` };
  }
  return dice.oneOf(
    [48, () => occurrence(words, words.event(), demand)],
    [fluents.length > 0 ? 12 : 0, edge],
    [raised.length > 0 ? 6 : 0, () => occurrence(words, dice.pick(raised), demand)],
    [demand.key === 'K' ? 0 : 3, () => tick(`every(${dice.pick([10, 5, 4])})`)],
    [demand.key === 'K' ? 0 : 1, () => tick(`cron('* * * * *')`)],
  );
}

/** The N of a `no` or the Q of an `until`: it binds nothing, and takes K from around it if that is bound. */
export function absent(words: Vocabulary, bound: Bound, readable = bound): string {
  const { dice } = words;
  return dice.part('absent', () => {
    const demand: Demand = { seen: NOTHING, key: bound.keys.includes('K') && !dice.chance(15) ? 'K' : '_' };
    const one = () => simple(words, demand).text;
    function tested(): string {
      const event = simple(words, demand);
      return `(${event.text} where (${test(words, union(event.bound, readable), {}, 0)}))`;
    }
    return dice.oneOf(
      [12, one],
      [3, tested],
      [3, () => `(${one()} ${dice.pick(['or', 'seq', 'and'])} ${one()})`],
      [1, () => `(2 times ${one()})`],
    );
  });
}

export function duration(words: Vocabulary, { values }: Bound): string {
  // A value may be null, and the last three give negative and fractional durations.
  const computed = () =>
    `(${words.dice.pick(values)}${words.dice.pick([' + 1', ' * 2', '', ' - 2', ' * 3 - 4', ' * 3 / 2'])})`;
  return words.dice.oneOf([16, () => words.duration()], [1, () => '0'], [values.length > 0 ? 8 : 0, computed]);
}

export function pattern(words: Vocabulary, depth: number, demand = FREE): Phrase {
  const { dice } = words;
  return dice.part('pattern', () =>
    depth > 0 && dice.chance(85) ? composite(words, depth, demand) : simple(words, demand),
  );
}

function composite(words: Vocabulary, depth: number, demand: Demand): Phrase {
  const { dice } = words;
  const { seen } = demand;
  const fluents = fluentsFor(words, demand);
  const part = (changes: Partial<Demand> = {}) => pattern(words, depth - 1, { ...demand, ...changes });
  /** Half of the second operands are shallow, or little would ever match. */
  const second = (changes: Partial<Demand> = {}) => pattern(words, dice.roll(depth), { ...demand, ...changes });
  const visible = ({ bound }: Phrase) => union(bound, seen);
  const joined = (left: Phrase, operator: string, right: Phrase): Phrase => ({
    text: `${operand(left)} ${operator} ${operand(right)}`,
    bound: union(left.bound, right.bound),
  });
  function suffixed(suffix: (bound: Bound) => string, inner = part()): Phrase {
    return { ...inner, text: `${operand(inner)} ${suffix(visible(inner))}` };
  }
  const where = (inner?: Phrase) => suffixed((bound) => `where (${test(words, bound)})`, inner);
  const perhapsWhere = (inner: Phrase) => (dice.chance(15) ? where(inner) : inner);
  const absences = (bound: Bound, percents: number[]) =>
    percents.flatMap((percent) => (dice.chance(percent) ? [`seq no ${absent(words, bound)} `] : [])).join('');

  function sequence(): Phrase {
    const left = part();
    const between = absences(visible(left), [25, 5]);
    const right = second({ seen: visible(left) });
    const [mine, theirs] = [right.bound.values[0], left.bound.values[0]];
    const compared =
      mine && theirs && dice.chance(25) ? { ...right, text: `${operand(right)} where ${mine} >= ${theirs}` } : right;
    return perhapsWhere(joined(left, `${between}seq`, compared));
  }
  function alternatives(write: (parts: string[]) => string, count: number): Phrase {
    const key = demand.key ?? dice.pick(['K', 'K', '_'] as const);
    const parts = Array.from({ length: count }, () => operand(second({ key })));
    return { text: write(parts), bound: { keys: key === 'K' ? [key] : [], values: [] } };
  }
  function eitherValue(): Phrase {
    const [key, value] = [demand.key ?? 'K', words.fresh('V')];
    const sides = [words.event(), words.event()].map(({ write }) => write([key, value]));
    return { text: sides.join(' or '), bound: { keys: key === 'K' ? [key] : [], values: [value] } };
  }
  function times(): Phrase {
    const inner = second({
      key: demand.key ?? dice.pick(['K', 'K', '_'] as const),
      seen: { ...NOTHING, values: seen.values },
    });
    return { text: `${dice.pick([2, 3, 2, 1])} times ${operand(inner)}`, bound: keysOf(inner.bound) };
  }
  function timed(): Phrase {
    const inner = part();
    const times = Array.from({ length: 1 + dice.roll(2) }, () => words.fresh('T'));
    return {
      text: `${operand(inner)} at ${times.join('..')}`,
      bound: union({ ...NOTHING, values: times }, inner.bound),
    };
  }
  function lookback(): Phrase {
    const right = part();
    return {
      ...right,
      text: `no ${absent(words, right.bound, NOTHING)} for ${duration(words, right.bound)} seq ${operand(right)}`,
    };
  }
  function throughout(): Phrase {
    const context = occurrence(words, dice.pick(fluents), { ...demand, seen: NOTHING });
    return { ...context, text: `no ${absent(words, context.bound)} inside ${context.text}` };
  }
  const context = () => occurrence(words, dice.pick(fluents), { ...demand, seen: NOTHING });
  const event = () => occurrence(words, words.event(), demand);
  /** Allen's relations seldom hold between points. */
  function lasting(): Phrase {
    const first = event();
    return dice.oneOf(
      [1, () => first],
      [1, () => suffixed(() => `seq after(${dice.pick([2, 3, 5])})`, first)],
      [2, () => joined(first, 'seq', event())],
    );
  }
  const contextual = fluents.length > 0 ? 1 : 0;
  return dice.oneOf(
    [24, sequence],
    [10, () => perhapsWhere(joined(part(), 'and', second()))],
    [8, () => suffixed(() => `within ${words.duration()}`)],
    [2, () => ((inner) => suffixed(() => `within ${duration(words, inner.bound)}`, inner))(part())],
    [5, () => where()],
    [6, () => suffixed((bound) => `${absences(bound, [100])}for ${duration(words, bound)}`)],
    [3, () => suffixed((bound) => `seq after(${duration(words, bound)})`)],
    [3, lookback],
    [6, times],
    [3, () => alternatives((parts) => parts.join(' or '), 2)],
    [2, eitherValue],
    [2, () => alternatives((parts) => `any(${dice.pick([2, 2, 1, 3])}, [${parts.join(', ')}])`, 3)],
    [3, () => joined(part(), dice.pick(ALLEN), second())],
    [9, () => joined(lasting(), dice.pick(ALLEN), lasting())],
    [3, () => joined(second(), 'causes', event())],
    [2, timed],
    [18 * contextual, () => joined(part(), 'inside', context())],
    [5 * contextual, throughout],
  );
}

export function policy({ dice }: Vocabulary): string[] {
  const name = dice.pick(['', '', 'recent', 'chronicle', 'continuous', 'cumulative']);
  return name ? [`policy(${name})`] : [];
}

export const options = (list: readonly string[]): string => (list.length > 0 ? ` with ${list.join(', ')}` : '');
