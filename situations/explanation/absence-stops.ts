// Why a pattern with a `no` or a deadline did not match: what cancelled it, or what it still waits for.
import type { Pattern, PatternOf } from '../../kb/program.ts';
import { Var } from '../../logic/term.ts';
import type { Match } from './history.ts';
import { dateIn, lastEventOf, nameOfLast, type Stop } from './inquiry.ts';
import { fluentText } from './setting-stops.ts';
import { lengthOf, sequenceOf, type Setting, timed } from './setting.ts';
import { treeOf } from './tree.ts';
import { durationText } from './wording.ts';

/** Where an attempt leaves the interval of the part that an absence counts from. */
const ANCHOR = { start: new Var('the start'), end: new Var('the end') };

/** The newest match of the part that an absence counts from. */
export const anchorOf = (part: Pattern, setting: Setting): Match | undefined =>
  setting.matches(timed(part, ANCHOR.start, ANCHOR.end)).at(-1);

interface Cancellation {
  readonly absent: Pattern;
  readonly match: Match;
}

function cancelled(attempt: Match, { absent, match }: Cancellation, when: string, setting: Setting): Stop {
  const event = lastEventOf(match);
  return {
    reason: 'cancelled',
    detail: `cancelled by ${nameOfLast(match)} at ${dateIn(setting.inquiry, match.time)}, ${when}`,
    at: absent.place,
    reached: attempt.members,
    evidence: event ? [treeOf(event)] : [],
  };
}

/** The first of the absent patterns to come after `left`, in an attempt that started with it, and by some time. */
function firstAfter(
  { left, without }: PatternOf<'seq' | 'deadline'>,
  attempt: Match,
  limit: number,
  setting: Setting,
): (Cancellation & { since: number }) | undefined {
  const alone = setting.alone(attempt.values);
  const since = attempt.values.get(ANCHOR.end) as number;
  const found = without.flatMap((absent) => {
    // An N counts by its end, so one that started before `left` ended is found by itself.
    const after = alone.matches(sequenceOf(timed(left, ANCHOR.start, ANCHOR.end), absent, 'recent'))[0];
    const overlapping = alone.matches(absent).find(({ time }) => time > since);
    const match = overlapping && !(after && after.time <= overlapping.time) ? overlapping : after;
    return match && match.time <= limit ? [{ absent, match, since }] : [];
  });
  return found.sort((a, b) => a.match.time - b.match.time)[0];
}

/** For `P seq no N seq Q`. Undefined if it would not match without the `no` either. */
export function interruption(pattern: PatternOf<'seq'>, setting: Setting): Stop | undefined {
  if (pattern.without.length === 0) return undefined;
  const left = timed(pattern.left, ANCHOR.start, ANCHOR.end);
  const attempt = setting.matches(sequenceOf(left, pattern.right, 'recent')).at(-1);
  const found = attempt && firstAfter(pattern, attempt, attempt.time, setting);
  return found && cancelled(attempt, found, `before ${nameOfLast(attempt)} came`, setting);
}

/** Undefined if the deadline did pass undisturbed. */
export function unmetDeadline(pattern: PatternOf<'deadline'>, attempt: Match, setting: Setting): Stop | undefined {
  const { inquiry } = setting;
  const stop = { at: pattern.place, reached: attempt.members };
  const delay = lengthOf(pattern.delay, attempt.values);
  if (delay === undefined) return { ...stop, reason: 'failed-goal', detail: 'its delay is not a number' };
  const due = (attempt.values.get(ANCHOR.end) as number) + delay;
  const found = firstAfter(pattern, attempt, due, setting);
  if (found !== undefined) {
    const when = `${durationText(found.match.time - found.since)} into the wait of ${durationText(delay)}`;
    return cancelled(attempt, found, when, setting);
  }
  const left = due - inquiry.history.now!;
  if (left < 0 || (left === 0 && inquiry.history.isClosed)) return undefined;
  const when = left === 0 ? 'once this millisecond is over' : `in ${durationText(left)}`;
  return { ...stop, reason: 'pending', detail: `not yet: the deadline falls at ${dateIn(inquiry, due)}, ${when}` };
}

export function precedent(
  { absent, duration }: PatternOf<'lookback'>,
  attempt: Match,
  setting: Setting,
): Stop | undefined {
  const [start, reach] = [attempt.values.get(ANCHOR.start) as number, lengthOf(duration, attempt.values) ?? 0];
  const match = setting
    .alone(attempt.values)
    .matches(absent)
    .findLast(({ time, move }) => time <= start && time >= start - reach && (time < start || move < attempt.move));
  if (match === undefined) return undefined;
  const when = `only ${durationText(start - match.time)} earlier, where there must be none for ${durationText(reach)}`;
  return cancelled(attempt, { absent, match }, when, setting);
}

/** For `no N inside C`, given the newest lifetime of C that has ended. */
export function intrusion(
  { absent, context }: PatternOf<'throughout'>,
  lifetime: Match,
  setting: Setting,
): Stop | undefined {
  const { start } = lastEventOf(lifetime)!;
  const match = setting
    .alone(lifetime.values)
    .matches(absent)
    .find(({ time }) => time >= start! && time <= lifetime.time);
  return (
    match && cancelled(lifetime, { absent, match }, `inside ${fluentText(setting, context, lifetime.values)}`, setting)
  );
}
