// Runs the partitions that this node holds over the ledger's entries, and reports what they give.
import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { InputError } from '../../engine/input-error.ts';
import type { CanonicalEvent } from '../../io/event.ts';
import { ObjectDecoder } from '../../io/objects.ts';
import { parseJson } from '../../logic/json.ts';
import { eventsOf } from '../history.ts';
import { problemOf } from '../http/server.ts';
import { messageOf } from '../problem.ts';
import { answer } from '../query.ts';
import { entriesAfter, type Setup } from '../replay.ts';
import { recentEntries } from '../rule-change.ts';
import { programOf } from '../rules.ts';
import type { Entry } from '../store/store.ts';
import { Overrun, withinTime } from '../time-limit.ts';
import type { Commands, Inquiry, Trial } from './commands.ts';
import { Deal } from './dealing.ts';
import type { Leases } from './leases.ts';
import type { Outcome } from './merger.ts';
import { type Finding, Partition, type Regime } from './partition.ts';
import { Placement } from './placement.ts';
import type { Replica } from './replica.ts';
import type { SharedLog } from './shared-log.ts';

const ROUND_MS = 100;
const IDLE_MS = 100;
/** A takeover replays what has no snapshot, for several partitions. */
const [UNSAVED_WORK_MS, UNSAVED_ENTRIES] = [500, 5000];

type Step = (partition: Partition) => Promise<Omit<Outcome, 'position'> | void> | Omit<Outcome, 'position'> | void;

/** Whether the ledger waits for every partition to report on it. */
const isWork = ({ kind, source }: Entry): boolean => kind !== 'note' || source === 'query' || source === 'trial';

export class Runner {
  readonly partitions: Map<number, Partition> = new Map();
  readonly #replica: Replica;
  readonly #commands: Commands;
  readonly #leases: Leases;
  readonly #log: SharedLog;
  /** Those whose engine was cut off midway. */
  readonly #spoilt = new Set<Partition>();
  #regime: { text: string; regime: Regime } | undefined;

  constructor(replica: Replica, commands: Commands, leases: Leases, log: SharedLog) {
    this.#replica = replica;
    this.#commands = commands;
    this.#leases = leases;
    this.#log = log;
  }

  /** One stretch of work, or a short wait for some. After a failure, the partitions start again from their snapshots. */
  async round(): Promise<void> {
    const { ledger } = this.#replica;
    try {
      await this.#followLeases();
      const partitions = [...this.partitions.values()];
      if (partitions.some(({ position }) => position < ledger.committed.position)) await this.#work(partitions);
      else await once(ledger, 'commit', { signal: AbortSignal.timeout(IDLE_MS) }).catch(() => {});
    } catch (error) {
      this.partitions.clear();
      throw error;
    }
  }

  async #followLeases(): Promise<void> {
    const { ledger, merger } = this.#replica;
    const { held } = this.#leases;
    for (const [index, partition] of this.partitions)
      if (held.get(index) !== partition.term || this.#spoilt.has(partition)) this.partitions.delete(index);
    this.#spoilt.clear();
    const taken = [...held].filter(([index]) => !this.partitions.has(index));
    for (const [index, term] of taken) {
      const { position = 0, pointer } = merger.progress[index]!.saved ?? {};
      const state = pointer ? (await this.#log.get(pointer)).toString() : null;
      this.partitions.set(index, new Partition(index, term, this.#regimeAt(position), position, state));
    }
    if (taken.length > 0) ledger.log.info({ partitions: taken.map(([index]) => index) }, 'partitions were taken over');
  }

  async #work(partitions: readonly Partition[]): Promise<void> {
    const { store } = this.#replica.ledger;
    const outcomes = new Map<Partition, Outcome[]>();
    const ends = performance.now() + ROUND_MS;
    let expected = Math.min(...partitions.map(({ position }) => position));
    for (const entry of entriesAfter(store, expected)) {
      const { position } = entry;
      if (position !== ++expected) throw new Error('the entries after a snapshot have been forgotten');
      let step: Step | undefined;
      for (const partition of partitions) {
        if (partition.position >= position) continue;
        const outcome = await (step ??= this.#stepFor(entry))(partition);
        partition.position = position;
        partition.unsaved.entries++;
        if (isWork(entry) && !outcomes.has(partition)) outcomes.set(partition, []);
        if (outcome && this.#isNews(partition, position)) outcomes.get(partition)!.push({ position, ...outcome });
      }
      if (performance.now() > ends || this.#spoilt.size > 0) break;
    }
    const reports = [...outcomes].map(([partition, own]) => {
      const { index, term, reported: from, position: through } = partition;
      partition.reported = through;
      return { partition: index, term, from, through, outcomes: own };
    });
    if (reports.length > 0) await this.#replica.send('report', reports);
    for (const partition of outcomes.keys()) if (this.#wantsSnapshot(partition)) await this.#save(partition);
  }

  #isNews({ index }: Partition, position: number): boolean {
    return position > this.#replica.merger.progress[index]!.through;
  }

  #stepFor(entry: Entry): Step {
    const { kind, source, body } = entry;
    if (kind === 'events') {
      const { parsed } = this.#replica;
      const rows = parsed.get(entry.position) ?? (parseJson(body) as CanonicalEvent[]);
      parsed.delete(entry.position);
      let deal: Deal | undefined;
      return async (partition) => {
        const { placement, setup } = partition.regime;
        deal ??= new Deal(rows, placement, setup.horizon, partition.engine.now);
        return this.#outcomeOf(await partition.take(deal));
      };
    }
    if (kind === 'clock') {
      const [time] = JSON.parse(body) as [number];
      return (partition) => {
        const records = partition.collect(() => partition.engine.advanceTo(time));
        return this.#outcomeOf(records.map((record) => [0, record]));
      };
    }
    if (source === 'query') return this.#answering(entry);
    if (source === 'trial') return this.#trying(entry);
    if (source !== 'rules') return () => {};
    const regime = this.#regimeAt(entry.position);
    const history = this.#historyFor(entry, regime);
    return (partition) => void Object.assign(partition, { engine: partition.under(regime, history), regime });
  }

  /** Input that was accepted cannot be undone, and a report of any size would stop every node. */
  #outcomeOf(findings: Finding[]): Omit<Outcome, 'position'> | undefined {
    const most = this.#replica.ledger.config.limits.records;
    if (findings.length <= most) return findings.length > 0 ? { findings } : undefined;
    const [index, { time }] = findings[most]!;
    const detail = `one input gave a partition more than the limit of ${most} records; ${findings.length - most} are left out`;
    return { findings: [...findings.slice(0, most), [index, { kind: 'error', detail, time }]] };
  }

  #answering(entry: Entry): Step {
    const { config } = this.#replica.ledger;
    const { questions } = JSON.parse(entry.body) as Inquiry;
    return this.#refusable(entry, (partition) => {
      const call = (limit: number, work: () => void): ReturnType<Partition['collect']> =>
        partition.collect(() => withinTime(limit, work));
      const answers = questions.map(({ goal, partition: index = partition.index }) =>
        index === partition.index ? answer({ config, engine: partition.engine, call }, goal) : null,
      );
      return { answers };
    });
  }

  #trying(entry: Entry): Step {
    const { limits } = this.#replica.ledger.config;
    const regime = this.#regimeOf(JSON.stringify((JSON.parse(entry.body) as Trial).setup));
    const history = this.#historyFor(entry, regime);
    return this.#refusable(entry, (partition) => {
      withinTime(limits.rulesTime, () => partition.under(regime, history));
      return {};
    });
  }

  /** Work that changes nothing, and so is not done again in a replay. */
  #refusable({ position }: Entry, work: (partition: Partition) => Omit<Outcome, 'position'>): Step {
    return (partition) => {
      try {
        return this.#isNews(partition, position) ? work(partition) : undefined;
      } catch (error) {
        const problem = problemOf(error);
        if (problem === undefined) this.#replica.ledger.log.error(error);
        if (problem === undefined || error instanceof Overrun) this.#spoilt.add(partition);
        const { status = 500, message = 'an internal error; see the log', members = {} } = problem ?? {};
        return { refusal: { status, detail: message, members } };
      }
    };
  }

  /** The events before an entry as other rules read them. They are dealt when first needed. */
  #historyFor(entry: Entry, { placement, setup }: Regime): Iterable<Deal> {
    const { entries } = recentEntries(this.#replica.ledger.store, entry);
    const decoder = new ObjectDecoder(placement.program);
    const decoded = (row: object): CanonicalEvent[] => {
      try {
        return [decoder.decode(row)];
      } catch (error) {
        if (error instanceof InputError) return [];
        throw error;
      }
    };
    let deal: Deal | undefined;
    return {
      *[Symbol.iterator]() {
        const rows = (): CanonicalEvent[] => entries.flatMap(eventsOf).flatMap(decoded);
        yield (deal ??= new Deal(rows(), placement, setup.horizon));
      },
    };
  }

  #regimeAt(position: number): Regime {
    const { store } = this.#replica.ledger;
    const mark = store.snapshotMarks().findLast((one) => one.position <= position)!;
    return this.#regimeOf(store.snapshotAt(mark.position).setup);
  }

  #regimeOf(text: string): Regime {
    if (this.#regime?.text === text) return this.#regime.regime;
    const setup = JSON.parse(text) as Setup;
    const placement = new Placement(programOf(setup.rules), this.#replica.merger.progress.length);
    return (this.#regime = { text, regime: { setup, placement } }).regime;
  }

  /** A large state is saved less often, so that snapshots cost no more than a share of the work. */
  #wantsSnapshot(partition: Partition): boolean {
    const { rows, entries, work, cost } = partition.unsaved;
    if (this.#spoilt.has(partition)) return false;
    if (entries >= UNSAVED_ENTRIES || work >= Math.max(UNSAVED_WORK_MS, 5 * cost)) return true;
    return rows >= this.#replica.ledger.config.snapshotEvery && work >= cost;
  }

  async #save(partition: Partition): Promise<void> {
    const began = performance.now();
    const state = Buffer.from(partition.engine.snapshot());
    partition.unsaved = { rows: 0, entries: 0, work: 0, cost: performance.now() - began };
    partition.bytes = state.length;
    const { index, position } = partition;
    const store = async (): Promise<void> => {
      const unneeded = await this.#commands.save({ partition: index, position, pointer: await this.#log.put(state) });
      if (unneeded) await this.#log.drop(unneeded.pointer);
    };
    // The partitions go on meanwhile. If it fails, the snapshot before it stands.
    store().catch((error: unknown) => this.#replica.ledger.log.warn(`storing a snapshot failed: ${messageOf(error)}`));
    await nextTurn();
  }
}
