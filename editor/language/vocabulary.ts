// The language's own words: where each can stand, what can stand in its arguments, and what it means.
import { entryOf } from '../../kb/memo.ts';

/** What can stand at a place in a clause. */
export type Slot =
  | 'clause'
  | 'head'
  | 'directive'
  | 'declaration'
  | 'field'
  | 'field-type'
  | 'output'
  | 'option'
  | 'policy'
  | 'time'
  | 'reaction-body'
  | 'trigger'
  | 'pattern'
  | 'event'
  | 'fluent'
  | 'goal'
  | 'step'
  | 'dynamic'
  | 'window'
  | 'spec'
  | 'day'
  | 'constraint'
  | 'reaction'
  | 'reason'
  | 'term';

export interface Word {
  readonly name: string;
  /** The slots of its arguments. `same` is its own slot. */
  readonly args: readonly (Slot | 'same')[];
  readonly usage: string;
  readonly meaning: string;
}

type Row = readonly [name: string, args: Word['args'], usage: string, meaning: string];

const atoms = (names: string, meaning: string): Row[] => names.split(' ').map((name) => [name, [], name, meaning]);

const RAISED: readonly Row[] = [
  ['violated', ['constraint'], 'violated(Head)', 'Raised after a violation of that constraint.'],
  ['rolled_back', ['reaction', 'reason'], 'rolled_back(Reaction, Reason)', 'Raised after that reaction is undone.'],
  ['retracted', ['event'], 'retracted(Event)', 'Raised when an event or a send no longer follows.'],
];

const ALLEN = {
  during: 'P starts after Q starts, and ends before Q ends.',
  overlaps: 'P starts first, and ends while Q goes on.',
  meets: 'P ends just as Q starts.',
  starts: 'P starts with Q, and ends first.',
  finishes: 'P ends with Q, and starts later.',
  equals: 'P and Q start together and end together.',
};

const SPECS = {
  sum: 'The sum; 0 for an empty group.',
  avg: 'The mean.',
  min: 'The least value.',
  max: 'The greatest value.',
  stddev: 'The sample standard deviation.',
  count_distinct: 'The number of different values.',
  first: 'The oldest value.',
  last: 'The newest value.',
  list: 'All values, oldest first.',
  set: 'The different values, sorted.',
};

const SIDES = ['pattern', 'pattern'] as const;

const GOALS: readonly Row[] = [
  [',', ['same', 'same'], 'A, B', 'Both.'],
  [';', ['same', 'same'], 'A ; B', 'Either.'],
  ['->', ['goal', 'same'], 'If -> Then ; Else', 'Then, for the first solution of If; Else if it has none.'],
  ['\\+', ['goal'], '\\+ Goal', 'The goal has no solution.'],
  ['is', ['term', 'term'], 'Result is Expression', 'Evaluates arithmetic. It fails quietly on null.'],
  ['forall', ['goal', 'same'], 'forall(Goal, Then)', 'Then holds, or is done, for each solution of the goal.'],
  ['in', ['event', 'window'], 'Event in Window', 'A past event, raw or derived, ended in the window.'],
  ['aggregate', ['spec', 'goal', 'term'], 'aggregate(Spec, Goal, Result)', "Sums up a goal's solutions, per key."],
  ['from', ['pattern'], 'from P until Q', 'In a context or situation: holds from a match of P.'],
  ['until', ['same', 'pattern'], 'from P until Q', 'Holds up to a match of Q that ends later.'],
  ['lasting', ['same', 'term'], 'from P lasting D', 'Holds until D after the end of the newest P.'],
  ['weekly', ['day', 'term', 'term'], 'weekly(Days, From, To)', "Holds at those hours, in the program's zone."],
  ['now', ['term'], 'now(T)', 'The clock, in epoch milliseconds.'],
  ['date', ['term', 'term', 'term', 'term'], 'date(T, Year, Month, Day)', "A time's date, in the program's zone."],
  ['time_of_day', ['term', 'term', 'term', 'term'], 'time_of_day(T, Hour, Minute, Second)', "In the program's zone."],
  ['matches', ['term', 'term'], 'matches(Text, Regex)', 'The expression is found anywhere in the text.'],
  ['matches', ['term', 'term', 'term'], 'matches(Text, Regex, Groups)', 'The expression is found, with these groups.'],
  ['distance', Array(5).fill('term'), 'distance(Lat1, Lon1, Lat2, Lon2, Metres)', 'The great-circle distance.'],
];

const ROWS: Partial<Record<Slot, readonly Row[]>> = {
  clause: [
    ['event', ['head'], 'event Head :- Pattern, Goals.', 'A complex event.'],
    ['context', ['head'], 'context Head :- Goals.', 'A stretch of time, per key, that scopes patterns and conditions.'],
    ['situation', ['head'], 'situation Head :- Goals.', 'A state of affairs that begins and ends, and is reported.'],
    ['action', ['head'], 'action Head :- Steps.', 'A change of state that can be undone.'],
    ['reaction', ['head'], 'reaction Name :- on Pattern if Goals do Steps.', 'Steps that a pattern triggers.'],
    ['never', ['head'], 'never Head :- Goals.', 'A state that is illegal, or a pattern that must not occur.'],
    ['conflict', ['goal', 'goal'], 'conflict(A, B)', 'A and B must never hold together.'],
  ],
  directive: [
    ['input', ['declaration'], ':- input trade(symbol, price: number).', 'An observation, which is never undone.'],
    ['request', ['declaration'], ':- request book(room, guest).', 'An input that can be refused.'],
    ['dynamic', ['declaration'], ':- dynamic balance/2.', 'Facts that actions change.'],
    ['output', ['output'], ':- output late/1, late(order_id).', 'Reports only these, and may name their fields.'],
    ['facts', ['declaration', 'term'], "facts(watched(symbol), 'watched.csv')", 'Facts from the rows of a table.'],
    ['include', ['term'], "include('more.situ')", 'The clauses of another file, at a path relative to this one.'],
    ['zone', ['term'], "zone('Europe/Berlin')", 'The time zone of calendars and of input. The default is UTC.'],
  ],
  field: [[':', ['field', 'field-type'], 'field: type', 'A field with a type.']],
  'field-type': atoms('text number integer boolean time', 'The type that a field is read as.'),
  option: [
    ['policy', ['policy'], 'policy(P)', 'Which waiting partners a new occurrence takes, at each seq and and.'],
    ['time', ['time'], 'time(end)', 'Makes the event a point, and not an interval.'],
    ['priority', ['term'], 'priority(N)', 'Reactions run highest first. The default is 0.'],
    ...atoms('deferred', 'Runs the reaction after all others of the step.'),
    ...atoms('decoupled', 'Runs the reaction as a step of its own, after the commit.'),
  ],
  policy: [
    ...atoms('all', 'Takes each partner, and uses up none. The default.'),
    ...atoms('recent', 'Takes the newest partner, and uses up none.'),
    ...atoms('chronicle', 'Takes the oldest partner, and uses it up.'),
    ...atoms('continuous', 'Takes each partner, and uses each up.'),
    ...atoms('cumulative', 'Makes one match of all partners, and uses each up.'),
  ],
  time: [
    ...atoms('end', 'At the end of the match.'),
    ...atoms('detection', 'When the deadline was seen to have passed.'),
  ],
  'reaction-body': [
    ['on', ['trigger'], 'on Pattern', 'What triggers the reaction.'],
    ['if', ['same', 'goal'], 'if Goals', 'The reaction runs once for each distinct solution.'],
    ['do', ['same', 'step'], 'do Steps', 'Run from left to right, as one transaction.'],
    ['ensure', ['same', 'goal'], 'ensure Goals', 'Must hold once the cascade has settled, or the steps are undone.'],
    ['on_failure', ['same', 'step'], 'on_failure Steps', 'Run if the reaction is undone.'],
  ],
  pattern: [
    ['seq', SIDES, 'P seq Q', 'Q starts after P ends.'],
    ['and', SIDES, 'P and Q', 'Both, in any order, as two different occurrences.'],
    ['or', SIDES, 'P or Q', 'Either.'],
    ['no', ['pattern'], 'P seq no N for D', 'No N occurs: between two patterns, for a time, or inside a context.'],
    ['for', ['pattern', 'term'], 'no N for D', 'How long an absence lasts.'],
    ['within', ['pattern', 'term'], 'P within D', 'The whole pattern to the left takes at most D.'],
    ['inside', ['pattern', 'fluent'], 'P inside Context', 'All of P is in one lifetime of a context or situation.'],
    ['where', ['pattern', 'goal'], 'P where Goal', 'P, if the goal holds when P ends.'],
    ['at', ['pattern', 'term'], 'P at T, P at S..E', 'Binds the end of P, or its start and end.'],
    ['times', ['term', 'pattern'], 'N times P', 'N occurrences of the same key. A match uses them up.'],
    ['any', ['term', 'pattern'], 'any(M, [P, Q, ...])', 'Any M of the list.'],
    ['causes', SIDES, 'P causes Q', "P is among Q's ancestors."],
    ...Object.entries(ALLEN).map(([name, meaning]): Row => [name, SIDES, `P ${name} Q`, meaning]),
    ['after', ['term'], 'P seq after(D)', 'D after the end of P.'],
    ['every', ['term'], 'every(D)', 'A tick at each multiple of D since the epoch.'],
    ['cron', ['term'], "cron('0 9 * * 1-5')", "A tick by the calendar of the program's zone."],
    ['began', ['fluent'], 'began(F)', 'A context or situation begins.'],
    ['ended', ['fluent'], 'ended(F)', 'A context or situation ends. The match spans its lifetime.'],
    ...RAISED,
  ],
  event: [['at', ['event', 'term'], 'Event at T in Window', 'Binds the time of the event.'], ...RAISED],
  goal: GOALS,
  step: [
    ['assert', ['dynamic'], 'assert(Fact)', 'Adds a dynamic fact.'],
    ['retract', ['dynamic'], 'retract(Fact)', 'Removes the oldest fact that fits, or on backtracking the next.'],
    ['retractall', ['dynamic'], 'retractall(Fact)', 'Removes every fact that fits.'],
    ['emit', ['event'], 'emit(Event)', 'Raises an event, whose reactions run nested in this one.'],
    ['send', ['term', 'term'], 'send(Channel, Term)', 'Sends a message, once the step commits.'],
    ['concurrently', ['step'], 'concurrently([A, B])', 'Runs steps from the same state, and fails if they interfere.'],
    ...GOALS,
  ],
  window: [
    ['last', ['term'], 'last(D)', 'The events at now - D or later.'],
    ['latest', ['term'], 'latest(N)', 'Inside aggregate: the N most recent events, per key.'],
    ...atoms('match', "The events from the first position of the pattern's match to its last."),
  ],
  spec: [
    ...atoms('count', 'The number of solutions.'),
    ...Object.entries(SPECS).map(([name, meaning]): Row => [name, ['term'], `${name}(X)`, meaning]),
    ['min', ['term', 'term'], 'min(X, Witness)', 'The least value with its witness. The earliest wins a tie.'],
    ['max', ['term', 'term'], 'max(X, Witness)', 'The greatest value with its witness. The earliest wins a tie.'],
    ['percentile', ['term', 'term'], 'percentile(P, X)', 'By nearest rank, with P from 0 to 100.'],
  ],
  day: atoms('mon tue wed thu fri sat sun', 'A day of the week.'),
  reason: atoms('constraint failed nontermination nonconfluence error', 'Why a reaction was undone.'),
};

const WORDS = new Map<Slot, readonly Word[]>();

export const wordsOf = (slot: Slot): readonly Word[] =>
  entryOf(WORDS, slot, () =>
    (ROWS[slot] ?? []).map(([name, args, usage, meaning]) => ({ name, args, usage, meaning })),
  );

export const WITH: Word = { name: 'with', args: ['head', 'option'], usage: 'Head with Options', meaning: 'Options.' };
