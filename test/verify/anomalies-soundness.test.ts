// For a long run: CHECK_PROGRAMS=20000 CHECK_SEED=7 npx vitest run test/verify/anomalies-soundness.test.ts
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyse, check, Engine } from '../../index.ts';
import { stringifyJson } from '../../logic/json.ts';
import type { Place } from '../../logic/source.ts';
import { type AnyRule, rulesOf } from '../../verify/anomalies/rules.ts';
import { type Dice, Rolled } from '../oracle/generators/dice.ts';
import { programs } from '../oracle/generators/programs.ts';
import { streams } from '../oracle/generators/streams.ts';

const { CHECK_PROGRAMS, CHECK_SEED } = process.env;
const [numRuns, seed] = [Number(CHECK_PROGRAMS ?? 60), Number(CHECK_SEED ?? 1)];
const OPERATORS = ['<', '=<', '>', '>=', '=:=', '=\\='];

function edited(clause: string, random: () => number): string {
  const pick = <T>(items: readonly T[]): T => items[random() % items.length]!;
  const found = (pattern: RegExp, otherwise: string) => pick(clause.match(pattern) ?? [otherwise]);
  const [value, key] = [() => found(/\bV\d*\b/g, '1'), () => found(/\b[KJ]\d*\b/g, 'x')];
  const replaced = (pattern: RegExp, by: string) => {
    const at = pick([...clause.matchAll(pattern)]);
    return at ? clause.slice(0, at.index) + by + clause.slice(at.index + at[0].length) : clause;
  };
  const withGoal = (goal: string) => clause.replace(/ do |\.$/, (end) => `, ${goal}${end}`);
  const guard = (on = value()) => `${on} ${pick(OPERATORS)} ${pick(['0', '1', '2', value()])}`;
  const same = value();
  return pick([
    () => withGoal(guard()),
    () => withGoal(`${guard(same)}, ${guard(same)}`),
    () => withGoal(`\\+ ${guard()}`),
    () => withGoal(`${key()} ${pick(['==', '\\==', '='])} ${pick(['x', 'z', 'null', key()])}`),
    () =>
      withGoal(
        `${pick(['', '\\+ '])}${pick([`flag(${key()})`, `limit(${key()}, ${value()})`, `a(${key()}, _) in last(3)`])}`,
      ),
    () => replaced(/\b\d+\b/g, pick(['0', '1', '3', '20'])),
    () => replaced(/ (=<|>=|<|>) /g, ` ${pick(OPERATORS)} `),
    () => replaced(/\b_\b/g, pick(['x', '1', 'null', key()])),
    () => clause.replaceAll(new RegExp(`\\b${key()}\\b`, 'g'), pick(['x', 'null', key()])),
    () => clause.replaceAll(new RegExp(`\\b${same}\\b`, 'g'), pick(['1', value()])),
    () =>
      clause.replace(
        new RegExp(`\\b[abc]\\(\\w+, ${same}\\)(?! in| at)`),
        (event) => `(${event} where ${guard(same)})`,
      ),
  ])();
}

/** Edits some clauses, or copies of them, as a careless author would. */
function spoilt(rules: string, rolls: readonly number[]): string {
  let next = 0;
  const random = () => rolls[next++ % rolls.length]!;
  let lines = rules.split('\n');
  for (const extra of [':- input a(k, v).', ':- dynamic flag/1.', 'limit(x, 1). limit(y, 2). limit(y, 0).']) {
    if (!lines.includes(extra)) lines.unshift(extra);
  }
  if (random() % 3 === 0) lines = lines.map((line) => line.replace('(k, v)', '(k: text, v: integer)'));
  for (let edit = 0; edit < 5; edit++) {
    const clauses = lines.filter((line) => line.includes(' :- '));
    const clause = clauses[random() % clauses.length];
    if (clause === undefined) break;
    const candidate = lines.toSpliced(lines.indexOf(clause), random() % 3 === 0 ? 1 : 0, edited(clause, random));
    if (analyse(candidate.join('\n')).program) lines = candidate;
  }
  return lines.join('\n');
}

/** A copy of a rule that only reports when it applies. */
function probe({ kind, pattern, place }: AnyRule, name: string): string {
  const text = place.source.text.slice(place.from, place.to);
  if (kind === 'reaction') {
    const policy = /policy\(\w+\)/.exec(text) ?? [];
    return `reaction ${name} with [${['priority(9)', ...policy].join()}] :- ${/ :- (.*?) do /.exec(text)![1]} do send(out, ${name}).`;
  }
  return `${text.replace(/^((event|context|situation|never) )?\w+/, `${pattern ? 'event' : 'situation'} ${name}`)}.`;
}

/** What the probes report, by name. Undefined if a rule cannot stand as a probe, as when its caller binds a variable. */
function reports(rules: string, inputs: readonly (readonly object[])[]) {
  const { program } = analyse(rules);
  if (!program) return undefined;
  const seen = { probe: new Set<string>(), wider: new Set<string>() };
  for (const [run, stream] of inputs.entries()) {
    const engine = new Engine(program, {
      onRecord({ type, args, start, time }: any) {
        if (type === 'probe' || type === 'wider')
          seen[type as 'probe'].add(stringifyJson([run, args, start ?? null, time]));
      },
    });
    for (const input of stream) engine.push(input);
    engine.finish();
  }
  return seen;
}

/** Runs the inputs against each verdict on a program, and counts the verdicts that were put to the test. */
function challenge(rules: string, inputs: readonly (readonly object[])[], counts: Record<string, number>): void {
  const { program, diagnostics } = check(rules);
  if (!program) return;
  const ruleAt = ({ from }: Place) => rulesOf(program).find(({ place }) => place.from <= from && from < place.to);
  for (const { code, message, place, related } of diagnostics) {
    const rule = ruleAt(place);
    const isDead = code === 'contradictory' || code === 'unreachable' || code === 'circular';
    if (!rule || rule.kind === 'action' || (!isDead && code !== 'redundant')) {
      if (code === 'unbounded' || code === 'order-dependent' || code === 'type') counts[code] = (counts[code] ?? 0) + 1;
      continue;
    }
    let probes = probe(rule, 'probe');
    if (!isDead && rule.pattern) probes += `\n${probe(ruleAt(related![0]!.place)!, 'wider')}`;
    else if (!isDead) {
      const args = rule.args.length > 0 ? `(${rule.args.map((_, at) => `A${at}`).join()})` : '';
      probes = `${probe(rule, 'own')}\n${probe(ruleAt(related![0]!.place)!, 'other')}\nsituation probe${args} :- own${args}, \\+ other${args}.`;
    }
    // A clause that asks for its own head does apply, but gives nothing new.
    if (code === 'circular' && !related && rule.kind !== 'event') continue;
    const seen = reports(`${rules}\n${probes}`, inputs);
    if (!seen) continue;
    counts[code] = (counts[code] ?? 0) + 1;
    expect(
      [...seen.probe].filter((report) => !seen.wider.has(report)),
      `${message}\n${rules}\n${probes}`,
    ).toEqual([]);
  }
}

const CIRCLE = (kind: string) =>
  kind === 'event'
    ? 'event c1(K) :- c2(K) seq a(K, _) within 5.\nevent c2(K) :- c1(K) seq a(K, _) within 5.'
    : 'situation c1(K) :- c2(K), limit(K, _).\nsituation c2(K) :- c1(K).';

test('no stream contradicts a verdict on a generated program, and each warning occurs', { timeout: 0 }, () => {
  const counts: Record<string, number> = {};
  const rolls = fc.noShrink(fc.array(fc.noBias(fc.nat(9999)), { minLength: 60, maxLength: 60 }));
  const property = fc.property(
    programs({ size: 4 }),
    rolls,
    fc.array(streams, { minLength: 3, maxLength: 3 }),
    (rules, dice, inputs) => {
      // A cascade that runs into the limits takes long, and no verdict is about it.
      fc.pre(!rules.includes('ping('));
      const circle = dice[59]! % 4 === 0 ? CIRCLE(dice[58]! % 2 === 0 ? 'event' : 'situation') : '';
      challenge(spoilt(`${rules}\n${circle}`, dice), inputs, counts);
    },
  );
  fc.assert(property, { numRuns, seed, includeErrorInReport: true, endOnFailure: true });
  if (CHECK_PROGRAMS) console.table(counts);
  for (const code of ['contradictory', 'unreachable', 'redundant', 'circular', 'unbounded', 'order-dependent']) {
    expect(counts[code], code).toBeGreaterThan(5);
  }
});

const AWKWARD = [
  null,
  0,
  1,
  -1,
  2,
  3,
  0.5,
  1.5,
  0.1,
  0.30000000000000004,
  2 ** 53,
  2n ** 53n + 1n,
  2 ** 60,
  2n ** 60n + 1n,
  -1e300,
];

function guarded(dice: Dice): string {
  const constant = () => dice.pick(['1', '0', '2', '3', '0.5', '-1', '0.3', '9007199254740993']);
  const plain = () => dice.pick(['X', 'Y', 'X']);
  const expressions = Array.from({ length: 2 }, () =>
    dice.oneOf(
      [2, plain],
      [3, () => `${plain()} ${dice.pick(['+', '-', '*', 'mod'])} ${constant()}`],
      [2, () => `${plain()} ${dice.pick(['-', '+', '*'])} ${plain()}`],
      [1, () => `${dice.pick(['abs', '-', 'floor'])}(${plain()})`],
    ),
  );
  const side = () => dice.pick([...expressions, plain()]);
  const guard = () =>
    dice.oneOf(
      [8, () => `${side()} ${dice.pick(OPERATORS)} ${dice.chance(40) ? side() : constant()}`],
      [2, () => `\\+ ${side()} ${dice.pick(OPERATORS)} ${constant()}`],
      [1, () => `${plain()} ${dice.pick(['==', '\\=='])} ${dice.pick([constant(), 'null', 'Y'])}`],
    );
  const clause = (guards: number) => `event e(X, Y) :- t(X, Y), ${Array.from({ length: guards }, guard).join(', ')}.`;
  const type = () => dice.pick(['', ': number', ': integer']);
  return [`:- input t(x${type()}, y${type()}).`, clause(1), clause(2), clause(3)].join('\n');
}

test('verdicts on guards hold for null, fractions, large doubles and long integers', { timeout: 0 }, () => {
  const counts: Record<string, number> = {};
  const rows = AWKWARD.flatMap((x) => AWKWARD.map((y) => ({ type: 't', time: 0, x, y })));
  const fits = (rules: string, field: 'x' | 'y', value: unknown) =>
    !rules.includes(`${field}: integer`) || typeof value !== 'number' || Number.isInteger(value);
  const property = fc.property(new Rolled(guarded), (rules) =>
    challenge(rules, [rows.filter(({ x, y }) => fits(rules, 'x', x) && fits(rules, 'y', y))], counts),
  );
  fc.assert(property, { numRuns: numRuns * 3, seed, includeErrorInReport: true });
  if (CHECK_PROGRAMS) console.table(counts);
  expect(Math.min(counts.contradictory!, counts.redundant!)).toBeGreaterThan(20);
});
