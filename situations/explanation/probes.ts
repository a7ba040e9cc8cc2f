// A program with one more rule, the probe, which reports the matches of a pattern and changes nothing.
import { reachable } from '../../kb/digraph.ts';
import { dependencies } from '../../kb/graph.ts';
import type { Goal, Key, Pattern, Predicate, Program, Reaction } from '../../kb/program.ts';
import { isGoal, nodesIn, type Part } from '../../kb/walk.ts';
import { Compound, indicator, type Var } from '../../logic/term.ts';

/** No name in a rule file is likely to hold a control character. */
export const PROBE = '\0probe';

/** Just before a reaction's own turn, and in no group with it. */
const HEAD_START = 1e-6;

export interface Probe {
  readonly pattern: Pattern;
  readonly filter: Goal;
  readonly joins: ReadonlySet<Var>;
  /** A goal that is read when this reaction's turn would come. */
  readonly turn?: { readonly reaction: Reaction; readonly condition: Goal };
  /** A fluent that the pattern needs, and the program lacks. */
  readonly fluent?: Predicate;
}

function namesIn(program: Program, parts: readonly Part[]): Key[] {
  return parts.flatMap(nodesIn).flatMap((node) => {
    if ('event' in node) return [node.event];
    if ('fluent' in node) return [node.fluent];
    if ('context' in node) return [node.context.fluent];
    return isGoal(node) ? dependencies(program).mayCall(node) : [];
  });
}

/** Without the rules that cannot bear on some parts, and reporting nothing. */
function slice(program: Program, parts: readonly Part[]): Program {
  const { events, predicates } = program;
  const partsOfKey = (key: Key): Part[] =>
    events.get(key)?.rules.flatMap(({ pattern, body }) => [pattern, body]) ??
    predicates.get(key)!.clauses.map(({ body }) => body);
  const needed = new Set(reachable(namesIn(program, parts), (key) => namesIn(program, partsOfKey(key))));
  const isTransactional = [...needed].some((key) => {
    const type = events.get(key);
    return type
      ? type.emitted || type.raised || type.input?.role === 'request'
      : predicates.get(key)!.kind === 'dynamic';
  });
  const keeps = (key: Key): boolean => isTransactional || needed.has(key);
  return {
    ...program,
    events: new Map(
      Array.from(events, ([key, type]) => [key, { ...type, reported: false, rules: keeps(key) ? type.rules : [] }]),
    ),
    predicates: new Map(
      [...predicates].filter(([key]) => keeps(key)).map(([key, one]) => [key, { ...one, reported: false }]),
    ),
    reactions: isTransactional ? program.reactions : [],
    constraints: isTransactional ? program.constraints : [],
  };
}

/** Its records are events or sends of the type PROBE, whose arguments are the values of `shown`. */
export function probing(
  whole: Program,
  { pattern, filter, joins, turn, fluent }: Probe,
  shown: readonly Var[],
): Program {
  const predicates = fluent ? new Map([...whole.predicates, [fluent.key, fluent]]) : whole.predicates;
  const program = slice({ ...whole, predicates }, [pattern, filter, ...(turn ? [turn.condition] : [])]);
  const { place } = pattern;
  if (turn !== undefined) {
    const { reaction, condition } = turn;
    const steps: Goal = { kind: 'send', channel: PROBE, message: new Compound(PROBE, [0, ...shown]), place };
    const [priority, coupling] = [reaction.priority + HEAD_START, reaction.coupling];
    const probe: Reaction = { name: PROBE, pattern, filter, condition, steps, priority, coupling, joins, place };
    return { ...program, reactions: [probe, ...program.reactions] };
  }
  const args = [0, ...shown];
  const key = indicator(PROBE, args.length);
  const rules = [{ args, pattern, body: filter, time: 'interval' as const, joins, place }];
  const type = { key, name: PROBE, arity: args.length, place, reported: true, emitted: false, rules };
  return { ...program, events: new Map([...program.events, [key, type]]) };
}
