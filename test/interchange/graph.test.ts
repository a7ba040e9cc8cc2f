import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { layOut } from '../../interchange/graph/layout.ts';
import { networkOf } from '../../interchange/graph/network.ts';
import { svgOf } from '../../interchange/graph/svg.ts';
import { compile } from '../../kb/compile.ts';
import { situlog } from '../cli/harness.ts';

const RULES = `
:- input crash(server), restart(server), drain(server).
:- dynamic spare/1.
:- output down/1.
spare(s8).
context maintenance(S) :- from drain(S) until restart(S).
event down(S) :- crash(S) seq no restart(S) for 10min.
event planned(S) :- crash(S) inside maintenance(S).
action take(S) :- retract(spare(S)), send(host(S), start).
reaction rescue :- on down(_) do take(_).
never idle(S) :- spare(S), maintenance(S).
reaction page :- on violated(idle(S)) or rolled_back(rescue, S) do send(pager, help(S)).`;

const edgesOf = (rules) =>
  networkOf(compile(rules)).edges.map(({ from, to, roles }) => `${from} > ${to}: ${roles.join()}`);

test('each use of an event, a fluent or a fact is an edge that says its role', () => {
  expect(edgesOf(RULES).sort()).toEqual([
    'crash/1 > down/1: triggers',
    'crash/1 > planned/1: triggers',
    'down/1 > reaction rescue: triggers',
    'down/1 > records: reports',
    'drain/1 > maintenance/1: triggers',
    'maintenance/1 > never idle/1: reads',
    'maintenance/1 > planned/1: scopes',
    'never idle/1 > reaction page: triggers',
    'reaction page > channel pager: sends',
    'reaction rescue > channel host(_): sends',
    'reaction rescue > reaction page: triggers',
    'reaction rescue > spare/1: changes',
    'restart/1 > down/1: cancels',
    'restart/1 > maintenance/1: cancels',
    'spare/1 > never idle/1: reads',
    'spare/1 > reaction rescue: reads',
  ]);
});

test('levels rise from the producers, and a cycle is cut where facts are changed', () => {
  const levels = Object.fromEntries(networkOf(compile(RULES)).nodes.map(({ id, level }) => [id, level]));
  expect(levels).toMatchObject({ 'crash/1': 0, 'down/1': 1, 'spare/1': 1, 'reaction rescue': 2, 'channel pager': 4 });
});

const CYCLES = `
:- input a(x), b(x), unused(x).
:- dynamic p/1.
lonely(1).
event ping(X) :- a(X) or (pong(X) seq b(X)).
event pong(X) :- ping(X) seq b(X).
situation s(X) :- p(X) ; s(Y), p(X), X > Y.
reaction r :- on ping(X) or again(X) if \\+ s(X) do assert(p(X)), emit(again(X)).
event tick :- every(1h).`;

const examples = readdirSync('examples')
  .filter((name) => name.endsWith('.situ'))
  .map((name) => [name, readFileSync(`examples/${name}`, 'utf8')]);

test.each([['cycles', CYCLES], ['nothing', ''], ...examples])(
  'the columns of %s are its levels, and no line crosses a box',
  (_, rules) => {
    const layout = layOut(networkOf(compile(rules)));
    const { boxes, lines } = layout;
    for (const one of boxes) {
      for (const other of boxes) expect(Math.sign(one.x - other.x)).toBe(Math.sign(one.node.level - other.node.level));
    }
    for (const { low, high, passes } of lines.filter((line) => line.low !== line.high)) {
      expect(passes).toHaveLength(high.node.level - low.node.level - 1);
      for (const { x, y } of passes)
        expect(boxes.filter((box) => box.x === x && Math.abs(box.y - y) < box.height / 2)).toEqual([]);
    }
    expect(svgOf(layout)).not.toMatch(/NaN|undefined|Infinity/);
  },
);

test('counts are shown on the edges that have one', () => {
  const countOf = ({ from }) => (from === 'crash/1' ? 12_000 : undefined);
  const svg = svgOf(layOut(networkOf(compile(RULES))), { countOf });
  expect([...svg.matchAll(/class="count".*?>(.*?)</g)].map(([, text]) => text)).toEqual(['12,000', '12,000']);
});

test.each([
  ['svg', '&#60;b&#62;&#34;&#38;\\x1b\\/0</text>'],
  ['dot', 'label="<b>\\"&amp;\\\\x1b\\\\/0\\nevent"'],
  ['mermaid', '("#60;b#62;#34;#38;#92;x1b#92;/0<br>event")'],
  ['json', '"label":"<b>\\"&\\u001b/0"'],
])('a name stays text in %s', async (format, label) => {
  const rules = `:- input a.\nevent '<b>"&\\x1b\\' :- a.`;
  const { status, out } = await situlog(`graph r.situ --format ${format}`, { 'r.situ': rules });
  expect(status).toBe(0);
  expect(out).toContain(label);
  expect(out).not.toContain('\x1b');
});

test('a network too large to draw is refused, and still given as data', async () => {
  const chain = Array.from({ length: 250 }, (_, i) => `event e${i + 1} :- e${i}.`);
  const files = { 'r.situ': `:- input e0.\n${chain.join('\n')}` };
  expect(await situlog('graph r.situ', files)).toMatchObject({ status: 1, err: expect.stringContaining('200 levels') });
  expect((await situlog('graph r.situ --format json', files)).records[0].nodes).toHaveLength(252);
});
