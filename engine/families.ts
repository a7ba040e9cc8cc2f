// Event rules that differ only in constants and in their head's name share one piece of code.
import { entryOf } from '../kb/memo.ts';
import type { EventRule, EventType, Program } from '../kb/program.ts';
import { ranks } from '../kb/ranks.ts';
import { goalsIn, nodesIn, patternsIn } from '../kb/walk.ts';
import { termKey } from '../logic/order.ts';
import { type Atomic, Compound, type Term, Var } from '../logic/term.ts';
import { shapeOf } from './codegen/shape.ts';

export interface Member {
  readonly type: EventType;
  readonly rule: EventRule;
}

export interface RuleFamily {
  readonly members: readonly Member[];
  /** The first member's rule, with a variable for each constant that differs between members. */
  readonly rule: EventRule;
  /** Those variables, with each member's value. */
  readonly parameters: ReadonlyMap<Var, readonly Term[]>;
}

const FEWEST_MEMBERS = 3;

/** The fields whose constants may differ. Aggregates and windows keep theirs, as their state is not a rule's own. */
const TERM_FIELDS = new Set(['args', 'left', 'right', 'expression', 'duration', 'delay']);

function withConstants(rule: EventRule, replace: (constant: Atomic) => Term): EventRule {
  const keepsDurations = goalsIn(rule.body)
    .concat(goalsIn(rule.pattern))
    .some(({ kind }) => kind === 'window');
  const term = (value: Term): Term => {
    if (value instanceof Var) return value;
    return value instanceof Compound ? new Compound(value.functor, value.args.map(term)) : replace(value);
  };
  const copy = (value: unknown, field: string): unknown => {
    if (Array.isArray(value)) return value.map((item) => copy(item, field));
    const isPlain = typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
    if (!isPlain)
      return TERM_FIELDS.has(field) && !(keepsDurations && (field === 'duration' || field === 'delay'))
        ? term(value as Term)
        : value;
    if (field === 'place' || ('kind' in value && (value.kind === 'aggregate' || value.kind === 'window'))) return value;
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, copy(inner, name)]));
  };
  return copy(rule, 'rule') as EventRule;
}

/** Long lists would be copied item by item, and a look back keeps a history of its own. */
const canShare = ({ pattern, place }: EventRule): boolean =>
  place.to - place.from < 2000 && patternsIn(pattern).every(({ kind }) => kind !== 'lookback');

export function familiesOf(program: Program): RuleFamily[] {
  const groups = new Map<unknown, { member: Member; constants: Atomic[] }[]>();
  const members = [...program.events.values()].flatMap((type) => type.rules.map((rule) => ({ type, rule })));
  for (const member of members) {
    const constants: Atomic[] = [];
    const blanked =
      members.length >= FEWEST_MEMBERS &&
      canShare(member.rule) &&
      withConstants(member.rule, (constant) => constants.push(constant) && 0);
    entryOf(groups, blanked ? shapeOf([ranks(program).get(member.type.key), blanked]) : member, () => []).push({
      member,
      constants,
    });
  }
  return [...groups.values()].flatMap((group): RuleFamily[] => {
    if (group.length < FEWEST_MEMBERS)
      return group.map(({ member }) => ({ members: [member], rule: member.rule, parameters: new Map() }));
    const parameters = new Map<Var, Term[]>();
    const byValues = new Map<string, Var>();
    let index = 0;
    const rule = withConstants(group[0]!.member.rule, (constant) => {
      const values = group.map(({ constants }) => constants[index]!);
      index++;
      if (values.every((value) => value === constant)) return constant;
      const parameter = entryOf(byValues, values.map(termKey).join(), () => new Var('Constant'));
      parameters.set(parameter, values);
      return parameter;
    });
    return [{ members: group.map(({ member }) => member), rule, parameters }];
  });
}

/** A rule's nodes, in an order that is the same for all of its family. */
export const nodesOfRule = ({ pattern, body }: EventRule): ReturnType<typeof nodesIn> => [
  ...nodesIn(pattern),
  ...nodesIn(body),
];
