// Program text over the whole grammar, valid by construction.
import type fc from 'fast-check';
import { type Dice, Rolled } from './dice.ts';
import { cascade, contention, reactionRules } from './reactions.ts';
import {
  checkRules,
  closure,
  conditionRules,
  constraint,
  eventRules,
  fluentCycle,
  fluentRules,
  iteration,
  relations,
  windowCycle,
} from './rules.ts';
import { DECLARATIONS, MIXED, Vocabulary } from './vocabulary.ts';

export interface ProgramOptions {
  /** The most definitions, each of a few clauses. */
  readonly size?: number;
  /** Whether there are reactions, actions and constraints. */
  readonly transactions?: boolean;
}

/** The same clauses under another name, with other constants. */
function sibling(clauses: readonly string[], name: string, nth: number, dice: Dice): string[] {
  const keys = ['x', 'y', 'z'];
  const durations = dice.chance(50) ? nth : 0;
  return clauses.map((clause) =>
    clause
      .replaceAll(new RegExp(`\\b${name}`, 'g'), `${name}_${nth}`)
      .replaceAll(/\b[xy]\b/g, (key) => keys[(keys.indexOf(key) + nth) % 3]!)
      .replaceAll(/(?<=[<>=] )[0-2]\b/g, (value) => String((Number(value) + nth) % 3))
      .replaceAll(/(?<=within |for |lasting |last\()\d+/g, (duration) => String(Number(duration) + durations)),
  );
}

function definition(words: Vocabulary, slot: number, transactions: boolean): string[] {
  const { dice } = words;
  function family(letter: string, make: (words: Vocabulary, name: string) => string[]) {
    return () => {
      const name = `${letter}${slot}`;
      const clauses = make(words, name);
      const siblings = dice.chance(10) ? [1, 2] : [];
      return [...clauses, ...siblings.flatMap((nth) => sibling(clauses, name, nth, dice))];
    };
  }
  // Fluents come early, so that the rules after them have contexts to stand in.
  const [early, acting] = [slot < 2 ? 1 : 0, transactions ? 1 : 0];
  words.startClause();
  return dice.oneOf(
    [slot === 0 ? 1 : 8, () => []],
    [24, family('e', eventRules)],
    [8 + 20 * early, family('s', fluentRules)],
    [2, family('e', iteration)],
    [3, () => relations(words, `e${slot}`)],
    [1, family('e', windowCycle)],
    [1, family('s', fluentCycle)],
    [1 + 3 * early, family('p', closure)],
    [1 + 4 * early, family('p', conditionRules)],
    [1 + 2 * early, family('p', checkRules)],
    [18 * acting, family('r', reactionRules)],
    [10 * acting, () => constraint(words, `n${slot}`)],
    [6 * acting, () => contention(words, `r${slot}`)],
    [acting, () => cascade(words, `r${slot}`)],
  );
}

function outputs({ dice, events, fluents }: Vocabulary): string[] {
  const chosen = dice.chance(20) ? [...new Set([...events, ...fluents])].filter(() => dice.chance(50)) : [];
  return chosen.map(({ sorts, write }) => {
    const fields = ['one', 'two'].slice(0, sorts.length);
    return `:- output ${fields.length > 0 && dice.chance(30) ? write(fields) : `${write([])}/${fields.length}`}.`;
  });
}

function program(dice: Dice, { size = 6, transactions = true }: ProgramOptions): string {
  const words = new Vocabulary(dice);
  const acting = transactions && dice.part('kind', () => dice.roll(5) < 3);
  // No clause reads the mixed type before its rules are written, or they might depend on it.
  const mixedSlot = dice.part('mixed', () => (dice.chance(20) ? dice.roll(size - 1) : undefined));
  if (mixedSlot === undefined) words.inputs.push(MIXED);
  const rules = Array.from({ length: size }, (_, slot) =>
    dice.part('definition', () => {
      if (slot !== mixedSlot) return definition(words, slot, acting);
      const clauses = eventRules(words, MIXED.write([]));
      words.inputs.push(MIXED);
      return clauses;
    }),
  );
  const text = [...dice.part('outputs', () => outputs(words)), ...rules.flat()].join('\n');
  const declarations = Object.entries(DECLARATIONS).filter(([name]) => text.match(`\\b${name}\\(`));
  return [...declarations.map(([, declaration]) => declaration), text].join('\n');
}

export const programs = (options: ProgramOptions = {}): fc.Arbitrary<string> =>
  new Rolled((dice) => program(dice, options));
