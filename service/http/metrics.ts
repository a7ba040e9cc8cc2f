import type { FastifyInstance } from 'fastify';
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Served } from '../service.ts';

export function metricsOf(app: FastifyInstance, { ledger, outbox, routing, gauges }: Served): Registry {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  const counter = (name: string, help: string, read: () => number): unknown =>
    new Counter({
      name: `situlog_${name}_total`,
      help,
      registers,
      collect() {
        this.reset();
        this.inc(read());
      },
    });
  const gauge = (name: string, help: string, read: () => number): unknown =>
    new Gauge({
      name: `situlog_${name}`,
      help,
      registers,
      collect() {
        this.set(read());
      },
    });
  counter('events', 'Events stored', () => ledger.committed.events);
  counter('records', 'Records stored', () => ledger.committed.records);
  counter('deliveries', 'Letters delivered', () => outbox.counts.delivered);
  counter('delivery_retries', 'Failed attempts that were followed by another', () => outbox.counts.retried);
  counter('delivery_failures', 'Letters given up', () => outbox.counts.dead);
  gauge('clock_seconds', "The engine's clock", () => (ledger.engine.now ?? 0) / 1000);
  for (const own of gauges) gauge(...own);
  gauge('subscriptions', 'Subscriptions', () => routing.subscriptions.length);
  gauge('waiting_letters', 'Letters in the outbox', () => ledger.store.measure().waiting);
  gauge('dead_letters', 'Dead letters', () => ledger.store.measure().dead);
  gauge('store_bytes', 'The size of the store', () => ledger.store.measure().bytes);
  gauge('store_writable', '0 while commits fail', () => (ledger.failure ? 0 : 1));

  const requests = new Histogram({
    name: 'situlog_request_seconds',
    help: 'The time to answer a request',
    labelNames: ['method', 'route', 'status'],
    buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5, 10],
    registers,
  });
  app.addHook('onResponse', ({ method, routeOptions }, { statusCode: status, elapsedTime }, done) => {
    const labels = { method, route: routeOptions.url ?? '', status };
    requests.observe(labels, elapsedTime / 1000);
    app.log.debug({ ...labels, ms: elapsedTime }, 'answered');
    done();
  });
  return registry;
}
