// Text of goals that change nothing.
import { type Bound, type Name, NOTHING, type Phrase, union, type Vocabulary } from './vocabulary.ts';

export interface Setting {
  /** Whether the goals follow a pattern, so that `match` and `now` mean something. */
  readonly afterPattern?: boolean;
  readonly mayFault?: boolean;
  /** Steps run left to right, so there no goal waits for a later one. */
  readonly inSteps?: boolean;
}

const OPERATORS = ['>', '=<', '>=', '<', '=\\=', '=:='];

function windowOf(words: Vocabulary, { afterPattern }: Setting): string {
  return words.dice.oneOf([3, () => `last(${words.duration()})`], [afterPattern ? 2 : 0, () => 'match']);
}

/** A goal that binds nothing. */
export function test(words: Vocabulary, bound: Bound, setting: Setting = {}, depth = 1): string {
  const { dice } = words;
  const [keyed, valued] = [Number(bound.keys.length > 0), Number(bound.values.length > 0)];
  const inner = () => test(words, bound, setting, depth - 1);
  const past = () => `${words.ground(words.event(), bound, 75)} in ${windowOf(words, setting)}`;
  /** A key of an aggregate or of `times` is one only if it also appears outside, so a negation that needs it says it there. */
  function negated(text: string): string {
    const needed = bound.keys.filter((key) => text.match(`\\b${key} \\S?==|== ${key}\\b|\\bp\\d\\(${key}\\b`));
    return [...needed.map((key) => `${key} == ${key}`), `\\+ (${text})`].join(', ');
  }
  function negatedJoin(): string {
    const first = words.binding(words.relation(), bound);
    const second = dice.chance(50)
      ? words.binding(words.relation(), first.bound).text
      : test(words, first.bound, setting, 0);
    return negated(`${first.text}, ${second}`);
  }
  return dice.part('test', () =>
    dice.oneOf(
      [9 * valued, () => `${dice.pick(bound.values)} ${dice.pick(OPERATORS)} ${words.value(bound)}`],
      [3, () => `\\+ ${words.ground(words.relation(), bound, 60)}`],
      [2, () => words.ground(words.relation(), bound)],
      [2 * keyed, () => `${dice.pick(bound.keys)} ${dice.pick(['==', '\\=='])} ${words.key(bound)}`],
      [2, () => `\\+ ${past()}`],
      [1, () => `\\+ \\+ ${past()}`],
      [
        words.checks.length > 0 ? 8 : 0,
        () => dice.pick([String, negated])(words.ground(dice.pick(words.checks), bound)),
      ],
      [3 * depth, negatedJoin],
      [depth, () => `(${inner()} ; ${inner()})`],
      [depth, () => `(${inner()} -> ${inner()} ; ${inner()})`],
      [depth, () => negated(`${inner()}, ${inner()}`)],
    ),
  );
}

/** An aggregate over the key, or over everything if that is `_`. Its result is a whole number. */
export function aggregate(words: Vocabulary, key: string, bound: Bound, setting: Setting, over?: Name): Phrase {
  const { dice } = words;
  return dice.part('aggregate', () => {
    const [x, raw, result] = [words.fresh('X'), words.fresh('R'), words.fresh('V')];
    const event = (window: string) => `${(over ?? words.event()).write([key, x])} in ${window}`;
    const source = dice.oneOf(
      [5, () => event(windowOf(words, setting))],
      [3, () => event(`latest(${dice.pick([2, 1, 3])})`)],
      [over ? 0 : 4, () => words.relation('kv').write([key, x])],
      [over ? 0 : 1, () => `(${words.relation('k').write([`${x}k`])}, ${words.relation('kv').write([key, x])})`],
    );
    const goal = dice.oneOf(
      [8, () => source],
      [1, () => `(${source}, ${x} ${dice.pick(OPERATORS)} 1)`],
      [1, () => `(${source}, ${words.event().write(['_', x])} in last(${words.duration()}))`],
    );
    const of = (spec: string, value: string) => `aggregate(${spec}, ${goal}, ${value})`;
    const [one, two] = [`${raw}a`, `${raw}b`];
    const text = dice.oneOf(
      [5, () => of('count', result)],
      [10, () => of(`${dice.pick(['sum', 'min', 'max', 'count_distinct', 'first', 'last'])}(${x})`, result)],
      [1, () => of(`sum(${x} * 2 + 1)`, result)],
      [2, () => of(`percentile(${dice.pick([50, 0, 25, 75, 100])}, ${x})`, result)],
      [5, () => `${of(`${dice.pick(['avg', 'stddev', 'stddev'])}(${x})`, raw)}, ${result} is round(${raw} * 4)`],
      [2, () => ((kind) => of(`${kind}(${x} mod 2, ${x})`, `${kind}(_, ${result})`))(dice.pick(['max', 'min']))],
      [2, () => `${of(`${dice.pick(['list', 'set'])}(${x})`, raw)}, length(${raw}, ${result})`],
      [
        2,
        () =>
          `${of(`${dice.pick(['list', 'set'])}(${x})`, raw)}, ${raw} = [${one}, ${two}|_], ${result} is ${one} * 2 + ${two}`,
      ],
      [1, () => `${of(`[count, max(${x})]`, `[${one}, ${two}]`)}, ${result} is ${one} + ${two}`],
    );
    return { text, bound: union({ keys: /^[A-Z]/.test(key) ? [key] : [], values: [result] }, bound) };
  });
}

/** Any goal; most bind something. */
function goal(words: Vocabulary, bound: Bound, setting: Setting): Phrase {
  const { dice } = words;
  function computed(write: (result: string) => string): Phrase {
    const result = words.fresh('V');
    return { text: write(result), bound: union({ ...NOTHING, values: [result] }, bound) };
  }
  function past(): Phrase {
    const event = words.binding(words.event(), bound);
    const window = windowOf(words, setting);
    if (!dice.chance(30)) return { ...event, text: `${event.text} in ${window}` };
    return computed((time) => `${event.text} at ${time} in ${window}`);
  }
  const value = () => words.value(bound);
  function waiting(): Phrase {
    const later = words.binding(words.relation(), bound);
    if (dice.chance(70)) return { ...later, text: `${test(words, later.bound, setting, 0)}, ${later.text}` };
    const sum = computed((result) => `${result} is (${words.value(later.bound)} + 1) mod 4, ${later.text}`);
    return { ...sum, bound: union(sum.bound, later.bound) };
  }
  return dice.part('goal', () =>
    dice.oneOf<Phrase>(
      [8, () => ({ text: test(words, bound, setting), bound })],
      [5, () => words.binding(words.relation(), bound)],
      [3, past],
      [setting.inSteps ? 0 : 3, waiting],
      [9, () => aggregate(words, dice.chance(20) ? '_' : words.key(bound), bound, setting)],
      [1, () => aggregate(words, words.fresh('J'), bound, setting)],
      [2, () => computed((result) => `${result} is (${value()} + ${value()}) mod 4`)],
      [1, () => computed((result) => `(${test(words, bound, setting, 0)} -> ${result} = 1 ; ${result} = ${value()})`)],
      [1, () => computed((result) => `(${result} = 0 ; ${result} = ${value()})`)],
      [1, () => computed((n) => `findall(F${n}, stock(${words.key(bound)}, F${n}), L${n}), length(L${n}, ${n})`)],
      [setting.afterPattern ? 1 : 0, () => computed((result) => `now(${result})`)],
      [
        setting.mayFault && bound.values.length > 0 ? 4 : 0,
        () => computed((result) => `${result} is 3 // ${dice.pick(bound.values)}`),
      ],
    ),
  );
}

/** `first`, and then up to `most` more goals. */
export function followed(words: Vocabulary, first: Phrase, most: number, setting: Setting = {}): Phrase {
  if (most === 0 || !words.dice.chance(45)) return first;
  const next = goal(words, first.bound, setting);
  return followed(words, { text: `${first.text}, ${next.text}`, bound: next.bound }, most - 1, setting);
}

export const goals = (words: Vocabulary, bound: Bound, setting: Setting): Phrase =>
  followed(words, goal(words, bound, setting), 1, setting);
