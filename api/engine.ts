import { changesBetween, type RuleChanges } from '../kb/identity.ts';
import { partitioningOf } from '../kb/partitions.ts';
import type { Program } from '../kb/program.ts';
import type { Value } from '../logic/json.ts';
import { InputError } from '../engine/input-error.ts';
import type { OutputRecord } from '../engine/records.ts';
import type { State } from '../engine/runtime/state.ts';
import type { SavedState } from '../engine/snapshot/format.ts';
import type { Source } from '../engine/snapshot/load.ts';
import { factsName, storesOf } from '../engine/snapshot/stores.ts';
import { type Compiled, compiledFor } from '../situations/compiled.ts';
import { Explainer } from '../situations/explanation/explainer.ts';
import type { Known } from '../situations/identities.ts';
import { Intake } from '../situations/intake.ts';
import type { ClockMove, Move } from '../situations/move.ts';
import { Questions } from '../situations/queries.ts';
import { Reasoner } from '../situations/reasoner.ts';
import { Timeline } from '../situations/revision/timeline.ts';
import { listeningCopy, type Opened, openSnapshot, type Snapshot, takeSnapshot } from '../situations/snapshot.ts';
import { restoredState } from '../situations/starting-state.ts';
import { RowReader } from './rows.ts';

export interface EngineOptions {
  /** Is given each record once its step has committed. It may call the engine. */
  readonly onRecord?: (record: OutputRecord) => void;
  /** How many milliseconds before the clock an event, a retraction or a replacement is still worked in. */
  readonly horizon?: number;
  /** With a horizon, whether keys that never meet are run apart, which makes corrections cheap. The default is true. */
  readonly partitions?: boolean;
  /** `records` gives each record `id` and `members`. True also keeps the whole run, for `explain` and `whyNot`. */
  readonly explain?: boolean | 'records';
  /** Keeps what `undo` needs. It cannot be combined with a horizon. */
  readonly undoable?: boolean;
  /** Goals that will be asked later, so that the events in their windows are kept. */
  readonly queries?: readonly string[];
}

const LATEST_TIME = 8.64e15;

/** The key under which `restore` and `withRules` hand a new engine its state. */
const RESTORED = Symbol('restored');

const compiledWith = (program: Program, { explain = false, queries = [] }: EngineOptions): Compiled =>
  compiledFor(program, { explains: explain !== false, queries });

export class Engine {
  readonly #program: Program;
  readonly #options: EngineOptions;
  readonly #onRecord: (record: OutputRecord) => void;
  readonly #reasoner: Reasoner;
  readonly #timeline: Timeline | undefined;
  readonly #intake: Intake;
  readonly #questions: Questions;
  readonly #explainer: Explainer | undefined;
  readonly #undos: (() => void)[] = [];
  #rows: RowReader | undefined = undefined;
  /** Whether an object that is exactly as declared can go straight to the reasoner. */
  #isDirect: boolean;
  #isBusy = false;
  /** How many of the waiting records have been handed over. */
  #delivered = 0;

  /** Throws CompileError if the program's starting state is illegal. */
  constructor(program: Program, options: EngineOptions = {}) {
    const state = (options as { [RESTORED]?: State })[RESTORED];
    const { onRecord = () => {}, horizon, partitions = true, explain = false, undoable = false } = options;
    if (horizon !== undefined && !(horizon >= 0))
      throw new RangeError(`the horizon is a number of milliseconds, not ${String(horizon)}`);
    if (horizon !== undefined && undoable) throw new RangeError('an engine with a horizon cannot be undoable');
    this.#program = program;
    this.#options = options;
    this.#onRecord = onRecord;
    const reasoner = (this.#reasoner = new Reasoner(compiledWith(program, options), state));
    const partitioning =
      horizon !== undefined && partitions && explain === false && !state ? partitioningOf(program) : undefined;
    if (horizon !== undefined || undoable || explain === true) {
      this.#timeline = new Timeline(reasoner, {
        horizon: undoable ? Infinity : (horizon ?? 0),
        partitioning,
        keepsAll: explain === true,
      });
    } else reasoner.onManyRecords = () => this.#deliverMidway();
    this.#isDirect = this.#timeline === undefined;
    this.#intake = new Intake(program, reasoner, this.#timeline, horizon);
    reasoner.causeOf = (id) => this.#intake.identities.get(id)?.standing?.why;
    this.#questions = new Questions(reasoner.compiled.plan);
    const entries = (): ReturnType<Timeline['tracks']['at']>['entries'] => this.#timeline?.tracks.at(0).entries ?? [];
    this.#explainer =
      explain === false
        ? undefined
        : new Explainer({
            reasoner,
            moves: () => entries().map(({ move }) => move),
            records: () => entries().flatMap(({ records }) => records),
          });
  }

  /** An engine that goes on where a snapshot of an engine with the same rules left off. */
  static restore(program: Program, snapshot: string, options: EngineOptions = {}): Engine {
    const opened = openSnapshot(program, JSON.parse(snapshot) as Snapshot);
    return Engine.#resume(
      program,
      opened,
      opened.source && restoredState(compiledWith(program, options), [opened.source]).state,
      options,
    );
  }

  static #resume(program: Program, opened: Opened, state: State | undefined, options: EngineOptions): Engine {
    const engine = new Engine(program, { ...options, [RESTORED]: state } as EngineOptions);
    // The records of the moves that are played again have been given already.
    engine.#reasoner.onManyRecords = undefined;
    opened.resume(engine.#intake);
    if (engine.#isDirect) engine.#reasoner.onManyRecords = () => engine.#deliverMidway();
    return engine;
  }

  /** All that the engine holds, as JSON. */
  snapshot(): string {
    this.#requireIdle();
    const revises = this.#options.horizon !== undefined && this.now !== undefined;
    const take = (reasoners: Reasoner[], moves: Move[]): Snapshot => takeSnapshot(reasoners, moves, this.#intake);
    return JSON.stringify(revises ? this.#timeline!.fromTheEdge(take) : take([this.#reasoner], []));
  }

  /**
   * An engine that goes on from the present under other rules. Rules whose text is the same keep their state, and the
   * dynamic facts stay. The others warm up on `history`, which runs no reaction and gives no record. This engine is left
   * as it is. Throws CompileError if the present state would be illegal.
   */
  withRules(
    program: Program,
    history: Iterable<object>,
    options: EngineOptions = this.#options,
  ): RuleChanges & { engine: Engine } {
    this.#requireIdle();
    const present = takeSnapshot(this.#present(), [], this.#intake);
    const opened = openSnapshot(program, present);
    const { source } = opened;
    const compiled = compiledWith(program, options);
    let state;
    if (source !== undefined) {
      const isComplete = storesOf(compiled.plan).every(({ name }) => Object.hasOwn(source.saved.stores, name));
      const sources = isComplete ? [source] : [source, this.#warmUp(program, source.saved, history, options)];
      ({ state } = restoredState(compiled, sources, restoredState(this.#reasoner.compiled, [source]).violations));
    }
    return { engine: Engine.#resume(program, opened, state, options), ...changesBetween(this.#program, program) };
  }

  #warmUp(
    program: Program,
    present: SavedState,
    history: Iterable<object>,
    { horizon, queries }: EngineOptions,
  ): Source {
    const listening = listeningCopy(program, (key) => present.stores[factsName(key)]?.map(({ values }) => values));
    const warm = new Engine(listening, { horizon, queries, partitions: false });
    for (const event of history) {
      try {
        warm.push(event);
      } catch (error) {
        // It was taken under the old declarations, and means nothing under the new.
        if (!(error instanceof InputError)) throw error;
      }
    }
    warm.#advance(present.closed ? 'through' : 'reach', present.now);
    return openSnapshot(listening, takeSnapshot([warm.#reasoner], [], warm.#intake)).source!;
  }

  /** The clock, in epoch milliseconds; undefined before the first input. */
  get now(): number | undefined {
    return this.#intake.now;
  }

  /** Takes one input. Throws InputError, with nothing changed, if it is unusable, or older than the clock with no horizon. */
  push(event: object): void {
    const reasoner = this.#reasoner;
    if (!this.#isDirect || typeof event !== 'object' || event === null || !reasoner.offer(event)) this.#pushRow(event);
    else if (reasoner.state.records.size > 0) this.#deliver();
  }

  /** Throws the InputError that pushing these events would, with the event's `index`. Nothing is changed. */
  vet(events: readonly object[]): void {
    const seen = new Map<string, Pick<Known, 'input'>>();
    let { now } = this;
    events.forEach((event, index) => {
      try {
        const row = this.#rowOf(event);
        const known = row.id === undefined ? undefined : (seen.get(row.id) ?? this.#intake.identities.get(row.id));
        if (!this.#intake.vet(row, known, now)) now = Math.max(now ?? row.time, row.time);
        if (row.id !== undefined) seen.set(row.id, row);
      } catch (error) {
        throw error instanceof InputError ? Object.assign(error, { index }) : error;
      }
    });
  }

  /** Fires what is due before a time. */
  advanceTo(time: number): void {
    this.#advance('before', time);
  }

  /** Fires what is due before a time, and at it. */
  advanceThrough(time: number): void {
    this.#advance('through', time);
  }

  /** At the end of input, fires all that is due by the clock's time. */
  finish(): void {
    const { now } = this;
    if (now !== undefined) this.#advance('through', now);
    this.#intake.giveUpOn(Infinity);
    this.#deliver();
  }

  /** The solutions of a goal in the present state. Throws CompileError if the goal is invalid. */
  query(goal: string, { limit = Infinity }: { limit?: number } = {}): Record<string, Value>[] {
    const states = this.#present().map(({ state }) => state);
    const { solutions, faults } = this.#questions.ask(goal, states, limit);
    for (const fault of faults) this.#intake.records.add(fault);
    this.#deliver();
    return solutions;
  }

  /** The deadlines of `no`, `after` and `lasting` that have not come yet. */
  openDeadlines(): { count: number; latest: number | undefined } {
    const times = this.#present().flatMap((reasoner) => reasoner.deadlines());
    return { count: times.length, latest: times.length > 0 ? times.reduce((a, b) => Math.max(a, b)) : undefined };
  }

  /** The records that an input would give. It leaves no trace. */
  simulate(event: object): OutputRecord[] {
    this.#requireIdle();
    const records = this.#intake.simulate(this.#rowOf(event));
    for (const record of records) this.#explainer?.label(record);
    return records;
  }

  /** Takes back the last push or advance, and says whether there was one. */
  undo(): boolean {
    if (!this.#options.undoable) throw new Error('undo needs an engine with the option undoable');
    const undo = this.#undos.pop();
    undo?.();
    return undo !== undefined;
  }

  /** Why a record was given, or why a term holds or happened. */
  explain(subject: string | OutputRecord): ReturnType<Explainer['explain']> {
    return this.#requireExplainer().explain(subject);
  }

  /** For each clause that could give a term, how far the best attempt got. */
  whyNot(goal: string): ReturnType<Explainer['whyNot']> {
    return this.#requireExplainer().whyNot(goal);
  }

  /** The fluents that hold, each since when. */
  situations(): ReturnType<Explainer['situations']> {
    return this.#requireExplainer().situations();
  }

  /** The open deadlines and partial matches. */
  pending(): ReturnType<Explainer['pending']> {
    return this.#requireExplainer().pending();
  }

  #requireExplainer(): Explainer {
    if (this.#options.explain !== true) throw new Error('explanations need an engine with the option explain: true');
    return this.#explainer!;
  }

  #requireIdle(): void {
    if (this.#isBusy)
      throw new Error('the engine is in the middle of moving its clock, so onRecord cannot give it input now');
  }

  #present(): Reasoner[] {
    return this.#timeline?.now === undefined ? [this.#reasoner] : this.#timeline.present();
  }

  #rowOf(event: unknown): ReturnType<RowReader['read']> {
    return (this.#rows ??= new RowReader(this.#program)).read(event);
  }

  #pushRow(event: unknown): void {
    this.#requireIdle();
    const row = this.#rowOf(event);
    const undo = this.#options.undoable ? this.#intake.undoer(row.id) : undefined;
    this.#intake.take(row);
    if (undo) this.#undos.push(undo);
    this.#deliver();
  }

  #advance(kind: ClockMove['kind'], time: number): void {
    this.#requireIdle();
    if (typeof time !== 'number' || !(Math.abs(time) <= LATEST_TIME))
      throw new InputError(`${String(time)} is not a time in epoch milliseconds`);
    const undo = this.#options.undoable ? this.#intake.undoer(undefined) : undefined;
    // The clock never goes back, and all that is due before an earlier time has fired.
    if (!(time < this.now!)) this.#intake.play({ kind, time: Math.floor(time) });
    if (undo) this.#undos.push(undo);
    this.#deliver();
  }

  /** If `onRecord` calls the engine, or throws, the records that are left still come first, and in order. */
  #deliver(): void {
    const { records } = this.#intake;
    while (this.#delivered < records.size) {
      const record = records.at(this.#delivered++);
      this.#explainer?.label(record);
      this.#onRecord(record);
    }
    records.size = this.#delivered = 0;
  }

  #deliverMidway(): void {
    this.#isBusy = true;
    this.#isDirect = false;
    try {
      this.#deliver();
    } finally {
      this.#isBusy = false;
      this.#isDirect = true;
    }
  }
}
