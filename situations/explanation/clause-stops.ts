// Why a whole pattern, with its policies, has no match, and why a span is not open.
import type { Goal, GoalOf, Pattern, PatternOf } from '../../kb/program.ts';
import { patternsIn } from '../../kb/walk.ts';
import { LimitExceeded } from '../../logic/fault.ts';
import type { Reason } from '../../engine/runtime/reason.ts';
import { allOf, type Bindings, NO_BINDINGS, withoutPolicies } from './bindings.ts';
import { type Match, MOST_SOLUTIONS } from './history.ts';
import { beyond, dateIn, type Inquiry, nameOfLast, type Stop } from './inquiry.ts';
import { eventsOf } from './labels.ts';
import { stopOf } from './pattern-stops.ts';
import { lengthOf, Setting } from './setting.ts';
import { membersOf, signatureOf } from './tree.ts';
import { durationText, termText } from './wording.ts';

const choosingJoinIn = (pattern: Pattern): PatternOf<'seq' | 'and'> | undefined =>
  patternsIn(pattern).find((node): node is PatternOf<'seq' | 'and'> => 'policy' in node && node.policy !== 'all');

/** Without its policies, unless they are what keeps its matches few enough to look through. */
function freest(pattern: Pattern, setting: Setting): Pattern {
  if (choosingJoinIn(pattern) === undefined) return pattern;
  const free = withoutPolicies(pattern);
  try {
    return setting.matches(free).length < MOST_SOLUTIONS ? free : pattern;
  } catch (error) {
    if (error instanceof LimitExceeded) return pattern;
    throw error;
  }
}

/** For a pattern and the goals after it, which have no match with these values. */
export function clauseStop(inquiry: Inquiry, pattern: Pattern, goal: Goal, given: Bindings): Stop {
  const setting = new Setting(inquiry, given);
  const whole: Pattern = { kind: 'where', pattern: freest(pattern, setting), goal, place: goal.place };
  const possible = setting.matches(whole).at(-1);
  return possible ? usedUp(inquiry, pattern, possible) : stopOf(whole, setting);
}

/** The events for a match were all there, but a policy, or a `times` that counts for several keys, gave them to another. */
function usedUp(inquiry: Inquiry, pattern: Pattern, possible: Match): Stop {
  const own = new Set(eventsOf(possible.members).map(signatureOf));
  const sharedWith = ({ members }: Match): Reason[] => eventsOf(members).filter((event) => own.has(signatureOf(event)));
  const probe = { pattern, filter: allOf([], pattern.place), joins: inquiry.joins };
  const rivals = inquiry.history
    .matches(probe, NO_BINDINGS)
    .filter((match) => match.move <= possible.move && sharedWith(match).length > 0);
  const join = choosingJoinIn(pattern);
  const policy = join ? `policy(${join.policy})` : 'the rule';
  const stop = { reason: 'used-up', at: (join ?? pattern).place, reached: possible.members } as const;
  const rival = rivals[0];
  if (rival === undefined)
    return { ...stop, detail: `these events would match, but ${policy} gave them other partners` };
  const others = eventsOf(beyond(rival, possible));
  const [taken, partners] = [sharedWith(rival), others].map((events) =>
    events.map(({ term }) => termText(term)).join(', '),
  );
  const how = rival.move < possible.move ? `${taken} was used up` : `${taken} was taken`;
  return {
    ...stop,
    detail: `${how} at ${dateIn(inquiry, rival.time)}, when ${policy} paired it with ${partners || 'another partner'}`,
    evidence: membersOf(others).members,
  };
}

/** Why `from P until Q lasting D` is not open. */
export function spanStop(inquiry: Inquiry, span: GoalOf<'span'>, given: Bindings): Stop {
  const { from, until, lasting, keys, place } = span;
  const known = new Map([...given].filter(([variable]) => keys.includes(variable)));
  const setting = new Setting(inquiry, known);
  const opening = setting.matches(from).at(-1);
  if (opening === undefined) return stopOf(from, setting);
  const stop = { reason: 'closed', reached: opening.members } as const;
  const own = new Map([...opening.values].filter(([variable]) => keys.includes(variable)));
  const expiry = opening.time + (lasting === undefined ? Infinity : (lengthOf(lasting, opening.values) ?? 0));
  const closers = until ? setting.alone(own).matches(until) : [];
  const hasRunOut = expiry <= inquiry.history.now!;
  // Within one move, the order of two matches of the same time shows only in the span's being closed.
  const closing =
    closers.find(
      ({ time, move }) => time <= expiry && time >= opening.time && (time > opening.time || move > opening.move),
    ) ?? (hasRunOut ? undefined : closers.at(-1));
  if (closing !== undefined) {
    const detail = `it was closed at ${dateIn(inquiry, closing.time)}, by ${nameOfLast(closing)}`;
    return { ...stop, detail, at: until!.place, evidence: membersOf(closing.members).members };
  }
  if (!hasRunOut) return { ...stop, detail: 'it is not open', at: place };
  return {
    ...stop,
    detail: `it ran out at ${dateIn(inquiry, expiry)}, after ${durationText(expiry - opening.time)}`,
    at: place,
  };
}
