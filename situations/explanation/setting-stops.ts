// Why a part that could match by itself did not in its setting: a context, a bound, or the order of events.
import type { FluentTerm, Pattern, PatternOf } from '../../kb/program.ts';
import { termOf } from '../../logic/term.ts';
import { applied, type Bindings } from './bindings.ts';
import type { Match } from './history.ts';
import { dateIn, lastEventOf, nameOfLast, type Stop } from './inquiry.ts';
import { type Bound, lengthOf, type Setting } from './setting.ts';
import { membersOf } from './tree.ts';
import { durationText, termText } from './wording.ts';

export function fluentText({ inquiry }: Setting, { fluent, args }: FluentTerm, values: Bindings): string {
  return termText(applied(termOf(inquiry.history.program.predicates.get(fluent)!.name, args), values));
}

function outsideOf({ context, place }: PatternOf<'inside'>, match: Match, setting: Setting): Stop | undefined {
  const { inquiry } = setting;
  const name = fluentText(setting, context, match.values);
  const edge = (kind: 'began' | 'ended'): Match | undefined =>
    setting
      .alone(match.values)
      .matches({ kind, ...context, place })
      .findLast(({ time, move }) => time <= match.time && move <= match.move);
  const [began, ended] = [edge('began'), edge('ended')];
  const stop = { reason: 'outside-context', at: place, reached: match.members } as const;
  const isOpen = began && (!ended || ended.time < began.time || ended.move < began.move);
  if (!isOpen) {
    const args = context.args.map((arg) => applied(arg, match.values));
    const because = inquiry.lacks(context.fluent, args, () => inquiry.history.at(match, 'before'));
    return { ...stop, detail: `${nameOfLast(match)} came outside ${name}, at ${dateIn(inquiry, match.time)}`, because };
  }
  if (began.time <= match.start) return undefined;
  const [from, to] = [dateIn(inquiry, match.start), dateIn(inquiry, began.time)];
  const detail =
    ended && ended.time >= match.start
      ? `${name} was broken off at ${dateIn(inquiry, ended.time)}, and a match must lie in one lifetime of it`
      : `the match started outside ${name}: at ${from}, and that began only at ${to}`;
  return { ...stop, detail, evidence: membersOf(began.members).members };
}

function outsideContext(pattern: Pattern, setting: Setting): Stop | undefined {
  const contexts = setting.frames.flatMap((frame) => (frame.kind === 'context' ? [frame.node] : []));
  const match = contexts.length > 0 ? setting.matches(pattern, { contexts: true }).at(-1) : undefined;
  if (match === undefined) return undefined;
  for (const node of contexts) {
    const stop = outsideOf(node, match, setting);
    if (stop !== undefined) return stop;
  }
  const [{ context, place }] = contexts as [PatternOf<'inside'>];
  const detail = `the match did not lie inside one lifetime of ${fluentText(setting, context, match.values)}`;
  return { reason: 'outside-context', detail, at: place, reached: match.members };
}

interface Overrun {
  readonly match: Match;
  readonly bound: Bound;
  readonly length: number;
  readonly limit: number;
}

function tooLate(pattern: Pattern, setting: Setting): Stop | undefined {
  const { bounds, inquiry } = setting;
  if (bounds.length === 0) return undefined;
  const overruns = setting.matches(pattern, { bounds: true, contexts: true }).flatMap((match) => {
    const each = bounds.flatMap((bound): Overrun[] => {
      const length = (match.values.get(bound.end) as number) - (match.values.get(bound.start) as number);
      const limit = lengthOf(bound.node.duration, match.values);
      return limit !== undefined && length > limit ? [{ match, bound, length, limit }] : [];
    });
    return each.slice(0, 1);
  });
  if (overruns.length === 0) return undefined;
  const { match, bound, length, limit } = overruns.reduce((best, one) =>
    one.length - one.limit <= best.length - best.limit ? one : best,
  );
  const isDeadline = lastEventOf(match)?.time !== match.time;
  const late = isDeadline ? 'the deadline fell' : `${nameOfLast(match)} came`;
  return {
    reason: 'too-late',
    detail:
      `${late} ${durationText(length - limit)} too late, at ${dateIn(inquiry, match.time)}: ` +
      `the match would take ${durationText(length)}, and must be within ${durationText(limit)}`,
    at: bound.node.place,
    reached: match.members,
  };
}

function outOfOrder(pattern: Pattern, setting: Setting): Stop | undefined {
  const { partner, inquiry } = setting;
  const early = partner && setting.alone().matches(pattern).at(-1);
  if (partner === undefined || early === undefined) return undefined;
  const [name, when] = [setting.text(pattern, early.values), dateIn(inquiry, early.start)];
  return {
    reason: 'out-of-order',
    detail:
      partner.kind === 'seq'
        ? `${name} ${early.start < early.time ? 'started' : 'came'} at ${when}, which is not after ${nameOfLast(partner.match)}`
        : `${name} came at ${when}, but the two sides need different events`,
    at: pattern.place,
    reached: partner.match.members,
    evidence: membersOf(early.members).members,
  };
}

/** Undefined if the pattern has no match even without its setting. */
export const stopInSetting = (pattern: Pattern, setting: Setting): Stop | undefined =>
  outsideContext(pattern, setting) ?? tooLate(pattern, setting) ?? outOfOrder(pattern, setting);

/** How long the best attempt can wait, or could, as the end of a sentence. */
export function patience(setting: Setting): string {
  const { partner, frames, inquiry } = setting;
  const bound = partner && frames.slice(frames.indexOf(partner)).find((frame) => frame.kind === 'bound');
  const limit = bound && lengthOf(bound.node.duration, setting.values);
  if (limit === undefined) return '';
  const due = partner!.match.start + limit;
  return `; ${due < inquiry.history.now! ? 'it was due by' : 'there is time until'} ${dateIn(inquiry, due)}`;
}
