import { LayoutError, quote } from './errors.ts';

/** Small enough that the rows of one piece die young. */
const PIECE_BYTES = 64 * 1024;

export function decoderFor(encoding: string): InstanceType<typeof TextDecoder> {
  try {
    return new TextDecoder(encoding, { fatal: true });
  } catch {
    throw new LayoutError(`${quote(encoding)} is not a known --encoding; try utf-8, utf-16le or windows-1252`);
  }
}

export const unifyLineEnds = (text: string): string => (text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text);

const notText = (encoding: string): LayoutError =>
  new LayoutError(
    `the text from here on is not valid ${encoding}; give its --encoding, such as windows-1252 or utf-16le`,
  );

/** The text of the bytes, with `\n` for every line end and no byte-order mark. */
export async function* textOf(chunks: AsyncIterable<Uint8Array>, encoding = 'UTF-8'): AsyncGenerator<string> {
  const decoder = decoderFor(encoding);
  const decode = (bytes?: Uint8Array): string => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      throw notText(encoding);
    }
  };
  let before = '';
  for await (const chunk of chunks) {
    for (let from = 0; from < chunk.length; from += PIECE_BYTES) {
      const text = decode(chunk.subarray(from, from + PIECE_BYTES));
      if (text === '') continue;
      // UTF-16 with no byte-order mark is also valid UTF-8.
      if (before === '' && text.slice(0, 2).includes('\0')) throw notText(encoding);
      yield unifyLineEnds(before === '\r' && text.startsWith('\n') ? text.slice(1) : text);
      before = text.at(-1)!;
    }
  }
  yield decode();
}
