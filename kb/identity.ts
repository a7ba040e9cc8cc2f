// What makes a rule the same in two versions of a program: its text, apart from layout and comments.
import { tokensOf } from '../logic/reader/read.ts';
import type { Place } from '../logic/source.ts';
import { termKey } from '../logic/order.ts';
import { termOf } from '../logic/term.ts';
import { entryOf, memoised } from './memo.ts';
import type { Program, Rule } from './program.ts';

const spelling = ({ source, from, to }: Place): string =>
  [...tokensOf(source.text.slice(from, to))]
    .filter(({ type }) => type !== 'space' && type !== 'comment')
    .map(({ text }) => text)
    .join(' ');

/** The rules under the name that users know them by. */
function rulesByName({ events, predicates, reactions, constraints }: Program): Map<string, Rule[]> {
  const named = new Map<string, Rule[]>();
  const add = (name: string, rule: Rule): number => entryOf(named, name, () => []).push(rule);
  for (const { key, rules } of events.values()) for (const rule of rules) add(key, rule);
  for (const { key, clauses } of predicates.values()) for (const clause of clauses) add(key, clause);
  for (const reaction of reactions) add(reaction.name, reaction);
  for (const constraint of constraints) add(`${constraint.name}/${constraint.args.length}`, constraint);
  return named;
}

/** For the place of each rule, a text that no other rule of the program has. */
export const identitiesOf = memoised((program: Program): ReadonlyMap<Place, string> => {
  const uses = new Map<string, number>();
  return new Map(
    [...rulesByName(program).values()].flat().map(({ place }) => {
      const text = spelling(place);
      const earlier = uses.get(text) ?? 0;
      uses.set(text, earlier + 1);
      return [place, earlier === 0 ? text : `${text} ${earlier}`];
    }),
  );
});

export interface RuleChanges {
  readonly kept: string[];
  readonly changed: string[];
  readonly added: string[];
  readonly removed: string[];
}

function definitionsOf(program: Program): Map<string, string> {
  const identities = identitiesOf(program);
  const texts = new Map(
    [...rulesByName(program)].map(([name, rules]) => [
      name,
      rules.map(({ place }) => identities.get(place)).join('\n'),
    ]),
  );
  for (const { key, kind, name, facts } of program.predicates.values()) {
    if (kind !== 'dynamic' && facts.length > 0)
      texts.set(key, [...facts.map(({ args }) => termKey(termOf(name, args))), texts.get(key)].join('\n'));
  }
  return texts;
}

export function changesBetween(older: Program, newer: Program): RuleChanges {
  const [before, after] = [definitionsOf(older), definitionsOf(newer)];
  const names = [...after.keys()];
  return {
    kept: names.filter((name) => before.get(name) === after.get(name)),
    changed: names.filter((name) => before.has(name) && before.get(name) !== after.get(name)),
    added: names.filter((name) => !before.has(name)),
    removed: [...before.keys()].filter((name) => !after.has(name)),
  };
}
