// Why a pattern has no match: from the inside out, the first part that fails in its setting, with one case an operator.
import type { Goal, Pattern, PatternOf } from '../../kb/program.ts';
import { anchorOf, interruption, intrusion, precedent, unmetDeadline } from './absence-stops.ts';
import { allOf, applied } from './bindings.ts';
import { tooFewOf, tooFewTimes } from './count-stops.ts';
import { failingGoal } from './goal-stops.ts';
import type { History, Match } from './history.ts';
import { dateIn, furthest, neverCameIn, type Stop } from './inquiry.ts';
import { fluentText, patience, stopInSetting } from './setting-stops.ts';
import type { Setting } from './setting.ts';

/** The pattern has no match in its setting. */
export function stopOf(pattern: Pattern, setting: Setting): Stop {
  return ownStopOf(pattern, setting) ?? stopInSetting(pattern, setting) ?? neverCame(pattern, setting);
}

/** Undefined if nothing is amiss inside the pattern. */
function ownStopOf(pattern: Pattern, setting: Setting): Stop | undefined {
  const { inquiry } = setting;
  switch (pattern.kind) {
    case 'within':
      return stopOf(pattern.pattern, setting.within(pattern));
    case 'inside':
      return stopOf(pattern.pattern, setting.under({ kind: 'context', node: pattern }));
    case 'where': {
      const attempts = setting.matches(pattern.pattern);
      if (attempts.length === 0) return stopOf(pattern.pattern, setting);
      const solve = (goals: readonly Goal[]): Match[] =>
        goals.length === 0 ? attempts : setting.matches({ ...pattern, goal: allOf(goals, pattern.place) });
      const when = (attempt: Match): History => inquiry.history.at(attempt, 'before');
      return failingGoal(inquiry, pattern.goal, { bound: setting.boundBy(pattern.pattern), solve, when });
    }
    case 'at': {
      const attempt = setting.matches(pattern.pattern).at(-1);
      if (attempt === undefined) return stopOf(pattern.pattern, setting);
      const detail = `it ended at ${dateIn(inquiry, attempt.time)}, which does not fit ${setting.text(pattern, attempt.values)}`;
      return { reason: 'failed-goal', detail, at: pattern.place, reached: attempt.members };
    }
    case 'or': {
      const stops = [pattern.left, pattern.right].map((side) => stopOf(side, setting));
      if (stops.some(({ reason }) => reason !== 'never-came')) return furthest(stops);
      const best = furthest(stops);
      if (best.reached?.length !== setting.partner?.match.members.length) return best;
      return { ...neverCame(pattern, setting), because: stops.flatMap(({ because = [] }) => because) };
    }
    case 'any':
      return tooFewOf(pattern, setting);
    case 'seq': {
      const match = setting.matches(pattern.left).at(-1);
      if (match === undefined) return stopOf(pattern.left, setting);
      const after = setting.under({ kind: 'seq', left: pattern.left, match });
      return interruption(pattern, setting) ?? stopOf(pattern.right, after);
    }
    case 'and':
    case 'relation':
      return unpaired(pattern, setting);
    case 'deadline': {
      const attempt = anchorOf(pattern.left, setting);
      return attempt ? unmetDeadline(pattern, attempt, setting) : stopOf(pattern.left, setting);
    }
    case 'lookback': {
      const attempt = anchorOf(pattern.right, setting);
      return attempt ? precedent(pattern, attempt, setting) : stopOf(pattern.right, setting);
    }
    case 'throughout': {
      const ended: Pattern = { kind: 'ended', ...pattern.context, place: pattern.place };
      const lifetime = setting.matches(ended).at(-1);
      return lifetime ? intrusion(pattern, lifetime, setting) : stopOf(ended, setting);
    }
    case 'times': {
      const matches = setting.matches(pattern.pattern);
      return matches.length > 0 ? tooFewTimes(pattern, matches, setting) : stopOf(pattern.pattern, setting);
    }
    default:
      return undefined;
  }
}

function neverCame(pattern: Pattern, setting: Setting): Stop {
  const { inquiry, partner, values } = setting;
  const stop = { reason: 'never-came', at: pattern.place, reached: partner?.match.members } as const;
  const args = 'args' in pattern ? pattern.args.map((arg) => applied(arg, values)) : [];
  if (pattern.kind === 'began' || pattern.kind === 'ended') {
    const detail = `${fluentText(setting, pattern, values)} never ${pattern.kind}${patience(setting)}`;
    return { ...stop, detail, because: inquiry.lacks(pattern.fluent, args) };
  }
  const because = pattern.kind === 'event' ? inquiry.lacks(pattern.event, args) : [];
  // That an input never came needs no saying twice.
  const telling = because.filter(({ reason, place }) => place !== undefined || reason !== 'never-came');
  return {
    ...stop,
    detail: `${setting.text(pattern)} ${neverCameIn(inquiry.history)}${patience(setting)}`,
    because: telling,
  };
}

function unpaired(pattern: PatternOf<'and' | 'relation'>, setting: Setting): Stop | undefined {
  const { left, right, place } = pattern;
  const both = setting.matches({ kind: 'and', left, right, policy: 'recent', place }).at(-1);
  if (both !== undefined && pattern.kind === 'relation') {
    const detail = `both sides came, but not so that ${setting.text(pattern, both.values)}`;
    return { reason: 'out-of-order', detail, at: place, reached: both.members };
  }
  for (const [side, other] of [
    [left, right],
    [right, left],
  ] as const) {
    const match = setting.matches(side).at(-1);
    if (match !== undefined) return stopOf(other, setting.under({ kind: 'and', left: side, match }));
  }
  return stopOf(left, setting);
}
