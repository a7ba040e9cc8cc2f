// Server-sent events. Each stream reads the store at its client's pace, so a slow client costs no memory.
import { once } from 'node:events';
import type { FastifyReply } from 'fastify';
import type { Filter } from '../filter.ts';
import { recordPage } from '../history.ts';
import type { Served } from '../service.ts';
import { signalOf } from './requests.ts';

const HEARTBEAT_MS = 15_000;
const RECORDS_AT_ONCE = 200;

export async function streamRecords(
  { ledger, signal: stopping }: Served,
  reply: FastifyReply,
  after: number,
  filter: Filter | undefined,
): Promise<void> {
  const { raw } = reply.hijack();
  const signal = signalOf(reply);
  const stop = (): void => void raw.destroy();
  stopping.addEventListener('abort', stop);
  raw.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-store', 'x-accel-buffering': 'no' });
  raw.flushHeaders();
  const heartbeat = setInterval(() => raw.writableNeedDrain || raw.write(':\n\n'), HEARTBEAT_MS);
  try {
    while (!signal.aborted) {
      const known = ledger.committed.records;
      const { items, next } = await recordPage(ledger.store, after, RECORDS_AT_ONCE, filter, signal);
      after = items.length === 0 ? Math.max(next, known) : next;
      if (items.length > 0 && !raw.write(items.map(([seq, line]) => `id: ${seq}\ndata: ${line}\n\n`).join('')))
        await once(raw, 'drain', { signal });
      while (ledger.committed.records <= after) await once(ledger, 'commit', { signal });
    }
  } catch (error) {
    if (!signal.aborted) ledger.log.error(error);
  } finally {
    clearInterval(heartbeat);
    stopping.removeEventListener('abort', stop);
    stop();
  }
}
