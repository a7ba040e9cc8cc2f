// The commands that a cluster adds to the ledger's own. Each runs on every node.
import type { CanonicalEvent } from '../../io/event.ts';
import type { JsonObject } from '../../io/object-shape.ts';
import { changesBetween } from '../../kb/identity.ts';
import { admit, raiseHeld, stampFor } from '../admission.ts';
import { Problem } from '../problem.ts';
import type { Setup } from '../replay.ts';
import { type RuleChange, recentEntries } from '../rule-change.ts';
import { programOf } from '../rules.ts';
import type { StoredLetter } from '../store/store.ts';
import { tickRateOf } from '../ticks.ts';
import type { Outcomes, Report, Saved } from './merger.ts';
import { Placement } from './placement.ts';
import type { Replica } from './replica.ts';

const TICKS_AT_ONCE = 100_000;
const BATCHES_KEPT_PARSED = 16;
const RECORDS_AT_ONCE = 500;
const LETTERS_IN_FLIGHT = 64;

/** The rules have changed since the sender read them. */
export class Stale extends Problem {
  constructor() {
    super(503, 'the rules changed meanwhile, and nothing was taken');
  }
}

export interface Batch {
  readonly version: number;
  readonly events: CanonicalEvent[];
  readonly written?: readonly (JsonObject | null)[];
  readonly stamped?: readonly boolean[];
}

export interface Question {
  readonly goal: string;
  /** By default, all. */
  readonly partition?: number;
}

/** The body of a `query` note. */
export interface Inquiry {
  readonly ticket: string;
  readonly version: number;
  readonly questions: readonly Question[];
}

/** The body of a `trial` note. */
export interface Trial {
  readonly ticket: string;
  readonly setup: Setup;
}

export const versionOf = ({ ledger }: Replica): number => ledger.get<number>('version') ?? 0;

export interface Commands {
  readonly events: (batch: Batch) => Promise<number>;
  readonly tick: (grace: number) => Promise<void>;
  /** Gives the clock at which it is asked. */
  readonly query: (inquiry: Inquiry) => Promise<number | undefined>;
  readonly trial: (trial: Trial) => Promise<void>;
  /** Gives the snapshot that is no longer needed. */
  readonly save: (saved: Saved & { partition: number }) => Promise<Saved | undefined>;
  /** Does nothing, so that its sender knows when it has caught up. */
  readonly sync: (nothing: null) => Promise<void>;
  readonly mark: (nothing: null) => Promise<void>;
  readonly forget: (position: number) => Promise<void>;
}

function takeEvents(replica: Replica, { version, events, written, stamped }: Batch): number {
  const { ledger } = replica;
  if (version !== versionOf(replica)) throw new Stale();
  const detected = ledger.wallTime();
  const stamp = stampFor(ledger, detected);
  const rows = events.map((event, index) => {
    const isStamped = stamped?.[index] ?? false;
    // What other nodes took while this was on its way must not make it late.
    if (isStamped) event.time = Math.max(event.time, stamp!);
    return { event, written: written?.[index] ?? null, isStamped };
  });
  const { repeats } = admit(ledger, rows, { source: 'http', detected });
  if (repeats > 0 || events.length === 0) return repeats;
  const { parsed } = replica;
  parsed.set(ledger.change.entries.at(-1)!.position, events);
  if (parsed.size > BATCHES_KEPT_PARSED) parsed.delete(parsed.keys().next().value!);
  return 0;
}

function tick({ ledger }: Replica, grace: number): void {
  const [target, now] = [ledger.wallTime() - grace, ledger.engine.now];
  if (now !== undefined && now >= target) return;
  const time = Math.min(target, (now ?? target) + Math.ceil(TICKS_AT_ONCE / tickRateOf(ledger.program)));
  ledger.engine.advanceTo(time);
  ledger.append({ kind: 'clock', body: `[${time}]` }, []);
  raiseHeld(ledger, time);
}

function beginTrial({ ledger, merger }: Replica, trial: Trial): void {
  const count = merger.progress.length;
  const [before, after] = [new Placement(ledger.program, count), new Placement(programOf(trial.setup.rules), count)];
  const moved = ledger.engine.now === undefined ? [] : before.movedBy(after, trial.setup.queries.length > 0);
  if (moved.length > 0) {
    const detail = `these rules would move the state of ${moved.join(', ')} between partitions, which a running cluster cannot do`;
    throw new Problem(422, `${detail}; compare the two plans with situlog graph --partitions`, { moved });
  }
  ledger.append({ kind: 'note', source: 'trial', body: JSON.stringify(trial) }, []);
  ledger.set('trial', true);
}

function adopt(replica: Replica, setup: Setup): RuleChange {
  const { ledger } = replica;
  const program = programOf(setup.rules);
  const { afterEvent } = recentEntries(ledger.store, ledger.committed);
  const changes = changesBetween(ledger.program, program);
  ledger.adopt(setup, program, ledger.engine);
  ledger.set('version', versionOf(replica) + 1);
  return { ...changes, afterEvent };
}

function conclude(replica: Replica, position: number, outcomes: Outcomes): void {
  const { ledger, merger } = replica;
  if (outcomes.some((outcome) => outcome?.findings)) {
    const records = merger.recordsOf(outcomes);
    for (let from = 0; from < records.length; from += RECORDS_AT_ONCE)
      ledger.append({ kind: 'note', source: 'partitions', body: '[]' }, records.slice(from, from + RECORDS_AT_ONCE));
    return;
  }
  const { source, body } = ledger.store.entryAt(position)!;
  const { ticket, setup } = JSON.parse(body) as Trial;
  const refusal = outcomes.find((outcome) => outcome?.refusal)?.refusal;
  if (source === 'trial') ledger.set('trial', false);
  if (refusal) return replica.tell(ticket, new Problem(refusal.status, refusal.detail, refusal.members));
  replica.tell(ticket, source === 'trial' ? adopt(replica, setup) : outcomes);
}

/** Call it after the outbox has declared its commands. */
export function declareCommands(replica: Replica): Commands {
  const { ledger, merger } = replica;
  const settle = ledger.commands.get('settle')!;
  // Around a change of leader, two nodes may deliver one letter.
  ledger.command('settle', (settlement: { letter: StoredLetter }) => {
    const { id, destination } = settlement.letter;
    if (ledger.store.waitingLetters(destination, LETTERS_IN_FLIGHT).some((letter) => letter.id === id))
      settle(settlement as never);
  });
  ledger.command('report', (reports: readonly Report[]) => {
    for (const report of reports) merger.add(report);
    for (const [position, outcomes] of merger.release()) conclude(replica, position, outcomes);
  });
  return {
    events: ledger.command('events', (batch: Batch) => takeEvents(replica, batch)),
    tick: ledger.command('tick', (grace: number) => tick(replica, grace)),
    query: ledger.command('query', (inquiry: Inquiry) => {
      if (inquiry.version !== versionOf(replica)) throw new Stale();
      ledger.append({ kind: 'note', source: 'query', body: JSON.stringify(inquiry) }, []);
      return ledger.engine.now;
    }),
    trial: ledger.command('trial', (trial: Trial) => beginTrial(replica, trial)),
    save: ledger.command('save', ({ partition, ...saved }: Saved & { partition: number }) =>
      merger.save(partition, saved),
    ),
    sync: ledger.command('sync', () => {}),
    mark: ledger.command('mark', () => ledger.takeSnapshot()),
    forget: ledger.command('forget', (position: number) => {
      while (ledger.store.forgetThrough(position));
    }),
  };
}
