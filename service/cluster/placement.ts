// Which partition has which inputs, facts and rules. It follows from the program and the number of partitions alone.
import { crc32 } from 'node:zlib';
import type { CanonicalEvent } from '../../io/event.ts';
import { partsOfProgram, type ProgramPart, without } from '../../kb/parts.ts';
import type { EventType, Key, Predicate, Program } from '../../kb/program.ts';
import { isFluent } from '../../kb/walk.ts';
import { fromValue } from '../../logic/json.ts';
import { termKey } from '../../logic/order.ts';
import type { Term } from '../../logic/term.ts';

export class Placement {
  readonly program: Program;
  readonly count: number;
  readonly #parts: readonly ProgramPart[];
  readonly #partOf: ReadonlyMap<Key, ProgramPart>;
  readonly #inputs = new Map<string | undefined, { type: EventType; field: string | undefined; seat: number }>();

  constructor(program: Program, count: number) {
    this.program = program;
    this.count = count;
    this.#parts = partsOfProgram(program);
    this.#partOf = new Map(this.#parts.flatMap((part) => part.keys.map((key) => [key, part])));
    for (const type of program.events.values()) {
      const field = type.input?.fields[this.#columnOf(type.key) ?? -1]?.name;
      if (type.input) this.#inputs.set(type.name, { type, field, seat: this.#seatOf(this.#partOf.get(type.key)!) });
    }
  }

  /** Undefined for a row that is no event. */
  homeOfEvent(event: CanonicalEvent): number | undefined {
    const input = this.#inputs.get(event.type);
    return input?.field === undefined ? input?.seat : this.#hash(fromValue(event[input.field]));
  }

  isRequest({ type }: CanonicalEvent): boolean {
    return this.#inputs.get(type)?.type.input!.role === 'request';
  }

  /** The one partition that can have such facts or events, if there is one. `valueAt` gives the known arguments. */
  homeOf(key: Key, valueAt: (column: number) => Term | undefined): number | undefined {
    const part = this.#partOf.get(key)!;
    if (part.columns === undefined || this.count === 1) return this.#seatOf(part);
    const column = part.columns.get(key);
    const value = column === undefined ? undefined : valueAt(column);
    return value === undefined ? undefined : this.#hash(value);
  }

  /** The event types, and the predicates that are state or depend on some. */
  get keys(): ReadonlySet<Key> {
    return new Set(this.#partOf.keys());
  }

  /** Whether a partition has rules that are not split, which may tick or read the time of detection. */
  needsEveryTime(partition: number): boolean {
    return this.#parts.some((part) => !part.columns && part.rules.length > 0 && this.#seatOf(part) === partition);
  }

  programOf(partition: number): Program {
    const elsewhere = this.#parts.filter((part) => part.columns === undefined && this.#seatOf(part) !== partition);
    const own = without(this.program, elsewhere);
    const share = (predicate: Predicate): Predicate => {
      if (predicate.kind !== 'dynamic') return predicate;
      const { key, facts } = predicate;
      const homeOf = (args: readonly Term[]): number =>
        this.homeOf(key, (column) => args[column]) ?? this.#seatOf(this.#partOf.get(key)!);
      return { ...predicate, facts: facts.filter(({ args }) => homeOf(args) === partition) };
    };
    return { ...own, predicates: new Map([...own.predicates].map(([key, predicate]) => [key, share(predicate)])) };
  }

  /** What holds state under both programs, and would have to move. With `keepsAny`, any event may be in a window. */
  movedBy(next: Placement, keepsAny: boolean): Key[] {
    if (this.count === 1) return [];
    return [...this.#partOf.keys()].filter(
      (key) =>
        this.#holdsState(key, keepsAny) && next.#holdsState(key, keepsAny) && this.#where(key) !== next.#where(key),
    );
  }

  #holdsState(key: Key, keepsAny: boolean): boolean {
    const predicate = this.program.predicates.get(key);
    if (predicate) return predicate.kind === 'dynamic' || isFluent(predicate);
    const part = this.#partOf.get(key);
    return part !== undefined && (keepsAny || part.consumed.has(key));
  }

  #where(key: Key): string {
    const column = this.#columnOf(key);
    return column === undefined ? `in ${this.#seatOf(this.#partOf.get(key)!)}` : `by ${column}`;
  }

  #columnOf(key: Key): number | undefined {
    return this.#partOf.get(key)!.columns?.get(key);
  }

  /** By a name rather than by turns, so that other parts can come and go without moving this one. */
  #seatOf({ keys }: ProgramPart): number {
    return this.#hash(keys[0] ?? '');
  }

  /** A checksum is linear, so its bits are stirred before they choose. */
  #hash(term: Term): number {
    return (Math.imul(crc32(termKey(term)), 0x9e3779b1) >>> 16) % this.count;
  }
}
