import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { causeOf } from './errors.ts';

export class SpoolError extends Error {}

export interface Block {
  readonly offset: number;
  readonly length: number;
}

/** Blocks of bytes in a temporary file. The file is unlinked as soon as it is open, so no ending can leave it behind. */
export class Spool {
  #descriptor: number | undefined;
  #size = 0;

  append(bytes: Uint8Array): Block {
    try {
      if (this.#descriptor === undefined) {
        const path = join(tmpdir(), `situlog-${crypto.randomUUID()}`);
        this.#descriptor = openSync(path, 'ax+', 0o600);
        unlinkSync(path);
      }
      writeFileSync(this.#descriptor, bytes);
    } catch (error) {
      throw new SpoolError(
        `cannot write a temporary file in ${tmpdir()}: ${causeOf(error)}; set TMPDIR to another folder`,
      );
    }
    this.#size += bytes.length;
    return { offset: this.#size - bytes.length, length: bytes.length };
  }

  read({ offset, length }: Block): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    readSync(this.#descriptor!, bytes, 0, length, offset);
    return bytes;
  }

  /** Drops every block. The spool can be used again. */
  clear(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
    this.#size = 0;
  }
}
