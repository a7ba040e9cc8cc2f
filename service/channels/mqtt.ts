// MQTT 5 at QoS 1. The broker queues for a persistent session, and a PUBACK is sent only once the message is stored.
import { hash, randomUUID } from 'node:crypto';
import mqtt, { type IClientOptions, type MqttClient } from 'mqtt';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Headers } from '../cloud-events.ts';
import type { SourceConfig } from '../config.ts';
import type { Inlet } from '../inlet.ts';
import { addressOf } from './address.ts';
import { messageIn } from './message.ts';
import { Connections, DeliveryError, finalError, type Parcel, type Transport } from './transport.ts';

const NEVER_EXPIRES = 0xff_ff_ff_ff;
/** What a PUBLISH packet holds beside its topic and payload, generously. */
const PACKET_OVERHEAD = 1024;
const OPTIONS: IClientOptions = { protocolVersion: 5, reconnectPeriod: 0, resubscribe: false, keepalive: 30 };

/** Rejects when the connection ends, for whatever reason. */
const endOf = (client: MqttClient): Promise<never> =>
  new Promise((_, reject) => {
    client.on('error', reject).on('close', () => reject(new Error('the connection to the broker ended')));
  });

/** The MQTT binding of CloudEvents has no prefix and no percent-encoding. */
function headersOf({ contentType, userProperties = {} }: mqtt.IPublishPacket['properties'] = {}): Headers {
  const attributes = Object.entries(userProperties).map(([name, value]) => [
    `ce-${name}`,
    encodeURIComponent(String(value)),
  ]);
  return { ...(Object.fromEntries(attributes) as Headers), 'content-type': contentType };
}

/** One connection. It ends by throwing. */
export async function consume({ url: text }: SourceConfig<'mqtt'>, inlet: Inlet): Promise<void> {
  const { url, path } = addressOf(text);
  // A session keeps its subscriptions, so another topic needs another session.
  const clientId = `${inlet.durableName}-${hash('sha1', path).slice(0, 6)}`;
  // MQTT does not say when a queue is empty. A message to ourselves joins the end of it.
  const marker = { topic: `situlog/caught-up/${clientId}`, text: randomUUID() };
  const properties = { sessionExpiryInterval: NEVER_EXPIRES };
  const client = mqtt.connect(url.href, { ...OPTIONS, clientId, clean: false, properties });
  const ended = endOf(client);
  let [isCurrent, storing] = [false, Promise.resolve()];
  client.handleMessage = ({ topic, payload, properties: said }, acknowledge) => {
    if (topic === marker.topic && payload.toString() === marker.text) {
      isCurrent = true;
      inlet.caughtUp();
    }
    if (topic.startsWith('situlog/caught-up/')) return acknowledge();
    storing = inlet.take([messageIn(headersOf(said), Buffer.from(payload))]).then(
      () => acknowledge(),
      (error: Error) => void client.emit('error', error),
    );
  };
  const stop = (): void => void storing.then(() => client.end());
  inlet.signal.addEventListener('abort', stop);
  const subscribe = async (): Promise<never> => {
    await new Promise((resolve) => client.once('connect', resolve));
    // A retained message would come again with each new connection.
    const [granted] = await client.subscribeAsync(path, { qos: 1, rh: 2 });
    if (granted?.qos !== 1) inlet.log.warn('the broker does not grant QoS 1, so messages can be lost');
    await client.subscribeAsync(marker.topic, { qos: 1 });
    await client.publishAsync(marker.topic, marker.text, { qos: 1 });
    return ended;
  };
  try {
    await Promise.race([subscribe(), ended]);
  } finally {
    inlet.signal.removeEventListener('abort', stop);
    if (isCurrent) inlet.fellBehind();
    client.end(true);
    await storing;
  }
}

interface Link {
  readonly client: MqttClient;
  readonly mostBytes: number;
  /** Keeps to the broker's Receive Maximum, which the client library does not. */
  readonly inTurn: LimitFunction;
}

async function link(url: URL, connectTimeout: number): Promise<Link> {
  const client = mqtt.connect(url.href, { ...OPTIONS, connectTimeout });
  const connected = new Promise<mqtt.IConnackPacket>((resolve) => client.once('connect', resolve));
  const ended = endOf(client);
  // Ending the client fails what it has in flight.
  ended.catch(() => client.end(true));
  const { properties } = await Promise.race([connected, ended]);
  return {
    client,
    mostBytes: properties?.maximumPacketSize ?? 2 ** 28,
    inTurn: pLimit(properties?.receiveMaximum ?? 65_535),
  };
}

export class MqttPublisher implements Transport {
  readonly #connections = new Connections(link, ({ client }) => client.endAsync(true));

  send(parcel: Parcel): Promise<undefined> {
    const { address, key, body, headers } = parcel;
    return this.#connections.use(parcel, ({ client, mostBytes, inTurn }) => {
      if (Buffer.byteLength(body + address.path) + PACKET_OVERHEAD > mostBytes)
        throw finalError(`the message is over the broker's limit of ${mostBytes} bytes`);
      // The MQTT binding of CloudEvents names the attributes with no prefix.
      const attributes = Object.entries(headers).map(([name, value]) => [name.replace(/^ce-/, ''), value]);
      const userProperties = { ...(Object.fromEntries(attributes) as object), 'idempotency-key': key };
      const properties = { contentType: 'application/json', userProperties };
      return inTurn(() => client.publishAsync(address.path, body, { qos: 1, properties })).catch((error: Error) => {
        // A refusal of one topic is no reason to drop the connection that others share.
        throw error instanceof mqtt.ErrorWithReasonCode ? new DeliveryError(error.message) : error;
      });
    });
  }

  close(): Promise<void> {
    return this.#connections.close();
  }
}
