// All that the service needs of storage.
//
// Invariants:
// - A commit is all or nothing, and is durable once it has resolved. Reads see only what is committed.
// - The state of the engine is that of the newest snapshot, after the entries that follow it.
// - The rules change only at a snapshot, so no replay crosses a change.

/** The numbers of the last entry, event and record so far. Each counts from 1, with no gaps. */
export interface Head {
  readonly position: number;
  readonly events: number;
  readonly records: number;
}

/** One step of the log. Its head includes itself. */
export interface Entry extends Head {
  /** A `note` gives the engine nothing: it is a change of rules, or the place of an unusable message's record. */
  readonly kind: 'events' | 'clock' | 'note';
  /** A JSON array of canonical events, or of the times that the wall clock moved to. */
  readonly body: string;
  /** A JSON array, by event, of the rows as they were written, where those had more than the rules declare. */
  readonly written: string | null;
  readonly source: string;
  readonly detected: number;
  readonly processed: number;
}

/** Consecutive records of one entry, as lines of JSON. */
export interface RecordRun {
  readonly last: number;
  readonly position: number;
  readonly lines: readonly string[];
}

export interface SnapshotMark extends Head {
  /** The position at which its rules came into force. */
  readonly epoch: number;
  readonly taken: number;
}

export interface Snapshot extends SnapshotMark {
  /** JSON: the rules, and the engine's options. */
  readonly setup: string;
  /** Null for an engine that has had no input. */
  readonly state: string | null;
}

/** A record on its way to one destination. */
export interface Letter {
  readonly route: string;
  readonly destination: string;
  readonly seq: number;
  readonly body: string;
  /** Why it was given up, if it was. */
  readonly failure: string | null;
}

export interface StoredLetter extends Letter {
  readonly id: number;
}

export class Change {
  readonly entries: Entry[] = [];
  readonly records: RecordRun[] = [];
  /** The fingerprints of events, by the keys of their ids. */
  readonly ids: Map<string, string> = new Map();
  /** As JSON. */
  readonly values: Map<string, string> = new Map();
  readonly snapshots: Snapshot[] = [];
  readonly letters: Letter[] = [];
  readonly removedLetters: number[] = [];
  /** Their letters are dropped, after this change's own have been added. */
  readonly removedRoutes: string[] = [];

  get isEmpty(): boolean {
    return Object.values(this).every((part: unknown[] | Map<string, string>) => part.keys().next().done);
  }
}

export interface Store {
  commit(change: Change): Promise<void>;
  values(): Map<string, string>;
  /** The first entry whose counter is above the number. */
  entryAfter(counter: 'position' | 'events', number: number): Entry | undefined;
  entryAt(position: number): Entry | undefined;
  /** The first run that has a record above the number. */
  recordsAfter(seq: number): RecordRun | undefined;
  /** Those that are known, by index. */
  fingerprints(keys: readonly string[]): Map<number, string>;
  /** Oldest first. */
  snapshotMarks(): SnapshotMark[];
  snapshotAt(position: number): Snapshot;
  /** Those that have letters waiting. */
  destinations(): string[];
  /** Oldest first. */
  waitingLetters(destination: string, limit: number): StoredLetter[];
  deadLetters(after: number, limit: number): StoredLetter[];
  measure(): { bytes: number; waiting: number; dead: number };
  /** Forgets some of the history up to a snapshot, with its records and ids, and says whether more is left. */
  forgetThrough(position: number): boolean;
  close(): void;
}

/** The key of an id. It is escaped, so that any text can be stored. */
export const idKey = ({ $id, $source }: { $id?: string; $source?: string }): string =>
  JSON.stringify($source ? [$source, $id] : $id);
