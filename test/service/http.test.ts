import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { CloudEvent, HTTP } from 'cloudevents';
import { expect, test } from 'vitest';
import { readConfig } from '../../service/config.ts';
import { ECHO, eventually, ORDERS, scratch, start, T, termOf } from './harness.ts';

const ping = (n, more = {}) => ({ type: 'ping', time: T + n, n, ...more });

test('events come as JSON, JSON Lines and CSV, and the answer has their records', async () => {
  const service = await start(ECHO);
  expect((await service.post(ping(1))).body).toMatchObject({
    accepted: 1,
    records: [{ seq: 1, type: 'pong', args: [1] }],
  });
  await service.post([ping(2), ping(3)], { 'content-type': 'application/json; charset=utf-8' });
  await service.post(`${JSON.stringify(ping(4))}\r\n${JSON.stringify(ping(5))}`, {
    'content-type': 'application/x-ndjson',
  });
  await service.post(`Type,Time,N,note\nping,${T + 6},6,hello\n`, { 'content-type': 'text/csv' });
  expect(await service.terms()).toEqual([1, 2, 3, 4, 5, 6].map((n) => `pong(${n})`));
  const events = await service.events();
  expect(events.map(({ seq }) => seq)).toEqual([1, 2, 3, 4, 5, 6]);
  expect(events[5]).toMatchObject({
    type: 'ping',
    time: T + 6,
    n: 6,
    note: 'hello',
    source: 'http',
    processed: expect.any(Number),
  });
  expect((await service.post(`{"type":"ping","time":${T + 7},"n":12345678901234567891}`)).text).toContain(
    '[12345678901234567891]',
  );
});

test("the official SDK's CloudEvents are taken in all three modes, once for each source and id", async () => {
  const service = await start(ECHO, { clock: 'wall' });
  const event = (n) => new CloudEvent({ type: 'ping', source: '/shop', id: `e${n}`, data: { n } });
  const first = event(1);
  for (const { headers, body } of [HTTP.binary(first), HTTP.structured(first), HTTP.structured(event(2))])
    expect((await service.post(body, headers)).status).toBe(200);
  await service.post([event(3), event(4)], { 'content-type': 'application/cloudevents-batch+json' });
  const headers = {
    'ce-specversion': '1.0',
    'ce-type': 'ping',
    'ce-source': '"%2Fshop"',
    'content-type': 'application/json',
  };
  expect((await service.post({ n: 5 }, headers)).body.detail).toContain('needs the attribute id');
  expect((await service.post('['.repeat(50_000) + ']'.repeat(50_000), { ...headers, 'ce-id': 'e5' })).status).toBe(400);
  await service.post({ n: 5 }, { ...headers, 'ce-id': 'e5' });
  expect(await service.terms('pong(_)')).toEqual([1, 2, 3, 4, 5].map((n) => `pong(${n})`));
  expect(new Set((await service.events()).map(({ source }) => source))).toEqual(new Set(['/shop']));
});

test('an unusable row is named, and nothing of its batch is taken', async () => {
  const service = await start(':- input ping(n: number). event pong(N) :- ping(N).');
  const answer = await service.post([ping(1), { type: 'ping', time: T, n: 'many' }]);
  expect(answer).toMatchObject({ status: 400, type: 'application/problem+json', body: { row: 2, status: 400 } });
  expect((await service.post('[{"type"')).status).toBe(400);
  expect((await service.post({ type: 'ping', n: 1 })).status).toBe(400);
  expect((await service.post(Buffer.from([0xff, 0xfe]))).status).toBe(400);
  expect((await service.post('<a/>', { 'content-type': 'text/xml' })).status).toBe(415);
  expect((await service.post([ping(1, { $id: 'a' }), ping(2, { $id: 'a' })])).body.row).toBe(2);
  expect(await service.events()).toEqual([]);
});

test('a repeated id is ignored past the horizon and across a restart, and may not name another event', async () => {
  let service = await start(ECHO);
  const ids = ['a', '7', '__proto__', 'nul\0', '\ud800'];
  const batch = ids.map(($id, n) => ping(n, { $id }));
  await service.post([...batch, { time: T + 86_400_000 }, { time: T + 2 * 86_400_000 }]);
  service = await service.restart();
  expect((await service.post(batch)).body).toEqual({ accepted: 5, repeats: 5, records: [] });
  expect((await service.post(ping(9, { $id: 'a' }))).status).toBe(400);
  expect((await service.post(ping(9, { $id: 'a', $source: 'other' }))).body.records[0].kind).toBe('late');
});

test('a late event or a retraction revises the records, also after a restart', async () => {
  let service = await start(ORDERS);
  await service.post([{ type: 'order', time: T, id: 'o1' }, { time: T + 3_600_001 }]);
  service = await service.restart();
  const { body } = await service.post({ type: 'shipment', time: T + 3_500_000, id: 'o1', $id: 's' });
  expect(body.records.map(termOf).sort()).toEqual(['done(o1)', 'retracted']);
  expect((await service.post({ $retracts: 's' })).body.records.map(termOf).sort()).toEqual(['late(o1)', 'retracted']);
  expect(await service.terms('late(_)')).toEqual(['late(o1)', 'retracted', 'late(o1)']);
});

test('on the wall clock events are stamped, deadlines fire unprompted, and the future is refused', async () => {
  const service = await start(ORDERS.replace('for 1h', 'for 100ms'), { clock: 'wall', grace: '50ms' });
  const order = { type: 'order', id: 'o1', $id: 'x' };
  await service.post(order);
  await service.post('type,id\norder,o2\n', { 'content-type': 'text/csv' });
  await eventually(async () => expect(await service.terms()).toEqual(['late(o1)', 'late(o2)']));
  expect((await service.post(order)).body.repeats).toBe(1);
  expect((await service.post({ type: 'order', id: 'o3', time: Date.now() + 3_600_000 })).body.detail).toContain(
    '--skew',
  );
});

test('records are paged and filtered', async () => {
  const service = await start(`${ECHO} reaction tell :- on pong(N) if N > 1198 do send(ops, pong(N)).`);
  await service.post(Array.from({ length: 1200 }, (_, n) => ping(n)));
  expect((await service.call('GET', '/records?after=498&limit=3')).body).toMatchObject({
    records: [{ seq: 499 }, { seq: 500 }, { seq: 501 }],
    next: 501,
  });
  expect(await service.terms('pong(N) where N > 1196, N mod 2 =:= 1')).toEqual(['pong(1197)', 'pong(1199)']);
  expect(await service.records('send(ops, _)')).toMatchObject([{ kind: 'send', args: [1199] }]);
  expect(await service.terms('pong(N) where N < 2, between(1, 1000000000, X), X < 0')).toEqual([]);
  for (const query of [
    'filter=pong(',
    'filter=pong(N) where nope(N)',
    'filter=pong(N) where M > 1',
    'after=x',
    'limit=0',
  ])
    expect((await service.call('GET', `/records?${query}`)).status, query).toBe(400);
});

test('a stream resumes from Last-Event-ID and goes on live', async () => {
  const service = await start(ECHO);
  await service.post([ping(1), ping(2), ping(3)]);
  const headers = { accept: 'text/event-stream', 'last-event-id': '1' };
  const { body } = await fetch(`${service.url}/records?filter=pong(N) where N =\\= 3`, { headers });
  await service.post(ping(4));
  let text = '';
  for await (const chunk of body) if ((text += Buffer.from(chunk)).includes('id: 4\n')) break;
  expect(text.match(/^id: \d+/gm)).toEqual(['id: 2', 'id: 4']);
});

test("a record's derivation goes down to its inputs, also behind a snapshot", async () => {
  let service = await start(ORDERS);
  await service.post({ type: 'order', time: T, id: 'o1' });
  service = await service.restart();
  await service.post({ type: 'shipment', time: T + 5, id: 'o1' });
  const { body } = await service.call('GET', '/records/1/why');
  expect(JSON.stringify(body.why)).toMatch(/done\(o1\).*order\(o1\).*shipment\(o1\)/);
  expect((await service.call('GET', '/records/2/why')).status).toBe(404);
});

test('no query or rule can hang the service, or spoil its state', async () => {
  const limits = { solutions: 300, queryTime: 1000, records: 1000 };
  const service = await start(`${ORDERS} event beat :- every(1s).`, { limits });
  await service.post({ type: 'order', time: T + 1, id: 'o1' });
  expect(await service.query('member(X, [1, 2])')).toEqual([{ X: 1 }, { X: 2 }]);
  expect(await service.query('between(1, 300, X)')).toHaveLength(300);
  for (const goal of ['between(1, 1000000000, X)', 'nope(X)', 'foo('])
    expect((await service.call('POST', '/query', { goal })).status, goal).toBe(422);
  const endless = await service.call('POST', '/query', { goal: 'between(1, 1000000000, X), X < 0' });
  expect(endless.status).toBe(422);
  const [leap, shipment] = await Promise.all([
    service.post({ time: T * 2 }),
    service.post({ type: 'shipment', time: T + 2, id: 'o1' }),
  ]);
  expect(leap.body.detail).toContain('ticks');
  expect(shipment.body.records).toMatchObject([{ seq: 1, type: 'done' }]);
  expect((await service.post({ time: T + 2_000_000 })).body.detail).toContain('limit of 1000 records');
  expect((await service.post({ time: T + 1500 })).body.records).toMatchObject([{ seq: 2, type: 'beat' }]);
});

async function statusOf(url, headers) {
  const [response] = await once(request(`${url}/records`, { headers }).end(), 'response');
  return response.resume().statusCode;
}

test('a foreign Host or Origin is refused', async () => {
  const { url } = await start(ECHO);
  expect(await statusOf(url, { origin: url })).toBe(200);
  for (const headers of [
    { host: 'other.example' },
    { origin: 'http://other.example' },
    { origin: 'null' },
    { 'sec-fetch-site': 'cross-site' },
  ])
    expect(await statusOf(url, headers)).toBe(403);
});

test('each token serves its own role, and a public host needs one', async () => {
  await expect(start(ECHO, {}, { host: '0.0.0.0' })).rejects.toThrow('needs a token');
  const service = await start(ECHO, { tokens: { produce: 'p', read: 'r', admin: 'a' } });
  const statuses = async (token) => {
    const headers = { authorization: `Bearer ${token}` };
    const answers = [
      service.post([], headers),
      ...['/records', '/subscriptions', '/healthz'].map((path) => service.call('GET', path, undefined, headers)),
    ];
    return (await Promise.all(answers)).map(({ status }) => status);
  };
  expect(await statuses('wrong')).toEqual([401, 401, 401, 200]);
  expect(await statuses('p')).toEqual([200, 403, 403, 200]);
  expect(await statuses('r')).toEqual([403, 200, 403, 200]);
  expect(await statuses('a')).toEqual([200, 200, 200, 200]);
});

test('a body over the limit gets 413, and too much waiting input 429', async () => {
  const service = await start(ECHO, { limits: { bodyBytes: 1000, pendingBytes: 1000 } });
  expect((await service.post(' '.repeat(1001))).status).toBe(413);
  const slow = request(`${service.url}/events`, {
    method: 'POST',
    headers: { 'content-length': 2, expect: '100-continue' },
  });
  await once(slow, 'continue');
  expect((await service.post([])).status).toBe(429);
  expect((await once(slow.end('[]'), 'response'))[0].resume().statusCode).toBe(200);
  await eventually(async () => expect((await service.post([])).status).toBe(200));
});

test('metrics and OpenAPI describe the service', async () => {
  const service = await start(ECHO);
  await service.post([ping(1), ping(2)]);
  expect((await service.call('GET', '/metrics')).text).toMatch(/^situlog_events_total 2$/m);
  expect((await service.call('GET', '/openapi.json')).body.paths['/records/{seq}/why'].get.parameters[0].name).toBe(
    'seq',
  );
  expect(await service.call('GET', '/nope')).toMatchObject({ status: 404, type: 'application/problem+json' });
  expect(service.stderr.text).toMatch(/^listening on http:\/\/127\.0\.0\.1:\d+\n/);
});

test('the configuration is validated, and may take secrets from the environment', () => {
  const file = join(scratch(), 'config.json');
  const read = (config, environment = {}) => (
    writeFileSync(file, JSON.stringify(config)),
    readConfig(file, environment)
  );
  expect(read({ retention: '2d', tokens: { read: '${SECRET}' } }, { SECRET: 's' })).toMatchObject({
    retention: 172_800_000,
    tokens: { read: 's' },
  });
  expect(() => read({ retension: '2d' })).toThrow('retension');
  expect(() => read({ grace: 'soon' })).toThrow('grace: expected a duration');
  expect(() => read({ routes: { a: { filter: 'x(A)', to: 'http://localhost/{B}' } } })).toThrow('routes.a: {B}');
});

test('input that takes too long is undone alone', async () => {
  const slow = ':- input crunch(n). event never_seen :- crunch(N), between(1, N, X), X < 0.';
  const service = await start(ECHO + slow, { limits: { inputTime: '1s' } });
  const crunches = Array.from({ length: 10_000 }, () => ({ type: 'crunch', time: T + 1, n: 1_000_000 }));
  await service.post(ping(0));
  const answers = await Promise.all([service.post(ping(1)), service.post(crunches)]);
  expect(answers.map(({ status }) => status)).toEqual([200, 422]);
  await service.post(ping(2));
  expect(await service.terms()).toEqual(['pong(0)', 'pong(1)', 'pong(2)']);
  expect(await service.events()).toHaveLength(3);
});
