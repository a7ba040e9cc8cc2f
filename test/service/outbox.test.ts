import { readFileSync } from 'node:fs';
import { HTTP } from 'cloudevents';
import { expect, test } from 'vitest';
import { eventually, start, T, termOf, webhook } from './harness.ts';

const RULES = `
:- input job(who, n), answered(message, status, answer/ticket), undelivered(message, detail).
:- input subscribed(id, filter), unsubscribed(id).
reaction dispatch :- on job(Who, N) do send(worker(Who), work(N)).
event ticket(N, Ticket) :- answered(work(N), 200, Ticket), Ticket \\= null.
event lost(N) :- undelivered(work(N), _).
event joined(Filter) :- subscribed(_, Filter).
event left :- unsubscribed(_).
`;
const job = (who, n) => ({ type: 'job', time: T + n, who, n });
const routed = (url, delivery = {}) => ({
  routes: { work: { filter: 'send(worker(Who), _)', to: `${url}/{Who}` } },
  delivery: { backoff: 1, attempts: 3, ...delivery },
});
const numbersAt = ({ calls }, path) => calls.filter((call) => call.path === path).map(({ record }) => record.args[0]);

test('a failed send is tried again with the same key, ahead of the next, and its answer is an event', async () => {
  const hook = await webhook(({ record }, response) => {
    response.statusCode = hook.calls.length < 3 ? 500 : 200;
    response.end(JSON.stringify({ ticket: `t${record.args[0]}` }));
  });
  const service = await start(RULES, routed(hook.url));
  await service.post([job('a', 1), job('a', 2)]);
  await eventually(async () => expect(await service.terms('ticket(_, _)')).toEqual(['ticket(1,t1)', 'ticket(2,t2)']));
  expect(numbersAt(hook, '/a')).toEqual([1, 1, 1, 2]);
  expect(new Set(hook.calls.map(({ headers }) => headers['idempotency-key'])).size).toBe(2);
  const [{ headers, text }] = hook.calls;
  expect(HTTP.toEvent({ headers, body: text })).toMatchObject({ type: 'situlog.send', data: { type: 'work' } });
});

test('a stuck consumer holds up no other, and gets its letters after a restart', async () => {
  let isStuck = true;
  const hook = await webhook(({ path }, response) => {
    if (path !== '/stuck' || !isStuck) response.end();
  });
  const service = await start(RULES, routed(hook.url, { timeout: '1min' }));
  await service.post([job('stuck', 1), job('stuck', 2), job('free', 3), job('free', 4)]);
  await eventually(() => expect([numbersAt(hook, '/free'), numbersAt(hook, '/stuck')]).toEqual([[3, 4], [1]]));
  isStuck = false;
  await service.restart();
  await eventually(() => expect(numbersAt(hook, '/stuck')).toEqual([1, 1, 2]));
  expect(numbersAt(hook, '/free')).toEqual([3, 4]);
});

test('a redirect is not followed: the letter is dead, raises an event, and can be sent again', async () => {
  const hook = await webhook(
    (_, response) => void response.writeHead(hook.calls.length > 1 ? 200 : 307, { location: '/other' }).end(),
  );
  const service = await start(RULES, routed(hook.url));
  await service.post(job('a', 1));
  await eventually(async () => expect(await service.terms('lost(_)')).toEqual(['lost(1)']));
  const { letters } = (await service.call('GET', '/dead-letters')).body;
  expect(letters).toMatchObject([{ detail: expect.stringContaining('redirects'), record: { type: 'work' } }]);
  expect((await service.call('POST', `/dead-letters/${letters[0].id}/retry`)).status).toBe(202);
  await eventually(() =>
    expect(hook.calls.map(({ path, headers }) => [path, headers['idempotency-key']])).toEqual(
      Array(2).fill(['/a', letters[0].key]),
    ),
  );
  expect((await service.call('GET', '/dead-letters')).body.letters).toEqual([]);
});

test('data fills one segment of a URL and no more', async () => {
  const hook = await webhook();
  const service = await start(RULES, routed(`${hook.url}/workers`));
  await service.post([job('..', 1), job('../x?y', 2)]);
  await eventually(() => expect(hook.calls.map(({ path }) => path)).toEqual(['/workers/%2E%2E%2Fx%3Fy']));
  expect((await service.call('GET', '/dead-letters')).body.letters).toMatchObject([{ record: { args: [1] } }]);
});

test('a subscription outlives a restart, raises events, and reaches only allowed hosts', async () => {
  const [hook, other] = [await webhook(), await webhook()];
  let service = await start(RULES, { allow: [new URL(hook.url).host] });
  const subscribe = (to, filter = 'send(_, work(N)) where N > 1') =>
    service.call('POST', '/subscriptions', { filter, to });
  expect((await subscribe(other.url)).status).toBe(403);
  expect((await subscribe('not a url')).status).toBe(400);
  expect((await subscribe(hook.url, 'a(')).status).toBe(400);
  const { status, body } = await subscribe(hook.url);
  expect(status).toBe(201);
  service = await service.restart();
  expect((await service.call('GET', '/subscriptions')).body.subscriptions).toEqual([body]);
  await service.post([job('a', 1), job('a', 2)]);
  await eventually(() => expect(numbersAt(hook, '/')).toEqual([2]));
  expect((await service.call('DELETE', `/subscriptions/${body.id}`)).status).toBe(204);
  expect((await service.call('DELETE', `/subscriptions/${body.id}`)).status).toBe(404);
  expect([...(await service.terms('joined(_)')), ...(await service.terms('left'))]).toEqual([
    `joined(${body.filter})`,
    'left()',
  ]);
});

test('the example routes by all six schemes', async () => {
  const read = (name) => readFileSync(new URL(`../../examples/service/${name}`, import.meta.url), 'utf8');
  const hook = await webhook();
  const service = await start(
    read('dispatch.situ'),
    JSON.parse(read('config.json').replaceAll('http://127.0.0.1:9000', hook.url)),
  );
  await service.call('POST', '/subscriptions', { filter: 'overdue(o2)', to: `${hook.url}/customer` });
  await service.post(read('events.jsonl'), { 'content-type': 'application/x-ndjson' });
  await eventually(() =>
    expect(hook.calls.map(({ path, record }) => `${path} ${termOf(record)}`).sort()).toEqual([
      '/billing charge(o1,40)',
      '/billing charge(o2,900)',
      '/customer overdue(o2)',
      '/desks/day chase(o1)',
      '/desks/night chase(o2)',
      '/drivers/d1 pick_up(o1)',
      '/drivers/d2 pick_up(o2)',
      '/quality overdue(o1)',
      '/quality overdue(o2)',
      '/review charge(o2,900)',
    ]),
  );
});
