// Provenance. It is recorded only when explanations are asked for, or a pattern needs to tell events apart.
import type { Place } from '../../logic/source.ts';
import type { Term } from '../../logic/term.ts';

/** What an event, a tuple or a goal's solution rests on. */
export interface Reason {
  readonly kind:
    | 'input'
    | 'event'
    | 'emitted'
    | 'raised'
    | 'tick'
    | 'began'
    | 'ended'
    | 'reaction'
    | 'send'
    | 'fact'
    | 'condition'
    | 'fluent'
    | 'window'
    | 'aggregate'
    | 'absence'
    | 'goal'
    | 'alternative';
  readonly term: Term;
  /** Epoch milliseconds. */
  readonly start: number | undefined;
  readonly time: number | undefined;
  /** The clause or goal that gave it. */
  readonly place: Place | undefined;
  readonly members: readonly Reason[];
  id?: string;
}

/** Partial matches nest their reasons rather than copy them. */
export type Reasons = Reason | undefined | readonly Reasons[];

export function flatten(reasons: Reasons, into: Reason[] = []): Reason[] {
  if (Array.isArray(reasons)) for (const part of reasons as Reasons[]) flatten(part, into);
  else if (reasons !== undefined) into.push(reasons as Reason);
  return into;
}

export function reason(
  kind: Reason['kind'],
  term: Term,
  start: number | undefined,
  time: number | undefined,
  place: Place | undefined,
  members: Reasons,
): Reason {
  return { kind, term, start, time, place, members: flatten(members) };
}

const EVENT_KINDS = new Set<Reason['kind']>(['input', 'event', 'emitted', 'raised', 'tick', 'began', 'ended']);

/** Whether `causes` looks through it. */
export const isAncestral = ({ kind }: Reason): boolean => EVENT_KINDS.has(kind) || kind === 'reaction';

const eventsOf = (reasons: Reasons): Reason[] => flatten(reasons).filter(({ kind }) => EVENT_KINDS.has(kind));

export function shareNoEvent(left: Reasons, right: Reasons): boolean {
  const others = eventsOf(right);
  return eventsOf(left).every((event) => !others.includes(event));
}

/** Whether every event of `cause` is an ancestor of `effect`. */
export function causes(cause: Reasons, effect: Reasons): boolean {
  const wanted = new Set(eventsOf(cause));
  const earliest = Math.min(...Array.from(wanted, ({ time }) => time!));
  const own = eventsOf(effect);
  const seen = new Set<Reason>(own);
  // The members of a composite match are its ancestors, but an event is not its own.
  if (own.length > 1) for (const event of own) wanted.delete(event);
  for (const { kind, members, time } of seen) {
    if (kind === 'began' || kind === 'ended' || time! < earliest) continue;
    for (const member of members) {
      if (!isAncestral(member)) continue;
      wanted.delete(member);
      seen.add(member);
    }
  }
  return wanted.size === 0;
}

const MOST_ALTERNATIVES = 100;

/** Notes an alternative of a reaction that was given up: what stopped it, where, and what it had used by then. */
export function giveUp(alternatives: Reason[], obstacle: string, place: Place | undefined, path: Reasons): void {
  if (alternatives.length < MOST_ALTERNATIVES)
    alternatives.push(reason('alternative', obstacle, undefined, undefined, place, path));
}
