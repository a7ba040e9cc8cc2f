// The requests that the service answers. The OpenAPI document is made from this table.
import type { FastifyReply, FastifyRequest } from 'fastify';
import { parseJson, stringifyJson } from '../../logic/json.ts';
import { withoutSecrets } from '../channels/address.ts';
import { Filter } from '../filter.ts';
import { eventPage, type Page, recordPage } from '../history.ts';
import { Problem } from '../problem.ts';
import { shown } from '../routing.ts';
import type { Served } from '../service.ts';
import type { Role } from './guard.ts';
import { streamRecords } from './record-stream.ts';
import { EVENT_FORMATS, eventsIn, pagingOf, parameterOf, signalOf, textOf, textsIn, wholeNumber } from './requests.ts';

export interface Endpoint {
  readonly method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  readonly url: string;
  readonly role: Role | 'anyone';
  readonly summary: string;
  readonly query?: readonly ('after' | 'limit' | 'filter')[];
  /** The media types of the body, or the text members of its JSON. */
  readonly takes?: { readonly types: readonly string[] } | { readonly members: readonly string[] };
  /** The JSON types of the answer's members, or else its media type. With neither, there is no body. */
  readonly gives?: Readonly<Record<string, string>> | string;
  readonly status?: number;
  /** A string is sent as it is. */
  readonly handle: (request: FastifyRequest, reply: FastifyReply) => unknown;
}

const pageText = (name: string, { items, next }: Page): string =>
  `{"${name}":[${items.map(([, line]) => line).join()}],"next":${next}}`;

const numberIn = (request: FastifyRequest, name: string): number => wholeNumber(name, parameterOf(request, name)!, 1);

/** Runs no more than so many at once, and refuses the rest. */
function atMost(most: number, what: string): <Result>(work: () => Promise<Result>) => Promise<Result> {
  let running = 0;
  return async (work) => {
    if (running >= most) throw new Problem(429, `there are already ${most} ${what}`);
    running++;
    return work().finally(() => running--);
  };
}

export function endpointsOf(service: Served): Endpoint[] {
  const { ledger, routing, outbox } = service;
  const asStream = atMost(ledger.config.limits.streams, 'open streams');
  const asSearch = atMost(64, 'searches of the records running');
  const asReplay = atMost(4, 'derivations being replayed');
  const subscription = { id: 'string', filter: 'string', to: 'string' };
  return [
    {
      method: 'POST',
      url: '/events',
      role: 'produce',
      summary: 'Take events, all or none, and answer once they are on disk',
      takes: { types: [...EVENT_FORMATS.keys()] },
      gives: { accepted: 'integer', repeats: 'integer', records: 'array' },
      status: ledger.relay ? 202 : 200,
      async handle(request) {
        const { accepted, repeats, records } = await service.post(eventsIn(request));
        const counts = `"accepted":${accepted}${repeats > 0 ? `,"repeats":${repeats}` : ''}`;
        return records ? `{${counts},"records":[${records.join()}]}` : `{${counts}}`;
      },
    },
    {
      method: 'GET',
      url: '/events',
      role: 'read',
      summary: 'The event history',
      query: ['after', 'limit'],
      gives: { events: 'array', next: 'integer' },
      handle: (request) => pageText('events', eventPage(ledger.store, ...pagingOf(request))),
    },
    {
      method: 'GET',
      url: '/records',
      role: 'read',
      summary: 'A page of records; with Accept: text/event-stream, a live stream that resumes from Last-Event-ID',
      query: ['after', 'limit', 'filter'],
      gives: { records: 'array', next: 'integer' },
      async handle(request, reply) {
        const [after, limit] = pagingOf(request);
        const text = parameterOf(request, 'filter');
        const filter = text ? new Filter(text) : undefined;
        const { accept, 'last-event-id': last } = request.headers;
        if (!accept?.includes('text/event-stream'))
          return pageText(
            'records',
            await asSearch(() => recordPage(ledger.store, after, limit, filter, signalOf(reply))),
          );
        const from = last ? wholeNumber('Last-Event-ID', String(last), 0) : after;
        return asStream(() => streamRecords(service, reply, from, filter));
      },
    },
    {
      method: 'GET',
      url: '/records/:seq/why',
      role: 'read',
      summary: "A record's derivation",
      gives: { record: 'object', why: 'array', afterEvent: 'integer' },
      handle: (request, reply) => asReplay(() => service.why(numberIn(request, 'seq'), signalOf(reply))),
    },
    {
      method: 'POST',
      url: '/query',
      role: 'read',
      summary: 'The solutions of a goal in the present state',
      takes: { members: ['goal'] },
      gives: { solutions: 'array', errors: 'array' },
      handle: (request) => service.query(textsIn(request, 'goal').goal),
    },
    {
      method: 'GET',
      url: '/rules',
      role: 'read',
      summary: "The program's text",
      gives: 'text/plain',
      handle: () => ledger.read(() => ledger.setup.rules.text),
    },
    {
      method: 'PUT',
      url: '/rules',
      role: 'admin',
      summary: 'Change the rules, all or nothing',
      takes: { types: ['text/plain'] },
      gives: { kept: 'array', changed: 'array', added: 'array', removed: 'array', afterEvent: 'integer' },
      handle: (request) => service.putRules(textOf(request)),
    },
    {
      method: 'GET',
      url: '/subscriptions',
      role: 'admin',
      summary: 'The subscriptions',
      gives: { subscriptions: 'array' },
      handle: () => ledger.read(() => ({ subscriptions: routing.subscriptions.map(shown) })),
    },
    {
      method: 'POST',
      url: '/subscriptions',
      role: 'admin',
      summary: 'Send the records that pass a filter to a webhook, an MQTT topic or a NATS subject',
      takes: { members: ['filter', 'to'] },
      gives: subscription,
      status: 201,
      handle: (request) => routing.subscribe(textsIn(request, 'filter', 'to')),
    },
    {
      method: 'DELETE',
      url: '/subscriptions/:id',
      role: 'admin',
      summary: 'End a subscription, and drop its letters',
      status: 204,
      handle: (request) => routing.unsubscribe(parameterOf(request, 'id')!),
    },
    {
      method: 'GET',
      url: '/dead-letters',
      role: 'admin',
      summary: 'The deliveries that were given up',
      query: ['after', 'limit'],
      gives: { letters: 'array', next: 'integer' },
      handle(request) {
        const [after, limit] = pagingOf(request);
        const items = ledger.store.deadLetters(after, limit).map((letter) => {
          const { id, route, destination, failure, body } = letter;
          const about = { id, route, to: withoutSecrets(destination), key: outbox.keyOf(letter), detail: failure };
          return [id, stringifyJson({ ...about, record: parseJson(body) })] as const;
        });
        return pageText('letters', { items, next: items.at(-1)?.[0] ?? after });
      },
    },
    {
      method: 'POST',
      url: '/dead-letters/:id/retry',
      role: 'admin',
      summary: 'Send a dead letter again, with the same key',
      status: 202,
      handle: (request) => outbox.settleDead({ id: numberIn(request, 'id'), fate: 'retry' }),
    },
    {
      method: 'DELETE',
      url: '/dead-letters/:id',
      role: 'admin',
      summary: 'Drop a dead letter',
      status: 204,
      handle: (request) => outbox.settleDead({ id: numberIn(request, 'id'), fate: 'drop' }),
    },
    {
      method: 'GET',
      url: '/healthz',
      role: 'anyone',
      summary: 'Health: 503 while the store cannot be written',
      gives: { status: 'string' },
      handle() {
        if (ledger.failure) throw ledger.failure.problem;
        return { status: ledger.isClockHeld() ? 'catching-up' : 'ok' };
      },
    },
  ];
}
