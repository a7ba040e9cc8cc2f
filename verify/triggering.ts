// The triggering graph: how one signal can lead to another without time passing, from the text of the rules alone.
import { hasEffects, knownToCommute } from '../kb/commutation.ts';
import { reachable } from '../kb/digraph.ts';
import { entryOf, memoised } from '../kb/memo.ts';
import type { Constraint, Pattern, Program, Reaction } from '../kb/program.ts';
import { goalsIn, partsOf } from '../kb/walk.ts';
import { placeText } from '../logic/source.ts';
import type { Term } from '../logic/term.ts';
import { Exhausted } from './budget.ts';
import { CLOCK, meet, type Signal, type Signals, signalsOf, stepsOf, type Store } from './signals.ts';

export const ROLLED_BACK: Signal = 'rolled_back/2';
export const VIOLATED: Signal = 'violated/1';

const MOST_PAIRS = 100_000;

export interface Arc {
  readonly from: Signal;
  readonly to: Signal;
  /** Absent if the round itself leads there. */
  readonly reaction?: Reaction;
  /** For a timer that may be set with no delay: what sets it, and for how long. */
  readonly timer?: { readonly pattern: Pattern; readonly delay: Term };
}

/** All that can follow from a reaction's steps, or from a round. */
export interface Aftermath {
  readonly signals: ReadonlySet<Signal>;
  readonly reactions: readonly Reaction[];
  readonly changed: ReadonlySet<Store>;
}

/** What gives a set of signals whose reactions are ready together. `start` is the first input's time. */
export type Origin = Reaction | { readonly signal: Signal } | 'start';

export interface Race {
  readonly pair: readonly [Reaction, Reaction];
  /** Undefined for deferred reactions that may have been triggered anywhere in a step. */
  readonly origins: readonly Origin[] | undefined;
}

export const nameOf = ({ name, place }: Reaction | Constraint): string => `${name} (${placeText(place)})`;

const takesTime = (delay: Term): boolean => typeof delay === 'number' && delay >= 1;

export class Triggering {
  readonly #program: Program;
  readonly #signals: Signals;
  readonly #arcs = new Map<Signal, readonly Arc[]>();
  readonly #listeners = new Map<Signal, Reaction[]>();
  readonly #instant: readonly string[];
  #races: readonly Race[] | undefined;

  constructor(program: Program) {
    this.#program = program;
    this.#signals = signalsOf(program);
    for (const reaction of program.reactions)
      for (const signal of this.#signals.endsOf(reaction.pattern))
        entryOf(this.#listeners, signal, () => []).push(reaction);
    this.#instant = partsOf(program)
      .flatMap(goalsIn)
      .flatMap((goal) =>
        goal.kind === 'window' && goal.window.kind === 'last' && !takesTime(goal.window.duration) ? [goal.event] : [],
      );
  }

  listeners(signal: Signal): readonly Reaction[] {
    return this.#listeners.get(signal) ?? [];
  }

  /** The signals that a reaction's own steps can give. */
  outputs(reaction: Reaction): Signal[] {
    const changes = stepsOf(reaction).flatMap((steps) => this.#signals.changesIn(steps));
    const emitted = changes.flatMap((change) => (change.kind === 'emit' ? [change.event] : []));
    return [...new Set(emitted), ...this.#signals.edgesAfter(this.#signals.writes(reaction))];
  }

  edgesOf(signal: Signal): Signal[] {
    return this.#signals.edgesAfter(this.#signals.changedBy(signal));
  }

  arcs(from: Signal): readonly Arc[] {
    return entryOf(this.#arcs, from, () => {
      const { events, constraints } = this.#program;
      const raised = events.has(ROLLED_BACK) ? [ROLLED_BACK] : [];
      const mayViolate =
        events.has(VIOLATED) &&
        (this.isRoot(from) || !events.has(from)) &&
        constraints.some((law) => this.concerns(law, from));
      return [
        ...this.listeners(from).flatMap((reaction) =>
          [...this.outputs(reaction), ...raised].map((to) => ({ from, to, reaction })),
        ),
        ...[...this.edgesOf(from), ...(mayViolate ? [VIOLATED] : [])].map((to) => ({ from, to })),
        ...this.#timers(from),
      ];
    });
  }

  /** Whether a signal can start a step. */
  isRoot(signal: Signal): boolean {
    const type = this.#program.events.get(signal);
    return type
      ? Boolean(type.input ?? type.raised) || !type.emitted || type.rules.length > 0
      : !this.#signals.edges.has(signal);
  }

  /** Whether a signal's round can add a violation of a constraint. */
  concerns({ pattern, body }: Constraint, signal: Signal): boolean {
    return pattern
      ? this.#signals.endsOf(pattern).has(signal)
      : meet(this.#signals.reads(body), this.#signals.changedBy(signal));
  }

  /** Within the step that the signals come in, leaving out the steps that it spawns. */
  aftermath(start: readonly Signal[]): Aftermath {
    const inStep = (signal: Signal): Reaction[] =>
      this.listeners(signal).filter(({ coupling }) => coupling !== 'decoupled');
    const signals = reachable(start, (signal) => [
      ...this.edgesOf(signal),
      ...inStep(signal).flatMap((next) => this.outputs(next)),
    ]);
    const reactions = [...new Set([...signals].flatMap(inStep))];
    const changed = new Set([
      ...[...signals].flatMap((signal) => [...this.#signals.changedBy(signal)]),
      ...reactions.flatMap((reaction) => [...this.#signals.writes(reaction)]),
    ]);
    return { signals, reactions, changed };
  }

  /** The signals that an origin gives itself. */
  given(origin: Origin): Signal[] {
    if (origin === 'start')
      return [...this.#signals.edges].filter(([, { kind }]) => kind === 'began').map(([signal]) => signal);
    return 'signal' in origin ? [origin.signal, ...this.edgesOf(origin.signal)] : this.outputs(origin);
  }

  /** The edges that can come in the rounds that follow those signals'. */
  echoes(origin: Origin): Set<Signal> {
    const first = this.given(origin).filter(
      (signal) => origin === 'start' || !('signal' in origin) || signal !== origin.signal,
    );
    return reachable(
      first.flatMap((signal) => this.edgesOf(signal)),
      (signal) => this.edgesOf(signal),
    );
  }

  /** The pairs of reactions that the engine may try in both orders. */
  get races(): readonly Race[] {
    return (this.#races ??= this.#findRaces());
  }

  #findRaces(): Race[] {
    const program = this.#program;
    const roots = this.#signals.all.filter((signal) => this.isRoot(signal)).map((signal) => ({ signal }));
    const together = new Map<Reaction, Map<Reaction, Origin[] | undefined>>();
    const order = new Map(program.reactions.map((reaction, index) => [reaction, index]));
    const acting = new Set(
      program.reactions.filter((each) => stepsOf(each).some((steps) => hasEffects(program, steps))),
    );
    const pairsOf = (reactions: readonly Reaction[]): [Map<Reaction, Origin[] | undefined>, Reaction][] =>
      reactions.flatMap((a) =>
        reactions
          .filter((b) => order.get(a)! < order.get(b)! && a.priority === b.priority && a.coupling === b.coupling)
          .filter((b) => acting.has(a) || acting.has(b))
          .map((b): [Map<Reaction, Origin[] | undefined>, Reaction] => [entryOf(together, a, () => new Map()), b]),
      );
    for (const origin of [...roots, ...program.reactions, 'start' as const]) {
      const ready = new Set(
        [...this.given(origin), ...this.echoes(origin)].flatMap((signal) => this.listeners(signal)),
      );
      if (ready.size * [...ready].filter((each) => acting.has(each)).length > MOST_PAIRS)
        throw new Exhausted(`${ready.size} reactions can be ready together, which is too many to compare`);
      for (const [partners, b] of pairsOf([...ready].filter(({ coupling }) => coupling !== 'decoupled')))
        partners.set(b, [...(partners.get(b) ?? []), origin]);
    }
    const nested = new Set(this.aftermath(program.reactions.flatMap((reaction) => this.outputs(reaction))).reactions);
    const deferred = program.reactions.filter(({ coupling }) => coupling === 'deferred');
    for (const a of deferred.filter((reaction) => nested.has(reaction)))
      for (const other of deferred) for (const [partners, b] of pairsOf([a, other])) partners.set(b, undefined);

    return [...together].flatMap(([a, partners]) =>
      [...partners]
        .filter(([b]) => !knownToCommute(program, a, b))
        .map(([b, origins]): Race => ({ pair: [a, b], origins })),
    );
  }

  #timers(from: Signal): Arc[] {
    const signals = this.#signals;
    const timers = [
      ...[...signals.deadlines.values()].map(({ signal, pattern: { left, delay } }) => ({
        to: signal,
        pattern: left,
        delay,
      })),
      ...[...signals.spans.values()].map(({ goal }) => ({ to: CLOCK, pattern: goal.from, delay: goal.lasting ?? 1 })),
    ];
    return [
      ...timers
        .filter(({ pattern, delay }) => !takesTime(delay) && signals.endsOf(pattern).has(from))
        .map(({ to, ...timer }) => ({ from, to, timer })),
      ...(this.#instant.some((event) => signals.endsOf(event).has(from)) ? [{ from, to: CLOCK }] : []),
    ];
  }
}

export const triggeringOf: (program: Program) => Triggering = memoised((program: Program) => new Triggering(program));
