// Why a reaction did not have its effect, and which reactions could have had it.
import { boundAfter, boundByMatch } from '../../kb/modes.ts';
import type { Goal, Key, Program, Reaction } from '../../kb/program.ts';
import { ownGoalsIn } from '../../kb/walk.ts';
import { Compound, type Term, Var } from '../../logic/term.ts';
import { writeAtom } from '../../logic/write.ts';
import type { OutputRecord, RollbackRecord } from '../../engine/records.ts';
import type { Reason } from '../../engine/runtime/reason.ts';
import { reasonsOfRecords } from '../../engine/runtime/reporting.ts';
import { allOf, applied, type Bindings, equationsOf, fit, NO_BINDINGS } from './bindings.ts';
import { clauseStop } from './clause-stops.ts';
import { failingGoal } from './goal-stops.ts';
import type { History, Match } from './history.ts';
import { dateIn, type Inquiry, type Stop } from './inquiry.ts';
import { eventsOf } from './labels.ts';
import { membersOf, signatureOf, treeOfRecord } from './tree.ts';

/** The terms of a step, if it is of the kind that is looked for. */
export type Effect = (step: Goal) => readonly Term[] | undefined;

/** The values with which some steps, or the actions that they call, could have an effect. */
export function waysTo(
  program: Program,
  steps: Goal,
  effect: Effect,
  wanted: readonly Term[],
  entered: readonly Key[] = [],
): Bindings[] {
  return ownGoalsIn(steps).flatMap((step) => {
    const terms = effect(step);
    if (terms !== undefined) return fit(terms, wanted) ?? [];
    if (step.kind !== 'call' || entered.includes(step.predicate)) return [];
    const { kind, clauses } = program.predicates.get(step.predicate)!;
    if (kind !== 'action') return [];
    const ways = clauses.flatMap(({ args, body }) =>
      waysTo(program, body, effect, wanted, [...entered, step.predicate]).flatMap(
        (values) =>
          fit(
            step.args,
            args.map((arg) => applied(arg, values)),
          ) ?? [],
      ),
    );
    return ways.slice(0, 1);
  });
}

export const isRollbackOf = (record: OutputRecord, { name }: Reaction): record is RollbackRecord =>
  record.kind === 'rollback' && record.type === name;

/** The times at which a reaction's pattern matched and some goals held in its turn. */
export function turnsOf(history: History, reaction: Reaction, given: Bindings, goals: readonly Goal[]): Match[] {
  const { pattern, joins, place } = reaction;
  const filter = allOf([...equationsOf(given, place), reaction.filter], place);
  return history.matches({ pattern, filter, joins, turn: { reaction, condition: allOf(goals, place) } }, given);
}

const triggerOf = (time: number, members: readonly Reason[]): string =>
  `${time} ${eventsOf(members).map(signatureOf).join()}`;

function rollbackOf(history: History, reaction: Reaction, runs: readonly Match[]): RollbackRecord | undefined {
  const triggers = new Set(runs.map(({ time, members }) => triggerOf(time, members)));
  return history.records.findLast((record): record is RollbackRecord => {
    if (!isRollbackOf(record, reaction)) return false;
    return triggers.has(triggerOf(record.time, reasonsOfRecords.get(record)!.members));
  });
}

/** If the reaction ran, and was not rolled back, the reason is `happened` and `run` is its last run. */
export function reactionStop(inquiry: Inquiry, reaction: Reaction, given: Bindings): Stop & { run?: Match } {
  const { history } = inquiry;
  const { program } = history;
  const { pattern, filter, condition } = reaction;
  const name = writeAtom(reaction.name);
  const solve = (goals: readonly Goal[]): Match[] => turnsOf(history, reaction, given, goals);
  const runs = solve([condition]);
  const last = runs.at(-1);
  if (last === undefined) {
    const bound = boundAfter(program, filter, boundByMatch(program, pattern, new Set(given.keys())))!;
    const when = (attempt: Match): History => history.at(attempt, 'after');
    return failingGoal(inquiry, condition, { bound, solve, when }) ?? clauseStop(inquiry, pattern, filter, given);
  }
  const rollback = rollbackOf(history, reaction, runs);
  if (rollback === undefined)
    return {
      reason: 'happened',
      detail: `${name} ran at ${dateIn(inquiry, last.time)}`,
      reached: last.members,
      run: last,
    };
  return {
    reason: 'rolled-back',
    detail: `${name} was rolled back at ${dateIn(inquiry, rollback.time)}: ${rollback.detail}`,
    evidence: [treeOfRecord(rollback)!],
  };
}

/**
 * The alternatives that a run gave up before the one that it kept. Only a rollback keeps them, so the run is played
 * again with an `ensure` that divides by zero at its time, and so stops it at the alternative that was kept.
 */
function abandonedIn(history: History, reaction: Reaction, run: Match): Reason[] {
  const { program } = history;
  const { ensure, place } = reaction;
  // Stopping an earlier run of the same time would change what this one sees.
  const peers = turnsOf(history, reaction, NO_BINDINGS, [reaction.condition]).filter(({ time }) => time === run.time);
  if (peers.length > 1) return [];
  const now = new Var('Now');
  const expression = new Compound('/', [1, new Compound('-', [now, run.time])]);
  const trap: Goal[] = [
    { kind: 'calendar', name: 'now', args: [now], place },
    { kind: 'is', result: new Var(), expression, place },
  ];
  const trapped = { ...reaction, ensure: allOf(ensure ? [ensure, ...trap] : trap, ensure?.place ?? place) };
  const reactions = program.reactions.map((one) => (one === reaction ? trapped : one));
  const rollback = history
    .recordsUnder({ ...program, reactions }, run.move)
    .find((record) => isRollbackOf(record, reaction) && record.time === run.time && record.reason === 'error');
  const members = rollback ? reasonsOfRecords.get(rollback)!.members : [];
  return members.filter(({ kind }) => kind === 'alternative').slice(0, -1);
}

/** For a run that did not have the effect that was asked about. */
export function otherWay(history: History, reaction: Reaction, ran: Stop, run: Match): Stop {
  const abandoned = abandonedIn(history, reaction, run);
  const how =
    abandoned.length > 0 ? 'took another way, having given up these' : 'took another way, or had other values';
  return {
    ...ran,
    reason: 'failed-goal',
    detail: `${ran.detail}, but its steps ${how}`,
    evidence: membersOf(abandoned).members,
  };
}
