// Text of reactions and actions.
import { goals, test } from './goals.ts';
import { FREE, occurrence, options, pattern, policy } from './patterns.ts';
import {
  type Bound,
  FLAG,
  LINK,
  type Name,
  named,
  type Phrase,
  REQUEST,
  STOCK,
  union,
  type Vocabulary,
} from './vocabulary.ts';

/** What a reaction's steps may call and emit. */
interface Means {
  readonly emitted: Name;
  readonly action?: Name;
}

const dynamic = ({ dice }: Vocabulary) => dice.pick([FLAG, STOCK, FLAG, STOCK, LINK]);

function change(words: Vocabulary, bound: Bound): string {
  return words.dice.oneOf(
    [3, () => `assert(${words.ground(dynamic(words), bound)})`],
    [1, () => `retract(${words.ground(dynamic(words), bound)})`],
  );
}

function step(words: Vocabulary, bound: Bound, means: Means, depth: number): Phrase {
  const { dice } = words;
  const plain = (make: () => string) => (): Phrase => ({ text: make(), bound });
  const inner = (from = bound) => steps(words, from, means, depth - 1).text;
  function retracting(): Phrase {
    const fact = words.binding(dynamic(words), bound);
    return { ...fact, text: `retract(${fact.text})` };
  }
  function updating(): Phrase {
    const [key, old, next] = [words.key(bound), words.fresh('V'), words.fresh('V')];
    const sum = dice.pick([`${old} + 1`, `${old} * 2`, `${old} + ${words.value(bound)}`]);
    const text = `retract(stock(${key}, ${old})), ${next} is (${sum}) mod 4, assert(stock(${key}, ${next}))`;
    return { text, bound: union(bound, { keys: [], values: [next] }) };
  }
  function forall(): string {
    const each = words.binding(words.relation(), bound);
    return `forall(${each.text}, (${inner(each.bound)}))`;
  }
  const beside = () =>
    dice.oneOf(
      [3, () => change(words, bound)],
      [1, () => `(\\+ ${words.ground(FLAG, bound)}, ${change(words, bound)})`],
      [1, () => ((read) => `(${read.text}, ${change(words, read.bound)})`)(words.binding(dynamic(words), bound))],
      [1, () => retracting().text],
    );
  return dice.part('step', () =>
    dice.oneOf(
      [6, plain(() => `send(${dice.pick(['out', 'log'])}, ${words.ground(named('note', 'kv'), bound)})`)],
      [8, plain(() => change(words, bound))],
      [7, plain(() => `emit(${words.ground(means.emitted, bound)})`)],
      [2, retracting],
      [4, updating],
      [3, plain(() => `retractall(${words.ground(dynamic(words), bound, 70)})`)],
      [3, () => goals(words, bound, { mayFault: true, inSteps: true })],
      [means.action ? 12 : 0, plain(() => words.ground(means.action!, bound))],
      [4 * depth, plain(() => `(${inner()} ; ${inner()})`)],
      [2 * depth, plain(() => `(${test(words, bound)} -> ${inner()} ; ${inner()})`)],
      [2 * depth, plain(forall)],
      [2, plain(() => `concurrently([${beside()}, ${beside()}])`)],
    ),
  );
}

function steps(words: Vocabulary, bound: Bound, means: Means, depth = 1): Phrase {
  let { text, bound: after } = step(words, bound, means, depth);
  for (let more = words.dice.roll(2 + depth); more > 0; more--) {
    const next = step(words, after, means, depth);
    [text, after] = [`${text}, ${next.text}`, next.bound];
  }
  return { text, bound: after };
}

function reaction(words: Vocabulary, name: string, on: Phrase, means: Means): string {
  const { dice } = words;
  return dice.part('reaction', () => {
    const priority = dice.pick([[], [], [], ['priority(1)'], ['priority(2)']]);
    const coupling = dice.pick([[], [], [], [], [], ['deferred'], ['decoupled']]);
    const chosen = / (seq|and) /.test(on.text) ? policy(words) : [];
    const condition = dice.chance(35) ? goals(words, on.bound, { afterPattern: true, mayFault: true }) : undefined;
    const before = condition?.bound ?? on.bound;
    const done = steps(words, before, means);
    const parts = [
      `on ${on.text}`,
      ...(condition ? [`if ${condition.text}`] : []),
      `do ${done.text}`,
      ...(dice.chance(20) ? [`ensure ${test(words, done.bound)}`] : []),
      ...(dice.chance(25) ? [`on_failure ${steps(words, before, means, 0).text}`] : []),
    ];
    return `reaction ${name}${options([...priority, ...coupling, ...chosen])} :- ${parts.join(' ')}.`;
  });
}

/** A reaction, perhaps with an action, with a rival on the same trigger, and with followers on what they emit. */
export function reactionRules(
  words: Vocabulary,
  name: string,
  on = pattern(words, words.dice.pick([0, 0, 1, 2])),
  followers = 2,
): string[] {
  const { dice } = words;
  const [emitted, action] = [named(`${name}m`, 'kv'), dice.chance(25) ? named(`${name}do`, 'kv') : undefined];
  const clause = () => `action ${name}do(K, V) :- ${steps(words, { keys: ['K'], values: ['V'] }, { emitted }).text}.`;
  const rules = [
    ...(action ? [clause(), clause()] : []),
    reaction(words, name, on, { emitted, action }),
    ...(dice.chance(25) ? [reaction(words, `${name}rival`, on, { emitted, action })] : []),
  ];
  words.raised.push({ sorts: '', write: () => `rolled_back(${name}, _)` });
  if (!rules.join().includes(`emit(${name}m(`)) return rules;
  words.events.push(emitted);
  if (followers === 0 || !dice.chance(65)) return rules;
  return [...rules, ...reactionRules(words, `${name}n`, occurrence(words, emitted, FREE), followers - 1)];
}

/** Reactions in a cycle, which stops soon or never. Nothing else reads its events, as there may be very many. */
export function cascade(words: Vocabulary, name: string): string[] {
  const { dice } = words;
  const guard = dice.pick([' if N < 3', ' if K == x', '', ' if \\+ flag(K)']);
  const extra = dice.pick(['', ', assert(flag(K))', ', send(out, note(K, N))']);
  const rescue = dice.pick(['', '', ' on_failure send(log, note(K, N))']);
  return [
    `reaction ${name} :- on ${words.input().write(['K', 'N'])} do emit(${name}ping(K, N))${rescue}.`,
    `reaction ${name}again :- on ${name}ping(K, N)${guard} do M is N + 1${extra}, emit(${name}ping(K, M)).`,
  ];
}

/** Reactions that compete for the same few facts under a constraint, so that order and backtracking decide. */
export function contention(words: Vocabulary, name: string): string[] {
  const { dice } = words;
  const on = `on ${dice.pick([REQUEST, words.event()]).write(['K', 'V'])}`;
  const update = () =>
    `retract(stock(J, W)), N is ${dice.pick(['W + 1', 'W * 2', 'W + V', 'W // V'])}, M is N mod 4, assert(stock(J, M))`;
  const body = () =>
    dice.oneOf(
      [3, () => `do ${update()}`],
      [1, () => `do (assert(flag(K)) ; ${update()})`],
      [1, () => `if stock(J, W), \\+ flag(K) do assert(flag(K)), send(out, note(J, W))`],
      [1, () => `if stock(_, _) do ${update()}`],
      [1, () => `if flag(J) do retract(flag(J))`],
    );
  const rescue = () => dice.pick(['', '', ' on_failure retractall(flag(_))', ' on_failure assert(flag(K))']);
  const nested = dice.chance(40);
  const trigger = nested ? `on ${name}m(K, V)` : on;
  const rival = () =>
    `reaction ${name}rival${dice.pick(['', '', ' with priority(1)'])} :- ${trigger} ${body()}${rescue()}.`;
  return [
    ...(nested ? [`reaction ${name}first :- ${on} do (emit(${name}m(K, V)) ; send(log, note(K, V))).`] : []),
    `reaction ${name} :- ${trigger} ${body()}${rescue()}.`,
    ...(dice.chance(50) ? [rival()] : []),
    `never ${name}bad(K) :- ${dice.pick(['stock(K, 3)', 'stock(K, 0)', 'flag(K), stock(K, 2)', 'r(K, V), stock(K, V)'])}.`,
  ];
}
