// Node's own client follows no redirect, and its agents bound the sockets that one server can tie up.
import http from 'node:http';
import https from 'node:https';
import { type Answer, DeliveryError, type Parcel, type Transport } from './transport.ts';

const LONGEST_ANSWER = 2 ** 20;
const POOL = { keepAlive: true, maxSockets: 128, timeout: 4000 };
const WORTH_RETRYING = [401, 403, 404, 408, 409, 425, 429];

function failureOf({ statusCode: status = 0, headers }: http.IncomingMessage): DeliveryError {
  const asked = headers['retry-after'] ?? '0';
  const retryAfter = (/^\d+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now()) || 0;
  const remark = status >= 300 && status < 400 ? ', and redirects are not followed' : '';
  const isFinal = status < 500 && !WORTH_RETRYING.includes(status);
  return Object.assign(new DeliveryError(`the answer was ${status}${remark}`), { status, retryAfter, isFinal });
}

export class Webhooks implements Transport {
  readonly #agents = { plain: new http.Agent(POOL), secure: new https.Agent(POOL) };

  send({ address, key, body, headers, timeout }: Parcel): Promise<Answer> {
    const url = new URL(address.url.href + address.path);
    const [client, agent] = url.protocol === 'https:' ? [https, this.#agents.secure] : [http, this.#agents.plain];
    const all = { ...headers, 'content-type': 'application/json', 'idempotency-key': key };
    return new Promise((resolve, reject) => {
      const request = client.request(url, { method: 'POST', agent, headers: all }, (response) => {
        const status = response.statusCode!;
        const chunks: Buffer[] = [];
        let size = 0;
        response.on('error', reject);
        response.on('data', (chunk: Buffer) => {
          if ((size += chunk.length) <= LONGEST_ANSWER) return void chunks.push(chunk);
          resolve({ status, text: '' });
          request.destroy();
        });
        response.on('end', () => resolve({ status, text: Buffer.concat(chunks).toString() }));
        if (status >= 300) reject(failureOf(response));
      });
      // The time spent waiting for a socket is not the handler's.
      request.once('socket', () => {
        const timer = setTimeout(() => request.destroy(new Error(`no answer in ${timeout} ms`)), timeout).unref();
        request.once('close', () => clearTimeout(timer));
      });
      request.on('error', reject).end(body);
    });
  }

  async close(): Promise<void> {
    for (const agent of Object.values(this.#agents)) agent.destroy();
  }
}
