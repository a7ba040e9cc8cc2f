// What a run reports. Times are epoch milliseconds.
import type { Value } from '../logic/json.ts';

interface Traced {
  /** With `explain`: this record's own id, and the ids of the records and inputs that it was derived from. */
  id?: string;
  members?: string[];
}

interface Occurrence extends Traced {
  type: string;
  args: Value[];
  time: number;
  /** The arguments by name, if `:- output` names them. */
  data?: Record<string, Value>;
}

export interface EventRecord extends Occurrence {
  kind: 'event';
  start: number;
  detected: number;
}

export interface BeganRecord extends Occurrence {
  kind: 'began';
}

export interface EndedRecord extends Occurrence {
  kind: 'ended';
  start: number;
}

export interface SendRecord extends Occurrence {
  kind: 'send';
  channel: Value;
}

export type RollbackReason = 'constraint' | 'failed' | 'nontermination' | 'nonconfluence' | 'error';

export interface RollbackRecord extends Traced {
  kind: 'rollback';
  type: string;
  reason: RollbackReason;
  detail: string;
  time: number;
}

export interface RefusedRecord extends Occurrence {
  kind: 'refused';
  detail: string;
  /** Set if a constraint could not be evaluated. */
  reason?: 'error';
}

export interface ViolationRecord extends Occurrence {
  kind: 'violation';
  detail: string;
}

export interface RetractedRecord {
  kind: 'retracted';
  record: OutputRecord;
  time: number;
}

export interface LateRecord {
  kind: 'late';
  detail: string;
  input: unknown;
  time?: number;
}

export interface ErrorRecord {
  kind: 'error';
  detail: string;
  reason?: 'nontermination';
  /** `FILE:LINE:COLUMN` of the rule's goal, or `FILE:LINE` of the row. */
  place?: string;
  input?: unknown;
  time?: number;
}

export type OutputRecord =
  | EventRecord
  | BeganRecord
  | EndedRecord
  | SendRecord
  | RollbackRecord
  | RefusedRecord
  | ViolationRecord
  | RetractedRecord
  | LateRecord
  | ErrorRecord;
