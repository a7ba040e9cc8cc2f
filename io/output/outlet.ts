import type { Writable } from 'node:stream';
import { causeOf } from '../errors.ts';
import { type Block, Spool } from '../spool.ts';

/** The output cannot be written. If its reader has merely gone away, that is no fault. */
export class OutputError extends Error {
  readonly readerLeft: boolean;

  constructor(error: NodeJS.ErrnoException) {
    super(`cannot write the output: ${causeOf(error)}`);
    this.readerLeft = error.code === 'EPIPE' || error.code === 'ECONNRESET';
  }
}

const BLOCK_LENGTH = 2 ** 16;

/** Text on its way to a stream. It is held, in memory up to a bound and then on disk, until it is released. */
export class Outlet {
  readonly #stream: Writable;
  readonly #memoryBytes: number;
  readonly #spool = new Spool();
  #blocks: (Buffer | Block)[] = [];
  #bytes = 0;
  #text = '';

  constructor(stream: Writable, memoryBytes: number = 16 * 2 ** 20) {
    this.#stream = stream;
    this.#memoryBytes = memoryBytes;
    // The callback of the write that failed reports it.
    stream.on('error', () => {});
  }

  write(text: string): void {
    this.#text += text;
    if (this.#text.length >= BLOCK_LENGTH) this.#seal();
  }

  /** Resolves once the stream has taken it all. Throws OutputError. */
  async release(): Promise<void> {
    this.#seal();
    try {
      for (const block of this.#blocks) await this.#send(block instanceof Uint8Array ? block : this.#spool.read(block));
    } finally {
      this.discard();
    }
  }

  discard(): void {
    this.#spool.clear();
    [this.#blocks, this.#bytes, this.#text] = [[], 0, ''];
  }

  #seal(): void {
    if (this.#text === '') return;
    const bytes = Buffer.from(this.#text);
    this.#text = '';
    this.#bytes += bytes.length;
    this.#blocks.push(this.#bytes <= this.#memoryBytes ? bytes : this.#spool.append(bytes));
  }

  #send(bytes: Uint8Array): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#stream.write(bytes, (error) => (error ? reject(new OutputError(error)) : resolve()));
    });
  }
}
