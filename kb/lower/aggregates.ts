// Aggregates and windows. Their keys are filled in by the scope rule.
import type { Syntax } from '../../logic/source.ts';
import type { AggregateSpec, Goal, Window } from '../program.ts';
import { misuse } from '../report.ts';
import { suggestKey } from '../suggest.ts';
import { callOf, elementsOf, expectCall, has, placeOf, quoted } from '../syntax.ts';
import { lowerTest } from './goals.ts';
import { expectRole, PATTERN_OPERATORS } from './mistakes.ts';
import type { Site } from './site.ts';
import { lowerCount, lowerExpression, lowerFixedDuration, lowerNumber } from './values.ts';

const OVER_EXPRESSIONS = ['sum', 'avg', 'stddev', 'min', 'max'] as const;
const OVER_TERMS = ['count_distinct', 'first', 'last', 'list', 'set'] as const;
const SPECS = [
  'count/0',
  ...[...OVER_EXPRESSIONS, ...OVER_TERMS].map((name) => `${name}/1`),
  'min/2',
  'max/2',
  'percentile/2',
];

const OTHER_SPELLINGS: ReadonlyMap<string, (operand: string) => string> = new Map([
  ['count/1', (operand: string) => `count, or count_distinct(${operand})`],
  ['bag/1', (operand: string) => `list(${operand})`],
  ['mean/1', (operand: string) => `avg(${operand})`],
  ['average/1', (operand: string) => `avg(${operand})`],
  ['median/1', (operand: string) => `percentile(50, ${operand})`],
]);

function lowerSpec(syntax: Syntax): AggregateSpec {
  const { key, name } = expectCall(syntax, 'an aggregate');
  const [first, second] = syntax.args as [Syntax, Syntax];
  if (key === 'count/0') return { kind: 'count' };
  if (key === 'min/2' || key === 'max/2')
    return { kind: name as 'min' | 'max', of: lowerExpression(first), witness: second.term };
  if (key === 'percentile/2') {
    const percent = lowerNumber(first, 'the rank of a percentile');
    if (percent < 0 || percent > 100) throw misuse(first, 'the rank of a percentile is from 0 to 100');
    return { kind: 'percentile', percent, of: lowerExpression(second) };
  }
  const isCalled = (kind: string): boolean => key === `${kind}/1`;
  const numeric = OVER_EXPRESSIONS.find(isCalled);
  if (numeric) return { kind: numeric, of: lowerExpression(first) };
  const general = OVER_TERMS.find(isCalled);
  if (general) return { kind: general, of: first.term };
  const spelling = OTHER_SPELLINGS.get(key)?.(quoted(first));
  const hint =
    spelling === undefined ? (suggestKey(key, SPECS) ?? `use one of ${SPECS.join(', ')}`) : `write ${spelling}`;
  throw misuse(syntax, `no aggregate is called ${key}`, hint);
}

export function lowerAggregate(site: Site, syntax: Syntax): Goal {
  const [spec, inner, result] = syntax.args as [Syntax, Syntax, Syntax];
  const listed = elementsOf(spec);
  const specs = (listed ?? [spec]).map(lowerSpec);
  const results = elementsOf(result);
  if (listed && results && results.length !== listed.length) {
    throw misuse(result, `the list of aggregates has ${listed.length}, but the list of results has ${results.length}`);
  }
  const goal = lowerTest({ ...site, allowsLatest: true, allowsCut: false }, inner, 'inside aggregate');
  return {
    kind: 'aggregate',
    specs,
    listed: listed !== undefined,
    goal,
    result: result.term,
    keys: [],
    place: placeOf(syntax),
  };
}

function windowOf(site: Site, subject: Syntax, syntax: Syntax): Window {
  if (has(syntax, 'last', 1))
    return { kind: 'last', duration: lowerFixedDuration(syntax.args[0]!, 'the size of a window') };
  if (has(syntax, 'latest', 1)) {
    if (site.allowsLatest) return { kind: 'latest', count: lowerCount(syntax.args[0]!, 'the size of a window') };
    throw misuse(
      syntax,
      'latest stands only inside aggregate',
      `write aggregate(last(X), ${quoted(subject)} in ${quoted(syntax)}, Value)`,
    );
  }
  if (syntax.term === 'match') {
    if (site.allowsMatch) return { kind: 'match' };
    throw misuse(syntax, 'there is no match here', 'use match in the clause that has the pattern, or last(1h) here');
  }
  const key = callOf(syntax)?.key;
  let hint = `write last(${quoted(syntax)})`;
  if (elementsOf(syntax)) hint = `write member(${quoted(subject)}, ${quoted(syntax)})`;
  else if (key === '../2') hint = `write between(${syntax.args.map(quoted).join(', ')}, ${quoted(subject)})`;
  else if (key !== undefined)
    hint = suggestKey(key, ['last/1', 'latest/1', 'match/0']) ?? 'use last(D), latest(N) or match';
  else if (!callOf(subject)) hint = `write member(${quoted(subject)}, ${quoted(syntax)})`;
  throw misuse(syntax, `${quoted(syntax)} is not a window`, hint);
}

/** `Event in Window`, or `Event at T in Window`. */
export function lowerWindow(site: Site, syntax: Syntax): Goal {
  const [subject, size] = syntax.args as [Syntax, Syntax];
  const window = windowOf(site, subject, size);
  const isTimed = has(subject, 'at', 2) && (!site.program.events.has('at/2') || subject.args[0]!.from === subject.from);
  const [event, time] = isTimed ? (subject.args as [Syntax, Syntax]) : [subject];
  if (time && has(time, '..', 2))
    throw misuse(time, "a window gives only an event's end", `write at ${quoted(time.args[1]!)}`);
  const named = callOf(event)?.key ?? '';
  if (PATTERN_OPERATORS.has(named) && !site.program.events.has(named)) {
    throw misuse(event, 'a window holds events, not patterns', `name it first: event name :- ${quoted(event)}.`);
  }
  const { key, args } = expectRole(site, event, ['event'], 'event', 'a window holds events; call it with no window');
  return {
    kind: 'window',
    event: key,
    args,
    ...(time && { time: time.term }),
    window,
    keys: [],
    place: placeOf(syntax),
  };
}
