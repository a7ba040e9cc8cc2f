import { createReadStream, statSync } from 'node:fs';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { causeOf, LayoutError } from './errors.ts';
import type { InputOptions } from './options.ts';

export interface Input {
  readonly name: string;
  readonly options: InputOptions;
  /** A `file` can be read twice, a `pipe` only once. Both are sorted; a `stream` is taken as it arrives. */
  readonly kind: 'file' | 'pipe' | 'stream';
  /** In bytes, if known. */
  readonly size?: number;
  open(onBytes: (count: number) => void): AsyncIterable<Uint8Array>;
}

const READ_BYTES = 2 ** 20;

export function fileInput(path: string, options: InputOptions = {}): Input {
  let stats;
  try {
    stats = statSync(path);
  } catch (error) {
    throw new LayoutError(`${path}: ${causeOf(error)}`);
  }
  if (stats.isDirectory()) throw new LayoutError(`${path}: this is a directory, not a file of events`);
  return {
    name: path,
    options,
    ...(stats.isFile() ? { kind: 'file', size: stats.size } : { kind: 'pipe' }),
    open(onBytes): Readable {
      const file = createReadStream(path, { highWaterMark: READ_BYTES });
      file.pause().on('data', (chunk) => onBytes(chunk.length));
      // A failure reaches the reader through the last stream.
      return /\.gz$/i.test(path) ? pipeline(file, createGunzip({ chunkSize: READ_BYTES / 16 }), () => {}) : file;
    },
  };
}

export function streamInput(bytes: AsyncIterable<Uint8Array>, options: InputOptions = {}, name = '<stdin>'): Input {
  return { name, options, kind: 'stream', open: () => bytes };
}
