import type { Address } from './address.ts';

export interface Parcel {
  readonly address: Address;
  /** The same in every attempt. */
  readonly key: string;
  readonly body: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly timeout: number;
}

export interface Answer {
  readonly status: number;
  readonly text: string;
}

export interface Transport {
  /** Resolves once the other side has the parcel, with its answer if it gives one. */
  send(parcel: Parcel): Promise<Answer | undefined>;
  close(): Promise<void>;
}

export class DeliveryError extends Error {
  /** Trying again cannot help. */
  isFinal = false;
  status: number | undefined;
  /** How long the other side asked to be left alone. */
  retryAfter = 0;
}

export const finalError = (message: string): DeliveryError =>
  Object.assign(new DeliveryError(message), { isFinal: true });

/** One connection to each server, made when it is first needed, and dropped when it fails or has been idle. */
export class Connections<Connection> {
  readonly #open = new Map<string, { connection: Promise<Connection>; idle: NodeJS.Timeout }>();
  readonly #connect: (url: URL, timeout: number) => Promise<Connection>;
  readonly #end: (connection: Connection) => Promise<void>;

  constructor(
    connect: (url: URL, timeout: number) => Promise<Connection>,
    end: (connection: Connection) => Promise<void>,
  ) {
    this.#connect = connect;
    this.#end = end;
  }

  async use(
    { address: { url }, timeout }: Parcel,
    work: (connection: Connection) => Promise<unknown>,
  ): Promise<undefined> {
    const { href } = url;
    if (!this.#open.has(href)) {
      const idle = setTimeout(() => void this.#drop(href), Math.min(timeout + IDLE_MS, 2 ** 31 - 1)).unref();
      this.#open.set(href, { connection: this.#connect(url, timeout), idle });
    }
    const held = this.#open.get(href)!;
    held.idle.refresh();
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise((_, reject) => {
      timer = setTimeout(() => reject(new Error(`no answer in ${timeout} ms`)), timeout).unref();
    });
    try {
      await Promise.race([held.connection.then(work), late]);
    } catch (error) {
      if (!(error instanceof DeliveryError) && this.#open.get(href) === held) void this.#drop(href);
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open.keys()].map((href) => this.#drop(href)));
  }

  async #drop(href: string): Promise<void> {
    const { connection, idle } = this.#open.get(href)!;
    this.#open.delete(href);
    clearTimeout(idle);
    await connection.then(this.#end).catch(() => {});
  }
}

const IDLE_MS = 60_000;
