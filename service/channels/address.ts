import { Problem } from '../problem.ts';

export type TransportName = 'http' | 'mqtt' | 'nats';

export interface Address {
  readonly transport: TransportName;
  /** The server, with the user and password, and no path. */
  readonly url: URL;
  /** All that follows the server and a slash, as written: in a topic, `#` and `?` are not the URL's. */
  readonly path: string;
}

const LONGEST_URL = 2048;
const SCHEMES: ReadonlyMap<string, readonly [TransportName, number]> = new Map([
  ['http:', ['http', 80]],
  ['https:', ['http', 443]],
  ['mqtt:', ['mqtt', 1883]],
  ['mqtts:', ['mqtt', 8883]],
  ['nats:', ['nats', 4222]],
  ['tls:', ['nats', 4222]],
]);

/** Throws Problem. */
export function addressOf(text: string): Address {
  const [, server = '', path = ''] = /^(\w+:\/\/[^/?#\\{}\s]+)(?:\/([^\s\p{Cc}]*))?$/u.exec(text) ?? [];
  const url = URL.canParse(server) ? new URL(server) : undefined;
  const [transport] = SCHEMES.get(url?.protocol ?? '') ?? [];
  if (!url || !transport || (transport !== 'http' && path === '') || text.length > LONGEST_URL)
    throw new Problem(400, 'expected a URL such as https://HOST/PATH, mqtt://HOST/TOPIC or nats://HOST/SUBJECT');
  return { transport, url, path };
}

export const portOf = (url: URL): number => Number(url.port) || SCHEMES.get(url.protocol)![1];

/** Each of `allowed` is a host, or a host and a port. */
export function isAllowed(text: string, allowed: readonly string[]): boolean {
  const { url } = addressOf(text);
  const host = url.hostname.toLowerCase();
  return allowed.includes(host) || allowed.includes(`${host}:${portOf(url)}`);
}

export const withoutSecrets = (text: string): string => text.replace(/^(\w+:\/\/)[^/]*@/, '$1');
