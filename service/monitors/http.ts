// Polls a JSON resource. Each row that its last answer did not have is an event.
import { hash } from 'node:crypto';
import { objectShape, type JsonObject } from '../../io/object-shape.ts';
import { parseJson, stringifyJson } from '../../logic/json.ts';
import type { SourceConfig } from '../config.ts';
import type { Inlet } from '../inlet.ts';

const TIMEOUT_MS = 30_000;

export interface Cursor {
  readonly etag: string | null;
  readonly seen: readonly string[];
}

async function textOf(response: Response, mostBytes: number): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    if ((size += chunk.length) > mostBytes) throw new Error(`the answer is over the limit of ${mostBytes} bytes`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

export async function poll({ url, headers, select }: SourceConfig<'http'>, inlet: Inlet<Cursor>): Promise<void> {
  const before = inlet.cursor ?? { etag: null, seen: [] };
  const given = new AbortController();
  const giveUp = (): void => given.abort(new Error(`no answer in ${TIMEOUT_MS} ms`));
  const timer = setTimeout(giveUp, TIMEOUT_MS);
  inlet.signal.addEventListener('abort', giveUp);
  let [etag, text]: [string | null, string] = [null, ''];
  try {
    const asked = { accept: 'application/json', ...headers, ...(before.etag && { 'if-none-match': before.etag }) };
    const response = await fetch(url, { headers: asked, redirect: 'manual', signal: given.signal });
    [etag, text] = [response.headers.get('etag'), await textOf(response, inlet.mostBytes)];
    if (response.status === 304) return;
    if (!response.ok) throw new Error(`the answer was ${response.status}`);
  } finally {
    clearTimeout(timer);
    inlet.signal.removeEventListener('abort', giveUp);
  }
  const whole = parseJson(text);
  const selected = select === undefined ? whole : objectShape.getter([select])!(whole as JsonObject);
  if (selected === undefined) throw new Error(`the answer has no field ${select}`);
  const rows = [selected].flat().map(stringifyJson);
  const seen = rows.map((row) => hash('sha1', row, 'base64').slice(0, 16));
  if (etag === before.etag && seen.join() === before.seen.join()) return;
  const known = new Set(before.seen);
  const fresh = rows.filter((_, index) => !known.has(seen[index]!));
  // The cursor is that of the whole answer, so it comes last: a crash in between repeats rows, and loses none.
  const messages = (fresh.length > 0 ? fresh : ['']).map((row) => ({ text: row }));
  await inlet.take([...messages.slice(0, -1), { ...messages.at(-1)!, cursor: { etag, seen } }]);
}
