import type { EventType, Program } from '../kb/program.ts';
import { compileQuery } from '../kb/query.ts';
import { Fault } from '../logic/fault.ts';
import { fromValue, toValue, type Value } from '../logic/json.ts';
import { InputError } from '../engine/input-error.ts';
import type { OutputRecord } from '../engine/records.ts';
import { scopedId, type CanonicalEvent } from '../io/event.ts';
import { ObjectDecoder } from '../io/objects.ts';
import { compiledFor } from '../situations/compiled.ts';
import { causalReach, Identities, isSameInput } from '../situations/identities.ts';
import { type Ask, compileAsk, type Query } from '../situations/queries.ts';
import { type Input, Reasoner } from '../situations/reasoner.ts';

export interface EngineOptions {
  /** Is given each record once its step has committed. It may call the engine. */
  readonly onRecord?: (record: OutputRecord) => void;
  /** How long ago, in milliseconds, an event may be that still gets worked in. */
  readonly horizon?: number;
  /** Keeps what each record rests on. */
  readonly explain?: boolean;
  /** Goals that will be asked later, so that the events in their windows are kept. */
  readonly queries?: readonly string[];
}

const LEAST_ID_MEMORY = 600_000;
const MOST_QUERIES_KEPT = 256;

export class Engine {
  readonly #program: Program;
  readonly #reasoner: Reasoner;
  readonly #onRecord: (record: OutputRecord) => void;
  readonly #types = new Map<string, EventType>();
  readonly #identities: Identities;
  readonly #queries = new Map<string, { query: Query; ask: Ask }>();
  #decoder: ObjectDecoder | undefined = undefined;
  /** How many of the waiting records have been handed over. */
  #delivered = 0;
  #isAdvancing = false;

  /** Throws CompileError if the program's starting state is illegal. */
  constructor(program: Program, { onRecord = () => {}, explain = false, queries = [] }: EngineOptions = {}) {
    this.#program = program;
    this.#onRecord = onRecord;
    this.#reasoner = new Reasoner(compiledFor(program, { rewinds: false, explains: explain, queries }));
    this.#reasoner.onManyRecords = () => this.#deliverMidway();
    this.#identities = new Identities(Math.max(LEAST_ID_MEMORY, causalReach(program)));
    for (const type of program.events.values()) if (type.input) this.#types.set(type.name, type);
  }

  /** The clock, in epoch milliseconds; undefined before the first input. */
  get now(): number | undefined {
    const { state } = this.#reasoner;
    return state.started ? state.time : undefined;
  }

  /** Takes one input. Throws InputError, with nothing changed, if it is unusable or older than the clock. */
  push(event: object): void {
    if (this.#isAdvancing || typeof event !== 'object' || event === null || !this.#reasoner.offer(event))
      this.#pushLoose(event);
    if (this.#reasoner.state.records.size > 0) this.#deliver();
  }

  /** Fires what is due before a time. */
  advanceTo(time: number): void {
    this.#reasoner.advanceTo(this.#checked(time));
    this.#deliver();
  }

  /** Fires what is due before a time, and at it. */
  advanceThrough(time: number): void {
    this.#reasoner.advanceThrough(this.#checked(time));
    this.#deliver();
  }

  /** At the end of input, fires all that is due by the clock's time. */
  finish(): void {
    const { now } = this;
    if (now === undefined) this.#deliver();
    else this.advanceThrough(now);
  }

  /** The solutions of a goal in the present state. Throws CompileError if the goal is invalid. */
  query(goal: string): Record<string, Value>[] {
    const { query, ask } = this.#prepared(goal);
    const solutions: Record<string, Value>[] = [];
    ask(
      this.#reasoner.state,
      (values) =>
        solutions.push(Object.fromEntries(query.shown.map(({ name }, index) => [name, toValue(values[index]!)]))) < 0,
    );
    this.#deliver();
    return solutions;
  }

  openDeadlines(): { count: number; latest: number | undefined } {
    const { state } = this.#reasoner;
    const open = this.#reasoner.deadlines();
    const latest = open.reduce((most, { due }) => Math.max(most, due), -Infinity);
    return { count: open.length, latest: open.length > 0 ? state.origin + latest : undefined };
  }

  #prepared(goal: string): { query: Query; ask: Ask } {
    let prepared = this.#queries.get(goal);
    if (prepared === undefined) {
      const query = compileQuery(this.#program, goal);
      if (this.#queries.size === MOST_QUERIES_KEPT) this.#queries.clear();
      this.#queries.set(goal, (prepared = { query, ask: compileAsk(this.#reasoner.compiled.plan, query) }));
    }
    return prepared;
  }

  #checked(time: number): number {
    if (this.#isAdvancing)
      throw new Error('the engine is in the middle of moving its clock, so onRecord cannot give it input now');
    if (typeof time !== 'number' || !(Math.abs(time) <= 8.64e15))
      throw new InputError(`${String(time)} is not a time in epoch milliseconds`);
    return Math.floor(time);
  }

  #pushLoose(object: object): void {
    const event = (this.#decoder ??= new ObjectDecoder(this.#program)).decode(object);
    const time = this.#checked(event.time);
    if (event.type === undefined) return this.#reasoner.reach(time);
    const input = this.#inputOf(event);
    const id = event.$id === undefined ? undefined : scopedId(event, event.$id);
    const known = id === undefined ? undefined : this.#identities.get(id);
    if (known !== undefined && isSameInput(known.input, input)) return;
    if (known !== undefined)
      throw new InputError(`the id ${JSON.stringify(event.$id)} already belongs to a different event`);
    const why = this.#reasoner.push(input);
    if (id !== undefined) this.#identities.set(id, { input, why }, time);
  }

  #inputOf(event: CanonicalEvent): Input {
    const type = this.#types.get(event.type!)!;
    const causes = event.$caused_by?.flatMap((id) => this.#identities.get(scopedId(event, id))?.why ?? []);
    try {
      return {
        type,
        args: type.input!.fields.map(({ name }) => fromValue(event[name])),
        time: event.time,
        start: event.$start ?? event.time,
        causes,
      };
    } catch (error) {
      throw error instanceof Fault ? new InputError(error.message) : error;
    }
  }

  /** If `onRecord` calls the engine, or throws, the records that are left still come first, and in order. */
  #deliver(): void {
    const { records } = this.#reasoner.state;
    while (this.#delivered < records.size) this.#onRecord(records.at(this.#delivered++));
    records.size = this.#delivered = 0;
  }

  #deliverMidway(): void {
    this.#isAdvancing = true;
    try {
      this.#deliver();
    } finally {
      this.#isAdvancing = false;
    }
  }
}
