// Puts the service's endpoints on a server.
import type { FastifyInstance } from 'fastify';
import { stringifyJson } from '../../logic/json.ts';
import { Problem } from '../problem.ts';
import type { Served } from '../service.ts';
import { metricsOf } from './metrics.ts';
import { openApiOf } from './openapi.ts';
import { pageFor } from './page.ts';
import { type Endpoint, endpointsOf } from './routes.ts';

/** What a request costs in memory beside its body, roughly. */
const REQUEST_BYTES = 8192;

/** A body is counted before it is read: by its stated length, or else as the largest there can be. */
function refuseOverload(app: FastifyInstance, { ledger, signal }: Served): void {
  const { bodyBytes, pendingBytes } = ledger.config.limits;
  let pending = 0;
  app.addHook('onRequest', ({ method, headers }, reply, done) => {
    if (signal.aborted) {
      reply.header('connection', 'close');
      throw new Problem(503, 'the service is stopping');
    }
    if (method !== 'POST' && method !== 'PUT') return done();
    if (pending >= pendingBytes) throw new Problem(429, 'too much input is waiting; try again shortly');
    const size =
      REQUEST_BYTES +
      Math.min(Number(headers['content-length'] ?? (headers['transfer-encoding'] ? bodyBytes : 0)), bodyBytes);
    pending += size;
    reply.raw.once('close', () => (pending -= size));
    done();
  });
}

export function mount(app: FastifyInstance, service: Served): void {
  refuseOverload(app, service);
  const metrics = metricsOf(app, service);
  const about = { method: 'GET', role: 'anyone' } as const;
  const endpoints: Endpoint[] = [
    ...endpointsOf(service),
    {
      ...about,
      url: '/metrics',
      role: 'read',
      summary: 'Metrics',
      gives: 'text/plain; version=0.0.4',
      handle: () => metrics.metrics(),
    },
    {
      ...about,
      url: '/openapi.json',
      summary: 'This table',
      gives: { paths: 'object' },
      handle: () => openApiOf(endpoints),
    },
    {
      ...about,
      url: '/',
      summary: 'The workbench, live',
      gives: 'text/html',
      handle: (_, reply) => pageFor(reply, 'live'),
    },
  ];
  for (const { method, url, role, gives, status = 200, handle } of endpoints) {
    const type = `${typeof gives === 'string' ? gives : 'application/json'}; charset=utf-8`;
    app.route({
      method,
      url,
      config: { role },
      async handler(request, reply) {
        const answer = await handle(request, reply);
        if (reply.sent) return reply;
        if (gives === undefined) return reply.code(status).send();
        return reply
          .code(status)
          .type(type)
          .send(typeof answer === 'string' ? answer : stringifyJson(answer));
      },
    });
  }
}
