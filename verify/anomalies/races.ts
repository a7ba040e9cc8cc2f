// Whether two accesses of two reactions can really meet, going by their triggers, their keys and their guards.
import { ANY, type Access } from '../../kb/footprint.ts';
import { dependencies } from '../../kb/graph.ts';
import type { Program } from '../../kb/program.ts';
import { mayUnify } from '../../kb/term-index.ts';
import { isPattern, patternsIn } from '../../kb/walk.ts';
import { type Term, Var } from '../../logic/term.ts';
import { substitute } from '../../logic/unify.ts';
import { coreOf, isImpossible } from './decide.ts';
import { counterUpdates, singleValued } from './idioms.ts';
import { type Case, equations, type Literal } from './literals.ts';
import { endsOf, type Route } from './routes.ts';
import type { AnyRule } from './rules.ts';

export interface Side {
  readonly rule: AnyRule;
  readonly route: Route;
  readonly access: Access;
  readonly footprint: readonly Access[];
}

/** When the goals of both triggers are read, and when the first of the two conditions is. */
const [MATCH, TURN] = [{}, {}];

const argumentsOf = ({ args }: Access): Term[] =>
  args.map((arg) => substitute(arg, (variable) => (variable === ANY ? new Var() : variable)));

/** Clashes that change nothing in practice, though a proof could not pass them over. */
export function isHarmless(program: Program, a: Access, b: Access): boolean {
  const updates = counterUpdates(program);
  if (updates.has(a.node) && updates.get(a.node) === updates.get(b.node)) return true;
  // A pattern that notices a fluent's edge, and two changes that come in by the same door.
  if ([a, b].some(({ manner, node }) => manner === 'read' && isPattern(node))) return true;
  if (a.manner !== 'reorder' || b.manner !== 'reorder') return false;
  if (a.node === b.node) return true;
  if (typeof a.target === 'string') return !isPattern(a.node) || !isPattern(b.node);
  return !patternsIn(a.target).some(({ kind }) => kind === 'seq' || kind === 'deadline' || kind === 'lookback');
}

/** A route's literals, as read in the same states as the other's. */
function inSharedState(program: Program, { rule, route }: Side, turn: object): Case {
  return route.literals.flatMap((literal): Case => {
    if (!('moment' in literal) || !('place' in literal.moment!)) return [literal];
    const moment = literal.moment === rule.reaction!.condition ? turn : MATCH;
    if (literal.kind !== 'atom' || !singleValued(program).has(literal.key)) return [{ ...literal, moment }];
    const { key, terms, place } = literal;
    const value: Literal = {
      kind: 'function',
      name: key,
      moment,
      terms: [terms.at(-1)!, ...terms.slice(0, -1)],
      place,
    };
    return [{ ...literal, moment }, value];
  });
}

/** Whether what one reaction does can make true the part of the other's condition that kept them apart. */
function enables(program: Program, writer: Side, reader: Side, apart: Case, known: Case): boolean {
  const writes = writer.footprint.filter(({ manner }) => manner !== 'read');
  const places = new Set(apart.map(({ place }) => place));
  const { condition } = reader.rule.reaction!;
  return reader.route.literals.some((literal) => {
    if (!('moment' in literal) || literal.moment !== condition || !places.has(literal.place)) return false;
    if (literal.kind === 'function') {
      const reads = dependencies(program).reads(condition);
      return writes.some(({ target }) => typeof target === 'string' && reads.has(target));
    }
    return writes.some(
      (write) =>
        write.target === literal.key &&
        write.manner !== (literal.kind === 'atom' ? 'remove' : 'add') &&
        !isImpossible([...known, ...equations(argumentsOf(write), literal.terms, literal.place)]),
    );
  });
}

/** Reactions to the same thing are judged on one occurrence of it. */
function sameOccurrence(a: AnyRule, b: AnyRule): Case {
  const [[one, ...more], [other, ...rest]] = [endsOf(a.pattern!), endsOf(b.pattern!)];
  const isSame = more.length + rest.length === 0 && one!.source === other!.source && one!.edge === other!.edge;
  return isSame && mayUnify(one!.args, other!.args) ? equations(one!.args, other!.args, a.place) : [];
}

const meetingOf = (a: Side, b: Side): Case => [
  ...equations(a.route.args, b.route.args, a.rule.place),
  ...sameOccurrence(a.rule, b.rule),
];

/** Whether the two routes can be taken together, whatever the accesses are and whatever state is read. */
export function canMeet(a: Side, b: Side): boolean {
  return !isImpossible([...meetingOf(a, b), ...a.route.literals, ...b.route.literals]);
}

export function canRace(program: Program, a: Side, b: Side): boolean {
  const meeting = [...meetingOf(a, b), ...equations(argumentsOf(a.access), argumentsOf(b.access), a.rule.place)];
  const inTurn = [...meeting, ...inSharedState(program, a, {}), ...inSharedState(program, b, {})];
  if (isImpossible(inTurn)) return false;
  const atOnce = [...meeting, ...inSharedState(program, a, TURN), ...inSharedState(program, b, TURN)];
  if (!isImpossible(atOnce)) return true;
  const apart = coreOf(atOnce);
  return enables(program, a, b, apart, inTurn) || enables(program, b, a, apart, inTurn);
}
