// NATS, through a durable JetStream consumer. The stream's sequence is stored with the events, so each message is
// taken exactly once and in order, however often it is delivered.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { AckPolicy, JetStreamApiCodes, JetStreamApiError, jetstream, jetstreamManager } from '@nats-io/jetstream';
import type { ConsumerInfo, ConsumerMessages, JetStreamManager, JsMsg } from '@nats-io/jetstream';
import type { ConnectionOptions } from '@nats-io/nats-core';
import { connect, headers as newHeaders, type MsgHdrs, nanos, type NatsConnection } from '@nats-io/transport-node';

import type { SourceConfig } from '../config.ts';
import type { Inlet, Message } from '../inlet.ts';
import { addressOf, portOf } from './address.ts';
import { messageIn } from './message.ts';
import { Connections, finalError, type Parcel, type Transport } from './transport.ts';

const MESSAGES_AT_ONCE = 256;
const OWN_STREAM_KEEPS = 7 * 86_400_000;
const HEADER_OVERHEAD = 1024;

/** A stream that is made anew counts from 1 again. */
export interface Cursor {
  readonly created: string;
  readonly seq: number;
}

export function credentialsOf(url: URL): ConnectionOptions {
  const [user, pass] = [url.username, url.password].map(decodeURIComponent);
  return { ...(pass ? { user, pass } : user ? { token: user } : {}), ...(url.protocol === 'tls:' && { tls: {} }) };
}

function open(url: URL, timeout = 10_000): Promise<NatsConnection> {
  return connect({
    servers: `${url.hostname}:${portOf(url)}`,
    ...credentialsOf(url),
    timeout,
    pingInterval: 10_000,
    reconnect: false,
    ignoreClusterUpdates: true,
  });
}

const streamOf = async (manager: JetStreamManager, subject: string): Promise<string | undefined> =>
  (await manager.streams.names(subject).next())[0];

async function consumerOf(manager: JetStreamManager, subject: string, name: string): Promise<ConsumerInfo> {
  const own = { name, subjects: [subject], max_age: nanos(OWN_STREAM_KEEPS) };
  const stream = (await streamOf(manager, subject)) ?? (await manager.streams.add(own)).config.name;
  try {
    const known = await manager.consumers.info(stream, name);
    if (known.config.filter_subject === subject) return known;
    await manager.consumers.delete(stream, name);
  } catch (error) {
    if (!(error instanceof JetStreamApiError && error.code === JetStreamApiCodes.ConsumerNotFound)) throw error;
  }
  // Pulls bound what is in flight. A bound on the unacknowledged would stall delivery for the ack wait after a crash.
  const acknowledged = { ack_policy: AckPolicy.Explicit, max_ack_pending: -1 };
  return manager.consumers.add(stream, { durable_name: name, filter_subject: subject, ...acknowledged });
}

function messageFrom(data: Uint8Array, headers: MsgHdrs | undefined, time: Date, cursor: Cursor): Message<Cursor> {
  const named = Object.fromEntries((headers?.keys() ?? []).map((name) => [name.toLowerCase(), headers!.get(name)]));
  return { ...messageIn(named, data), time: time.getTime(), cursor };
}

async function follow(
  connection: NatsConnection,
  subject: string,
  inlet: Inlet<Cursor>,
  onCurrent: () => void,
): Promise<void> {
  const manager = await jetstreamManager(connection);
  const info = await consumerOf(manager, subject, inlet.durableName);
  const stream = info.stream_name;
  const { created, state } = await manager.streams.info(stream);
  const stored = (): number => (inlet.cursor?.created === created ? inlet.cursor.seq : 0);

  // What an earlier connection was sent but did not store comes again only after the ack wait, behind newer messages.
  const takeMissed = async (through: number): Promise<void> => {
    for (let seq = Math.max(stored(), info.ack_floor.stream_seq) + 1; seq <= through;) {
      const request = { seq, next_by_subj: subject };
      const missed = await manager.streams.getMessage(stream, request);
      if (missed === null || missed.seq > through) return;
      await inlet.take([messageFrom(missed.data, missed.header, missed.time, { created, seq: missed.seq })]);
      seq = missed.seq + 1;
    }
  };
  if (info.num_ack_pending > 0) await takeMissed(info.delivered.stream_seq);
  if (info.num_pending === 0) onCurrent();

  const store = async (batch: readonly JsMsg[]): Promise<void> => {
    let newest = stored();
    const fresh = batch.filter(({ seq }) => seq > newest && (newest = seq));
    await inlet.take(fresh.map((one) => messageFrom(one.data, one.headers, one.time, { created, seq: one.seq })));
    for (const taken of batch) taken.ack();
    if (batch.at(-1)!.info.pending === 0 || newest >= state.last_seq) onCurrent();
  };
  const consumer = await jetstream(connection).consumers.get(stream, info.name);
  const messages = await consumer.consume({ max_messages: MESSAGES_AT_ONCE, abort_on_missing_resource: true });
  void connection.closed().then(() => messages.stop());
  await inBatches(messages, info.delivered.consumer_seq, store);
}

/** What arrives while one batch is being stored is the next. Nothing is stored after a failure or a gap. */
async function inBatches(
  messages: ConsumerMessages,
  delivery: number,
  store: (batch: JsMsg[]) => Promise<void>,
): Promise<void> {
  const waiting: JsMsg[] = [];
  let storing = Promise.resolve();
  try {
    for await (const message of messages) {
      if (message.info.deliverySequence !== ++delivery) throw new Error('a delivery was lost on its way');
      if (waiting.push(message) === 1) {
        storing = storing.then(() => nextTurn()).then(() => store(waiting.splice(0)));
        storing.catch(() => messages.stop());
      }
      if (waiting.length >= MESSAGES_AT_ONCE) await storing;
    }
  } finally {
    await storing;
  }
}

/** One connection. It ends by throwing. */
export async function consume({ url: text }: SourceConfig<'nats'>, inlet: Inlet<Cursor>): Promise<void> {
  const { url, path } = addressOf(text);
  const connection = await open(url);
  const stop = (): void => void connection.close();
  inlet.signal.addEventListener('abort', stop);
  let isCurrent = false;
  try {
    inlet.signal.throwIfAborted();
    await follow(connection, path, inlet, () => {
      isCurrent = true;
      inlet.caughtUp();
    });
    throw new Error('the connection to the broker ended');
  } finally {
    inlet.signal.removeEventListener('abort', stop);
    if (isCurrent) inlet.fellBehind();
    await connection.close();
  }
}

export class NatsPublisher implements Transport {
  readonly #connections = new Connections(open, (connection) => connection.close());

  /** A stream acknowledges a message and drops a repeat of its key. With no stream, only the server's receipt is known. */
  send(parcel: Parcel): Promise<undefined> {
    const { address, key, body, timeout } = parcel;
    return this.#connections.use(parcel, async (connection) => {
      const { max_payload: mostBytes, jetstream: hasStreams } = connection.info!;
      if (Buffer.byteLength(body) + HEADER_OVERHEAD > mostBytes)
        throw finalError(`the message is over the broker's limit of ${mostBytes} bytes`);
      const headers = newHeaders();
      const named = { ...parcel.headers, 'content-type': 'application/json', 'Nats-Msg-Id': key };
      for (const [name, value] of Object.entries(named)) headers.set(name, value);
      if (hasStreams && (await streamOf(await jetstreamManager(connection, { checkAPI: false }), address.path)))
        return jetstream(connection).publish(address.path, body, { headers, timeout });
      connection.publish(address.path, body, { headers });
      return connection.flush();
    });
  }

  close(): Promise<void> {
    return this.#connections.close();
  }
}
