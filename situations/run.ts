// One run of a program: its reasoner, the past that can still be changed, and the ways to carry it on elsewhere.
import { identitiesOf } from '../kb/identity.ts';
import { partitioningOf } from '../kb/partitions.ts';
import type { Program } from '../kb/program.ts';
import type { State } from '../engine/runtime/state.ts';
import type { Source } from '../engine/snapshot/load.ts';
import { factsName, storesOf } from '../engine/snapshot/stores.ts';
import { type Compiled, compiledFor } from './compiled.ts';
import { Intake } from './intake.ts';
import { Reasoner } from './reasoner.ts';
import { Timeline } from './revision/timeline.ts';
import type { Entry } from './revision/track.ts';
import { listeningCopy, type Opened, openSnapshot, type Snapshot, takeSnapshot } from './snapshot.ts';
import { restoredState } from './starting-state.ts';

export interface RunOptions {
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

const compiledWith = (program: Program, { explain = false, queries = [] }: RunOptions): Compiled =>
  compiledFor(program, { explains: explain !== false, queries });

export class Run {
  readonly program: Program;
  readonly reasoner: Reasoner;
  /** Absent if the past is neither changed nor kept. */
  readonly timeline: Timeline | undefined;
  readonly intake: Intake;
  readonly #revises: boolean;

  /** Throws CompileError if the program's starting state is illegal. */
  constructor(program: Program, options: RunOptions, restored?: State) {
    const { horizon, partitions = true, explain = false, undoable = false } = options;
    if (horizon !== undefined && !(horizon >= 0))
      throw new RangeError(`the horizon is a number of milliseconds, not ${String(horizon)}`);
    if (horizon !== undefined && undoable) throw new RangeError('an engine with a horizon cannot be undoable');
    this.program = program;
    this.#revises = horizon !== undefined;
    this.reasoner = new Reasoner(compiledWith(program, options), restored);
    if (this.#revises || undoable || explain === true) {
      const partitioning =
        this.#revises && partitions && explain === false && !restored ? partitioningOf(program) : undefined;
      this.timeline = new Timeline(this.reasoner, {
        horizon: undoable ? Infinity : (horizon ?? 0),
        partitioning,
        keepsAll: explain === true,
      });
    }
    this.intake = new Intake(program, this.reasoner, this.timeline, horizon);
    this.reasoner.causeOf = (id) => this.intake.identities.get(id)?.standing?.why;
  }

  static restore(program: Program, snapshot: Snapshot, options: RunOptions): Run {
    const opened = openSnapshot(program, snapshot);
    const [own, saved] = [new Set(identitiesOf(program).values()), new Set(snapshot.rules)];
    const odd = [...own, ...saved].find((rule) => own.has(rule) !== saved.has(rule));
    if (odd !== undefined)
      throw new RangeError(
        `the snapshot is of other rules, which differ in: ${odd}. Restore it under its own, and then call withRules`,
      );
    return Run.#resume(
      program,
      opened,
      opened.source && restoredState(compiledWith(program, options), [opened.source]).state,
      options,
    );
  }

  static #resume(program: Program, opened: Opened, state: State | undefined, options: RunOptions): Run {
    const run = new Run(program, options, state);
    opened.resume(run.intake);
    return run;
  }

  /** The moves that are kept, with their records. */
  get entries(): readonly Entry[] {
    return this.timeline?.tracks.at(0).entries ?? [];
  }

  /** The reasoners of all partitions, at the clock's time. */
  present(): Reasoner[] {
    return this.timeline?.now === undefined ? [this.reasoner] : this.timeline.present();
  }

  snapshot(): Snapshot {
    if (!this.#revises || this.intake.now === undefined) return this.#snapshotOfPresent();
    return this.timeline!.fromTheEdge((reasoners, moves) => takeSnapshot(reasoners, moves, this.intake));
  }

  /** Goes on under other rules. `replay` gives the history to a run that only listens, if some rule needs to warm up. */
  withRules(program: Program, options: RunOptions, replay: (listener: Run) => void): Run {
    const opened = openSnapshot(program, this.#snapshotOfPresent());
    const { source } = opened;
    if (source === undefined) return Run.#resume(program, opened, undefined, options);
    const compiled = compiledWith(program, options);
    const isComplete = storesOf(compiled.plan).every(({ name }) => Object.hasOwn(source.saved.stores, name));
    const sources = isComplete ? [source] : [source, Run.#warmUp(program, source, options, replay)];
    const { violations: standing } = restoredState(this.reasoner.compiled, [source]);
    return Run.#resume(program, opened, restoredState(compiled, sources, standing).state, options);
  }

  static #warmUp(
    program: Program,
    { saved }: Source,
    { horizon, queries }: RunOptions,
    replay: (listener: Run) => void,
  ): Source {
    const listening = listeningCopy(program, (key) => saved.stores[factsName(key)]?.map(({ values }) => values));
    const listener = new Run(listening, { horizon, queries, partitions: false });
    replay(listener);
    if (!(saved.now < listener.intake.now!))
      listener.intake.play({ kind: saved.closed ? 'through' : 'reach', time: saved.now });
    return openSnapshot(listening, listener.#snapshotOfPresent()).source!;
  }

  #snapshotOfPresent(): Snapshot {
    return takeSnapshot(this.present(), [], this.intake);
  }
}
