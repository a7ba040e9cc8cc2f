// Text of event rules, fluents, conditions and constraints. Each function adds what it defines to the vocabulary.
import { aggregate, followed, test } from './goals.ts';
import { absent, ALLEN, duration, FREE, occurrence, options, pattern, policy } from './patterns.ts';
import { EDGE, FLAG, LINK, type Name, named, NOTHING, type Phrase, type Sorts, STOCK } from './vocabulary.ts';
import type { Vocabulary } from './vocabulary.ts';

/** The clause for a head, and now and then a second one. */
function clauses(words: Vocabulary, clause: () => string): string[] {
  const next = () => words.dice.part('clause', clause);
  return words.dice.chance(15) ? [next(), next()] : [next()];
}

export function eventRules(words: Vocabulary, name: string): string[] {
  const { dice } = words;
  const head = named(name, 'kv');
  const rules = clauses(words, () => {
    const matched = pattern(words, dice.pick([3, 1, 2, 2]));
    const body = followed(words, matched, 2, { afterPattern: true, mayFault: true });
    const time = dice.pick([[], [], [], [], ['time(end)'], ['time(detection)']]);
    const throttle = dice.chance(8)
      ? `, \\+ ${words.ground(head, matched.bound, 75)} in last(${words.duration()})`
      : '';
    return `event ${words.ground(head, body.bound)}${options([...policy(words), ...time])} :- ${body.text}${throttle}.`;
  });
  words.events.push(head);
  return rules;
}

export function iteration(words: Vocabulary, name: string): string[] {
  const { dice } = words;
  const next = dice.oneOf(
    [3, () => `seq ${words.event().write(['K', '_'])}`],
    [2, () => `seq ${words.event().write(['K', 'V'])} where V >= N`],
    [1, () => `seq no ${absent(words, { keys: ['K'], values: ['N'] })} for ${words.duration()}`],
    [1, () => `seq after(${words.duration()})`],
  );
  const bound = dice.chance(50) ? ` within ${words.duration()}` : '';
  const rules = [
    `event ${name}(K, 0) :- ${words.event().write(['K', '_'])}.`,
    `event ${name}(K, M)${options(policy(words))} :- ${name}(K, N) ${next}${bound}, N < 3, M is N + 1.`,
  ];
  words.events.push(named(name, 'kv'));
  return rules;
}

/** Each of Allen's relations between the same two patterns, since any one of them seldom holds. */
export function relations(words: Vocabulary, name: string): string[] {
  const [p, q] = [1, 2].map(() => pattern(words, 1, { seen: NOTHING, key: '_' }).text);
  return ALLEN.map((relation) => `event ${name}${relation} :- (${p}) ${relation} (${q}).`);
}

/** Two event types in a cycle that a window closes. */
export function windowCycle(words: Vocabulary, name: string): string[] {
  const { dice } = words;
  const window = (event: string) => `${dice.pick(['\\+ ', '\\+ ', ''])}${event}(K, _) in last(${words.duration()})`;
  const rules = [
    `event ${name}(K, V) :- ${words.event().write(['K', 'V'])}, \\+ ${name}b(K, _) in last(${words.duration()}).`,
    `event ${name}b(K, V) :- ${dice.pick([named(name, 'kv'), words.event()]).write(['K', 'V'])}, ${window(name)}.`,
  ];
  words.events.push(named(name, 'kv'), named(`${name}b`, 'kv'));
  return rules;
}

function span(words: Vocabulary): Phrase {
  const { dice } = words;
  const from = pattern(words, dice.pick([0, 0, 0, 1, 2]));
  const until = () => ` until ${absent(words, from.bound)}`;
  const lasting = () => ` lasting ${duration(words, from.bound)}`;
  const ending = dice.oneOf([3, until], [3, lasting], [2, () => until() + lasting()]);
  return { ...from, text: `from (${from.text})${ending}` };
}

const WEEKLY = ["[thu], '00:01', '09:00'", "[mon, thu], '00:00', '00:01'", "[wed], '23:00', '00:01'"];

/** A first goal that cannot hold before the first input. */
function latentGoal(words: Vocabulary): Phrase {
  function recent(): Phrase {
    const event = words.binding(words.input(), NOTHING);
    return { ...event, text: `${event.text} in last(${words.duration()})` };
  }
  return words.dice.oneOf(
    [3, () => words.binding(words.choose([FLAG], 80, words.latent), NOTHING)],
    [1, recent],
    [2, () => aggregate(words, 'K', NOTHING, {}, words.input())],
  );
}

export function fluentRules(words: Vocabulary, name: string): string[] {
  const { dice } = words;
  const [kind, head] = [
    dice.pick(['situation', 'context']),
    named(name, dice.pick<Sorts>(['k', 'k', 'k', 'kv', 'kv', ''])),
  ];
  let latent = true;
  function atStart(first: Phrase): Phrase {
    latent = false;
    return first;
  }
  function keyedSpan(): Phrase {
    const first = words.binding(words.relation(), NOTHING);
    const [from, key] = [words.event(), words.key(first.bound)];
    return { ...first, text: `${first.text}, from ${from.write([key, '_'])} lasting ${words.duration()}` };
  }
  function branching(): Phrase {
    const keyed = () => words.event().write(['K', 'V']);
    const branch = () =>
      dice.oneOf(
        [3, () => words.relation('kv').write(['K', 'V'])],
        [1, () => `${words.relation('k').write(['K'])}, V = ${words.value(NOTHING)}`],
        [2, () => `${keyed()} in last(${words.duration()})`],
        [
          2,
          () =>
            `(from ${keyed()} ${dice.pick([`lasting ${words.duration()}`, `until ${words.event().write(['K', '_'])}`])})`,
        ],
      );
    const condition = dice.chance(40) ? `${test(words, NOTHING)} -> ` : '';
    return atStart({ text: `(${condition}${branch()} ; ${branch()})`, bound: { keys: ['K'], values: ['V'] } });
  }
  const rules = clauses(words, () => {
    const first = dice.oneOf(
      [10, () => ((phrase) => (/began/.test(phrase.text) ? atStart(phrase) : phrase))(span(words))],
      [4, () => latentGoal(words)],
      [3, () => atStart(words.binding(words.relation(), NOTHING))],
      [1, keyedSpan],
      [3, branching],
      [1, () => atStart(aggregate(words, 'K', NOTHING, {}))],
      [1, () => atStart(aggregate(words, dice.pick(['x', '_']), NOTHING, {}))],
      [1, () => atStart({ text: `weekly(${dice.pick(WEEKLY)})`, bound: NOTHING })],
    );
    const body = followed(words, first, 2);
    return `${kind} ${words.ground(head, body.bound)} :- ${body.text}.`;
  });
  words.fluents.push(head);
  if (latent) words.latent.push(head);
  return rules;
}

/** Fluents in a cycle that passes through a pattern. */
export function fluentCycle(words: Vocabulary, name: string): string[] {
  const [one, other, lasting] = [words.event().write(['K', '_']), words.event().write(['K', '_']), words.duration()];
  const rules = words.dice.pick([
    [`situation ${name}(K) :- from ${one} where (\\+ ${name}(K)) lasting ${lasting}.`],
    [`situation ${name}(K) :- from ${one} until ${name}e(K, _).`, `event ${name}e(K, 1) :- ${other}, ${name}(K).`],
    [
      `situation ${name}(K) :- from (${one} or ${name}e(K, _)) lasting ${lasting}.`,
      `event ${name}e(K, 1) :- ${other} inside ${name}(K).`,
    ],
  ]);
  words.fluents.push(named(name, 'k'));
  return rules;
}

/** The transitive closure of links that are fixed, asserted, or that come and go with events. */
export function closure(words: Vocabulary, name: string): string[] {
  const { dice } = words;
  const kind = dice.pick(['situation ', 'context ', '']);
  const [from, to] = [words.input().write(['A', 'V']), words.input().write(['A', 'V'])];
  const changing = `context ${name}l(A, B) :- from ${from} ${dice.pick([`until ${to}`, 'lasting 8'])}, node(V, B).`;
  const [link, links] = dice.pick<[Name, string[]]>([
    [LINK, []],
    [EDGE, []],
    [named(`${name}l`, 'kk'), [changing]],
    [named(`${name}l`, 'kk'), [changing]],
  ]);
  const path = named(name, 'kk');
  const [left, right] = dice.pick([
    [path, link],
    [link, path],
    [path, path],
  ] as const);
  const guard = dice.chance(25) ? `, ${test(words, { keys: ['A', 'B', 'C'], values: [] }, {}, 0)}` : '';
  const [direct, indirect] = [link.write(['A', 'C']), `${left.write(['A', 'B'])}, ${right.write(['B', 'C'])}${guard}`];
  const stops = () => test(words, { keys: ['A', 'B'], values: [] }, {}, 0);
  const bodies = dice.oneOf(
    [2, () => [direct, indirect]],
    [1, () => [`(${direct} ; ${indirect})`]],
    [1, () => [`${link.write(['A', 'B'])}, (C = B ; ${path.write(['B', 'C'])})`]],
    [2, () => [`${link.write(['A', 'B'])}, (${stops()} -> C = B ; ${path.write(['B', 'C'])})`]],
  );
  (kind ? words.fluents : words.conditions).push(path);
  return [...links, ...bodies.map((body) => `${kind}${name}(A, C) :- ${body}.`)];
}

export function conditionRules(words: Vocabulary, name: string): string[] {
  const { dice } = words;
  const head = named(name, dice.pick<Sorts>(['k', 'kv']));
  const rules = clauses(words, () => {
    const first = dice.oneOf([2, () => words.binding(words.relation(), NOTHING)], [1, () => latentGoal(words)]);
    const body = followed(words, first, 2);
    return `${words.ground(head, body.bound)} :- ${body.text}.`;
  });
  words.conditions.push(head);
  return rules;
}

/** A condition that only tests what its caller has bound. */
export function checkRules(words: Vocabulary, name: string): string[] {
  const rules = clauses(words, () => `${name}(K, V) :- ${test(words, { keys: ['K'], values: ['V'] })}.`);
  words.checks.push(named(name, 'kv'));
  return rules;
}

/** A constraint that the starting state keeps. */
export function constraint(words: Vocabulary, name: string): string[] {
  const { dice } = words;
  const head = named(name, 'k');
  const never = ({ text, bound }: Phrase) => {
    words.raised.push({ sorts: 'k', write: (args) => `violated(${head.write(args)})` });
    return `never ${words.ground(head, bound)} :- ${text}.`;
  };
  const stocked = (text: string) => never({ text: `stock(K, V), ${text}`, bound: { keys: ['K'], values: ['V'] } });
  function conflict(): string {
    const first = words.binding(words.choose([FLAG], 80, words.latent), NOTHING);
    return `conflict(${first.text}, ${words.binding(words.choose([STOCK], 70, words.fluents), first.bound).text}).`;
  }
  const happening = () => (dice.chance(50) ? pattern(words, 1) : occurrence(words, words.event(), FREE));
  return [
    dice.oneOf(
      [2, () => never({ text: 'flag(K)', bound: { keys: ['K'], values: [] } })],
      [2, () => stocked(dice.pick(['V > 2', 'V == 0', 'V =:= 3', '6 // V > 6', 'stock(K, W), V \\== W']))],
      [4, () => never(followed(words, latentGoal(words), 2))],
      [2, conflict],
      [
        3,
        () => never(((first) => ({ ...first, text: `${first.text}, ${test(words, first.bound)}` }))(latentGoal(words))),
      ],
      [3, () => never(followed(words, happening(), 2, { afterPattern: true }))],
    ),
  ];
}
