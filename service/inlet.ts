// What a broker or a monitor hands its messages to.
import type { FastifyBaseLogger as Log } from 'fastify';
import { InputError } from '../engine/input-error.ts';
import { echo } from '../io/errors.ts';
import type { DecodeOptions } from '../io/options.ts';
import { admit, reject, stampFor } from './admission.ts';
import { type Body, BodyReader, type Row } from './bodies.ts';
import type { CatchUp } from './catch-up.ts';
import type { Ledger } from './ledger.ts';
import { messageOf, Problem } from './problem.ts';
import { Overrun } from './time-limit.ts';

export interface Message<Cursor> {
  /** JSON: one event or several. It is empty if the message only moves the cursor. */
  readonly text: string;
  /** When its source got it, if that is known. */
  readonly time?: number;
  /** Where to go on after it. It is stored in the same commit as its events. */
  readonly cursor?: Cursor;
  /** Why it is unusable, if that is known already. */
  readonly fault?: string;
}

export class Inlet<Cursor = never> {
  readonly name: string;
  readonly signal: AbortSignal;
  readonly log: Log;
  readonly #ledger: Ledger;
  readonly #catchUp: CatchUp;
  readonly #options: DecodeOptions;

  constructor(name: string, options: DecodeOptions, ledger: Ledger, catchUp: CatchUp, signal: AbortSignal) {
    this.name = name;
    this.signal = signal;
    this.log = ledger.log.child({ source: name });
    this.#ledger = ledger;
    this.#catchUp = catchUp;
    this.#options = options;
  }

  /** The name by which a broker knows this source, from one run to the next. */
  get durableName(): string {
    return `situlog-${this.#ledger.identity.slice(0, 8)}-${this.name}`;
  }

  get mostBytes(): number {
    return this.#ledger.config.limits.bodyBytes;
  }

  get cursor(): Cursor | undefined {
    return this.#ledger.get<Cursor>(`cursor ${this.name}`);
  }

  caughtUp(): void {
    this.#catchUp.caughtUp(this.name);
  }

  fellBehind(): void {
    this.#catchUp.fellBehind(this.name);
  }

  /** Resolves once all are stored. A message that is unusable becomes an `error` record, and holds up nothing. */
  async take(messages: readonly Message<Cursor>[]): Promise<void> {
    const detected = Date.now();
    for (let from = 0; from < messages.length;) {
      const upTo = await this.#catchUp.turn(this.name, () => this.#timeOf(messages[from]!, detected));
      this.signal.throwIfAborted();
      let to = upTo === Infinity ? messages.length : from + 1;
      while (to < messages.length && this.#timeOf(messages[to]!, detected) <= upTo) to++;
      await this.#store(messages.slice(from, to), detected);
      from = to;
    }
  }

  /** Takes them as one batch if it can, and else halves the batch until the culprit stands alone. */
  async #store(messages: readonly Message<Cursor>[], detected: number): Promise<void> {
    const ledger = this.#ledger;
    const store = (work: () => void): Promise<void> =>
      ledger.input(() => {
        work();
        const cursor = messages.findLast((message) => message.cursor !== undefined)?.cursor;
        if (cursor !== undefined) ledger.set(`cursor ${this.name}`, cursor);
      });
    try {
      await store(() => admit(ledger, this.#rowsOf(messages, detected), { source: this.name, detected }));
    } catch (error) {
      if (!isUnusable(error)) throw error;
      if (messages.length === 1)
        return store(() => reject(ledger, this.name, messageOf(error), echo(messages[0]!.text)));
      await this.#store(messages.slice(0, messages.length >> 1), detected);
      await this.#store(messages.slice(messages.length >> 1), detected);
    }
  }

  #rowsOf(messages: readonly Message<Cursor>[], detected: number): Row[] {
    const { program } = this.#ledger;
    const stamp = stampFor(this.#ledger, detected);
    const reader = new BodyReader(program, this.#options);
    return messages.flatMap(({ text, time, fault }) => {
      if (fault !== undefined) throw new InputError(fault);
      if (text.length > this.mostBytes)
        throw new InputError(`the message is over the limit of ${this.mostBytes} bytes`);
      const body: Body = { format: 'json', text, stamp: stamp === undefined ? undefined : (time ?? stamp) };
      return reader.read(body);
    });
  }

  #timeOf(message: Message<Cursor>, detected: number): number {
    try {
      return this.#rowsOf([message], detected)[0]?.event.time ?? -Infinity;
    } catch (error) {
      if (isUnusable(error)) return -Infinity;
      throw error;
    }
  }
}

const isUnusable = (error: unknown): boolean =>
  error instanceof InputError || error instanceof Overrun || (error instanceof Problem && error.status === 400);
