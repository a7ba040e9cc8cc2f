// What the parts of one "why not" share.
import type { Key } from '../../kb/program.ts';
import type { Place } from '../../logic/source.ts';
import type { Term, Var } from '../../logic/term.ts';
import type { Reason } from '../../engine/runtime/reason.ts';
import type { Explanation, Miss, MissReason } from './answers.ts';
import type { History, Solution } from './history.ts';
import { eventsOf } from './labels.ts';
import { signatureOf } from './tree.ts';
import { dateText, termText } from './wording.ts';

/** What stopped the best attempt at a clause. */
export interface Stop {
  readonly reason: MissReason;
  readonly detail: string;
  readonly at?: Place;
  readonly reached?: readonly Reason[] | undefined;
  readonly evidence?: readonly Explanation[];
  readonly because?: readonly Miss[];
}

export interface Inquiry {
  readonly history: History;
  /** Of the clause in hand. */
  readonly joins: ReadonlySet<Var>;
  /** The misses of something that the clause lacked, in the history that `when` gives. */
  lacks(key: Key, args: readonly Term[], when?: () => History): Miss[];
}

export const dateIn = ({ history }: Pick<Inquiry, 'history'>, time: number): string =>
  dateText(time, history.program.zone);

export const neverCameIn = ({ isEarlier }: History): string => (isEarlier ? 'had not come by then' : 'never came');

/** The event that completed a match. */
export const lastEventOf = ({ members }: Solution): Reason | undefined =>
  eventsOf(members).reduce<Reason | undefined>(
    (last, event) => (last === undefined || event.time! >= last.time! ? event : last),
    undefined,
  );

export const nameOfLast = (solution: Solution): string => termText(lastEventOf(solution)?.term ?? 'it');

/** The members of a solution that another lacks. */
export function beyond({ members }: Solution, other: Solution): Reason[] {
  const known = new Set(other.members.map(signatureOf));
  const more = members.filter((member) => !known.has(signatureOf(member)));
  return more.length > 0 ? more : members.slice(other.members.length);
}

/** Of the stops of alternatives, the one that got furthest. */
export const furthest = (stops: readonly Stop[]): Stop =>
  stops.reduce((best, stop) => (progressOf(stop) > progressOf(best) ? stop : best));

const progressOf = ({ reached = [], reason }: Stop): number => 2 * reached.length + Number(reason !== 'never-came');
