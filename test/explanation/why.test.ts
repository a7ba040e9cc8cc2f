import { describe, expect, test } from 'vitest';
import { CompileError } from '../../index.ts';
import type { Explanation } from '../../situations/explanation/explainer.ts';
import { after, SERVERS } from './harness.ts';

const ORDERS = `:- input order(id), ship(id), pay(id, amount).
event late(I) :- order(I) seq no ship(I) for 2h.
event rich(I) :- late(I), aggregate(sum(A), pay(I, A) in last(1d), Sum), Sum > 4.
situation paying :- pay(_, _) in last(1h).
situation fresh(I) :- from order(I) until ship(I) lasting 3h.
event rush :- 3 times order(_) within 1h.`;

const sizeOf = ({ members }: Explanation): number => members.reduce((sum, member) => sum + sizeOf(member), 1);

describe('why', () => {
  test('drills down through each level, an absence and an aggregate, to the inputs', () => {
    expect(after(ORDERS, 'order(o1); pay(o1, 2) at 1min; pay(o1, 3) at 2min; 3h').why('rich(o1)')).toMatchSnapshot();
  });

  test('gives what opened a fluent, and what supports it now if that is something else', () => {
    const run = after(ORDERS, 'pay(o1, 2)');
    expect(run.why('paying')).not.toContain('now rests on');
    expect(after(ORDERS, 'pay(o1, 2); pay(o2, 3) at 50min; 70min').why('paying')).toMatchSnapshot();
  });

  test('gives the lifetime of a fluent that has ended', () => {
    expect(after(ORDERS, 'order(o1); ship(o1) at 5min').why('fresh(o1)')).toMatchSnapshot();
  });

  test('gives the reaction that asserted a fact', () => {
    expect(after(SERVERS, 'crash(s1) at 1min').why('serving(s8)')).toMatchSnapshot();
  });

  test("gives a reaction's last rollback, with each alternative and what stopped it", () => {
    expect(after(SERVERS, 'drain(s8); drain(s9); crash(s1) at 1min').why('rescue')).toMatchSnapshot();
  });

  test('finds an event that is not reported', () => {
    const run = after(`${ORDERS}\n:- output rich/1.`, 'order(o1); 3h');
    expect(run.records).toEqual([]);
    expect(run.engine.explain('late(I)')).toMatchObject([{ text: 'late(o1)', time: 7_200_000, place: 'r:2:1' }]);
  });

  test('gives nothing for what has not happened, and refuses a name that is unknown', () => {
    const { engine } = after(ORDERS, 'order(o1)');
    expect(engine.explain('late(o1)')).toEqual([]);
    expect(() => engine.explain('lat(o1)')).toThrow(CompileError);
  });

  test('cuts a long chain and a big aggregate, and says how much is left out', () => {
    const { engine } = after(
      `:- input t(n), stop.
      event run(0) :- t(0).
      event run(N) with policy(chronicle) :- run(_) seq t(N).
      event total(C) :- stop, aggregate(count, t(_) in last(1d), C).`,
      '',
    );
    for (let n = 0; n < 20_000; n++) engine.push({ type: 't', time: n, n });
    engine.push({ type: 'stop', time: 20_000 });
    expect(sizeOf(engine.explain('run(19999)')[0]!)).toBeLessThan(100);
    const aggregate = engine.explain('total(20000)')[0]!.members[1]!;
    expect(aggregate.members.length + aggregate.omitted!).toBe(20_000);
    expect(aggregate.members.at(-1)!.text).toBe('t(19999)');
  });
});

describe('ids', () => {
  test('what rests on a fact has the trigger of its assertion as a member', () => {
    const live = after(SERVERS, 'crash(s1) at 5').records.find((record) => 'type' in record && record.type === 'live');
    expect(live).toMatchObject({ members: ['crash(s1)@5'] });
  });

  test("a record's members are the ids of the inputs and records that it came from", () => {
    const { engine, records } = after(ORDERS.split('\n').slice(0, 3).join('\n'), '');
    engine.push({ type: 'order', time: 0, id: 'o1', $id: 'first' });
    engine.push({ type: 'pay', time: 5, id: 'o1', amount: 9 });
    engine.advanceThrough(7_200_000);
    expect(records).toMatchObject([
      { type: 'late', id: '#1', members: ['first'] },
      { type: 'rich', id: '#2', members: ['#1', 'pay(o1, 9)@5'] },
    ]);
    expect(engine.explain('#2')).toEqual(engine.explain(records[1]!));
    expect(engine.explain('#2')).toEqual(engine.explain('rich(o1)'));
  });
});

describe('the present', () => {
  test('lists the fluents that hold, each since when', () => {
    const { engine } = after(`${ORDERS}\nknown(k).\ncontext always(K) :- known(K).`, 'order(o2) at 5; order(o1) at 9');
    expect(engine.situations()).toEqual([
      { kind: 'situation', text: 'fresh(o1)', since: 9 },
      { kind: 'situation', text: 'fresh(o2)', since: 5 },
      { kind: 'context', text: 'always(k)', since: 5 },
    ]);
  });

  test('lists deadlines, spans that will run out and partial matches, soonest first', () => {
    expect(after(ORDERS, 'order(o1); order(o2) at 5min; ship(o2) at 9min').pending()).toMatchSnapshot();
  });
});
