// Runs histories on the real reasoner, going back by its trail, and keeps the first that breaks each property.
import { LIMITS } from '../../engine/runtime/limits.ts';
import type { OutputRecord } from '../../engine/records.ts';
import type { EventType, Program } from '../../kb/program.ts';
import { compileQuery } from '../../kb/query.ts';
import { isFluent } from '../../kb/walk.ts';
import { toValue } from '../../logic/json.ts';
import { termKey } from '../../logic/order.ts';
import { type Term, termOf } from '../../logic/term.ts';
import { writeAtom } from '../../logic/write.ts';
import { compiledFor } from '../../situations/compiled.ts';
import { type Ask, compileAsk } from '../../situations/queries.ts';
import { type Checkpoint, Reasoner } from '../../situations/reasoner.ts';
import type { Budget } from '../budget.ts';
import { brokenBy, type Property, type TraceRow } from '../report.ts';

export interface Event {
  readonly type: EventType;
  readonly args: readonly Term[];
  /** How long before its time it starts. */
  readonly length?: number;
}

/** With no event, it only moves the clock, and fires what is due by then. */
export interface Move {
  readonly event?: Event;
  /** Since the move before, or since ORIGIN. */
  readonly gap: number;
}

export interface Mark {
  readonly checkpoint: Checkpoint;
  readonly time: number;
  readonly moves: number;
}

/** A Monday's midnight in UTC. */
const ORIGIN = Date.UTC(2024, 0, 1);
const MOST_WATCHED = 60;
const RUNAWAY_WORK = 2000;

/** A field called `type` or `time` is the row's own. */
const argsAt = ({ type, args }: Event, time: number): Term[] =>
  type.input!.fields.map(({ name }, index) => (name === 'time' ? time : name === 'type' ? type.name : args[index]!));

export function rowsOf(moves: readonly Move[]): TraceRow[] {
  let time = ORIGIN;
  return moves.map(({ event, gap }) => {
    time += gap;
    if (!event) return { time };
    const args = argsAt(event, time);
    const fields = event.type.input!.fields.map(({ name }, index) => [name, toValue(args[index]!)]);
    return {
      type: event.type.name,
      time,
      ...Object.fromEntries(fields),
      ...(event.length && { $start: time - event.length }),
    };
  });
}

export const eventKey = ({ type, args, length }: Event): string => `${termKey(termOf(type.name, args))} ${length}`;

export class Runner {
  readonly moves: Move[] = [];
  readonly start: Mark;
  /** Those of the latest move. */
  records: readonly OutputRecord[] = [];
  /** How much the latest move changed. */
  changes = 0;
  inputsRun = 0;
  longestHistory = 0;
  budget: Budget;
  readonly #reasoner: Reasoner;
  readonly #tick: number;
  readonly #watched: readonly (readonly [string, Ask])[];
  #time = ORIGIN;

  /** `tick` is the shortest period of the program's ticks. Throws CompileError if the starting state is illegal. */
  constructor(program: Program, tick: number, budget: Budget) {
    const compiled = compiledFor(program, { explains: false, queries: [] });
    this.#reasoner = new Reasoner(compiled);
    this.#tick = tick;
    this.budget = budget;
    this.#watched = [...program.predicates.values()]
      .filter((each) => (each.kind === 'dynamic' || isFluent(each)) && each.facts.length <= MOST_WATCHED)
      .slice(0, MOST_WATCHED)
      .map(({ name, arity }) => {
        const args = Array.from({ length: arity }, (_, index) => `A${index}`).join();
        return [name, compileAsk(compiled.plan, compileQuery(program, `(${writeAtom(name)}${args && `(${args})`})`))];
      });
    this.start = this.mark();
  }

  mark(): Mark {
    return { checkpoint: this.#reasoner.checkpoint(), time: this.#time, moves: this.moves.length };
  }

  back({ checkpoint, time, moves }: Mark): void {
    this.#reasoner.rewind(checkpoint);
    this.#time = time;
    this.moves.length = moves;
  }

  /** Gives the properties that the move breaks. */
  play(move: Move): Property[] {
    const { state } = this.#reasoner;
    const { event, gap } = move;
    this.budget.spend(1 + (this.moves.length > 0 ? gap / this.#tick : 0));
    const [time, size] = [(this.#time += gap), state.trail.size];
    state.budget.left = LIMITS.inferences;
    if (event)
      this.#reasoner.push({ type: event.type, args: argsAt(event, time), time, start: time - (event.length ?? 0) });
    else {
      this.#reasoner.reach(time);
      this.#reasoner.advanceThrough(time);
    }
    this.records = state.records.since(0);
    state.records.size = 0;
    this.changes = state.trail.size - size;
    this.inputsRun++;
    this.longestHistory = Math.max(this.longestHistory, this.moves.push(move));
    const broken = this.records.flatMap((record) => brokenBy(record) ?? []);
    const inferences = LIMITS.inferences - state.budget.left;
    this.budget.charge(this.changes / 40 + inferences / 100 + (broken.includes('termination') ? RUNAWAY_WORK : 0));
    return broken;
  }

  /** Some of the facts and fluents that hold. */
  tuples(): Term[] {
    const found: Term[] = [];
    for (const [name, ask] of this.#watched) {
      const most = found.length + MOST_WATCHED;
      ask(this.#reasoner.state, (values) => found.push(termOf(name, [...values])) >= most);
    }
    this.budget.charge(found.length / 2);
    return found;
  }
}
