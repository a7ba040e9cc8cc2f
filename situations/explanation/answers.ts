// What explanations are given as: plain data. Times are epoch milliseconds, terms are text, places `FILE:LINE:COLUMN`.
import type { Reason } from '../../engine/runtime/reason.ts';

/** One node of a derivation. */
export interface Explanation {
  readonly kind: Reason['kind'] | 'rollback' | 'refused' | 'violation' | 'support';
  /** An event, fact or fluent; or a goal or pattern, as it is written in the rules. */
  readonly text: string;
  /** The values of the variables in `text`. */
  readonly values?: Readonly<Record<string, string>>;
  /** For a rollback, a refusal or a violation, what its record says. */
  readonly detail?: string;
  readonly id?: string;
  readonly start?: number;
  readonly time?: number;
  readonly place?: string;
  readonly members: readonly Explanation[];
  /** How many more members there are than are given. */
  readonly omitted?: number;
  /** Its members are given where it first occurs. */
  readonly repeated?: true;
}

export type MissReason =
  | 'never-came'
  | 'too-late'
  | 'out-of-order'
  | 'cancelled'
  | 'used-up'
  | 'outside-context'
  | 'failed-goal'
  | 'rolled-back'
  | 'pending'
  | 'too-few'
  | 'closed'
  | 'no-clause'
  | 'happened';

/** How far the best attempt at one clause got, and what stopped it. */
export interface Miss {
  readonly subject: string;
  /** The clause's place and text. An input or a fact has none. */
  readonly place?: string;
  readonly clause?: string;
  /** What the attempt had matched. */
  readonly reached: readonly Explanation[];
  /** How much more it had matched than is given. */
  readonly omitted?: number;
  readonly reason: MissReason;
  /** A sentence, with times in the program's zone. */
  readonly detail: string;
  /** The place of the part of the clause that stopped it. */
  readonly stoppedAt?: string;
  /** What stopped it: the late event, the canceller, the match that used a partner up. */
  readonly evidence: readonly Explanation[];
  /** The misses of the derived event, fluent or condition that it lacked. */
  readonly because: readonly Miss[];
}

export interface Situation {
  readonly kind: 'situation' | 'context';
  readonly text: string;
  /** Absent before the first input. */
  readonly since?: number;
}

/** A partial match, or an open deadline. */
export interface Pending {
  readonly kind: 'deadline' | 'partial';
  /** The head of the clause, with the values known so far. */
  readonly subject: string;
  readonly awaits: string;
  readonly place: string;
  readonly start: number;
  readonly until?: number;
  readonly members: readonly Explanation[];
  readonly omitted?: number;
}
