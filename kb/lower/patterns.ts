import { Cron } from 'croner';
import type { Syntax } from '../../logic/source.ts';
import type { AllenRelation, FluentTerm, Pattern, Program } from '../program.ts';
import { misuse, Refusal } from '../report.ts';
import { callOf, elementsOf, expectCall, expectText, has, isFunctional, placeOf, quoted } from '../syntax.ts';
import { lowerGoal } from './goals.ts';
import { expectRole, PATTERN_OPERATORS, refuseLooseTests, unknownPattern } from './mistakes.ts';
import { lowerSequence, openAbsence } from './sequences.ts';
import { deeper, plainSite, type Site } from './site.ts';
import { lowerCount, lowerDuration, lowerFixedDuration } from './values.ts';

const MAX_COMBINATIONS = 200;

/** An event hides an operator of its name, unless it is written as the operator. */
export function isEvent(program: Program, syntax: Syntax): boolean {
  const call = callOf(syntax);
  return !!call && program.events.has(call.key) && (!PATTERN_OPERATORS.has(call.key) || isFunctional(syntax));
}

/** Whether the first conjunct of a `never` is a pattern, and not a goal. */
export function isPatternSyntax(program: Program, syntax: Syntax): boolean {
  const key = callOf(syntax)?.key;
  if (key === undefined || !PATTERN_OPERATORS.has(key)) return isEvent(program, syntax);
  return (
    !program.predicates.has(key) || (!isFunctional(syntax) && syntax.args.some((arg) => isPatternSyntax(program, arg)))
  );
}

/** After an error, which it reports, it gives a stand-in, so that the rest of the clause is checked too. */
export function lowerPattern(site: Site, syntax: Syntax): Pattern {
  const standIn: Pattern = { kind: 'every', period: 1, place: syntax };
  return site.report.attempt(() => lower(deeper(site, syntax), syntax)) ?? standIn;
}

function lower(site: Site, syntax: Syntax): Pattern {
  const call = expectCall(syntax, 'a pattern');
  const place = placeOf(syntax);
  if (isEvent(site.program, syntax)) return { kind: 'event', event: call.key, args: call.args, place };
  const [first, second] = syntax.args as [Syntax, Syntax];
  const sides = (): { left: Pattern; right: Pattern } => ({
    left: lowerPattern(site, first),
    right: lowerPattern(site, second),
  });
  switch (call.key) {
    case 'began/1':
    case 'ended/1':
      return { kind: call.key === 'began/1' ? 'began' : 'ended', ...lowerFluent(site, first), place };
    case 'every/1':
      return { kind: 'every', period: lowerFixedDuration(first, 'the period of every', 1), place };
    case 'cron/1':
      return { kind: 'cron', expression: cronOf(first), place };
    case 'where/2':
    case 'at/2':
      return qualify(site, lowerPattern(site, first), syntax);
    case 'within/2':
      refuseOpenAbsence(site, first, second);
      return { kind: 'within', pattern: lowerPattern(site, first), duration: lowerDuration(second), place };
    case 'inside/2':
      return has(first, 'no', 1) && !has(first.args[0]!, 'for', 2) && !isEvent(site.program, first)
        ? { kind: 'throughout', absent: lowerPattern(site, first.args[0]!), context: lowerFluent(site, second), place }
        : { kind: 'inside', pattern: lowerPattern(site, first), context: lowerFluent(site, second), place };
    case 'or/2':
      refuseLooseTests(site, syntax, 'or');
      return { kind: 'or', ...sides(), place };
    case 'and/2':
      refuseLooseTests(site, syntax, 'and');
      return { kind: 'and', ...sides(), policy: site.policy, place };
    case 'any/2':
      return lowerAny(site, syntax);
    case 'times/2':
      return {
        kind: 'times',
        count: lowerCount(first, 'the count of times'),
        pattern: lowerPattern(site, second),
        keys: [],
        place,
      };
    case 'seq/2':
      return lowerSequence(site, syntax);
    case 'no/1':
      throw openAbsence(syntax);
    case 'after/1':
      throw misuse(syntax, 'after counts from the end of a pattern', `write Pattern seq ${quoted(syntax)}`);
    case 'for/2':
      throw misuse(
        syntax,
        'for gives the length of an absence',
        `write no ${quoted(syntax)}, or ${quoted(first)} seq after(${quoted(second)})`,
      );
    default:
      if (!PATTERN_OPERATORS.has(call.key)) throw unknownPattern(site, syntax, call);
      return { kind: 'relation', relation: call.name as AllenRelation | 'causes', ...sides(), place };
  }
}

/** Puts on a pattern the `where` or `at` of some syntax. */
export function qualify(site: Site, pattern: Pattern, syntax: Syntax): Pattern {
  const place = placeOf(syntax);
  const operand = syntax.args[1]!;
  if (has(syntax, 'where', 2)) {
    return {
      kind: 'where',
      pattern,
      goal: lowerGoal({ ...plainSite(site, 'after where'), allowsMatch: true }, operand),
      place,
    };
  }
  const ends = has(operand, '..', 2) ? operand.args : [operand];
  const odd = ends.find((end) => callOf(end) ?? elementsOf(end));
  if (odd)
    throw new Refusal(
      'type',
      odd,
      `at gives a time in milliseconds, which is never ${quoted(odd)}`,
      'write at T, and test T after where',
    );
  return { kind: 'at', pattern, ...(ends.length > 1 && { start: ends[0]!.term }), end: ends.at(-1)!.term, place };
}

function lowerFluent(site: Site, syntax: Syntax): FluentTerm {
  const hint = 'define a context from it, and name that';
  const { key, args } = expectRole(site, syntax, ['context', 'situation'], 'context or situation', hint);
  return { fluent: key, args };
}

/** `P seq no N within D` reads as if it had a deadline, but has none. */
function refuseOpenAbsence(site: Site, pattern: Syntax, duration: Syntax): void {
  const last = has(pattern, 'seq', 2) ? pattern.args[1]! : pattern;
  if (!has(last, 'no', 1) || has(last.args[0]!, 'for', 2) || isEvent(site.program, last)) return;
  const meant = `${last === pattern ? 'Pattern seq ' : ''}${quoted(last)} for ${quoted(duration)}`;
  throw misuse(
    { ...placeOf(last), to: duration.to },
    'within does not say how long to wait for an absence',
    `write ${meant}`,
  );
}

function lowerAny(site: Site, syntax: Syntax): Pattern {
  const [number, list] = syntax.args as [Syntax, Syntax];
  const count = lowerCount(number, 'the count of any');
  const items = elementsOf(list);
  if (!items) throw misuse(list, 'any takes a list of patterns', `write any(${count}, [P, Q, R])`);
  if (count > items.length) throw misuse(number, `any needs ${count} patterns, but its list has ${items.length}`);
  let combinations = 1;
  for (let chosen = 0; chosen < Math.min(count, items.length - count); chosen++) {
    combinations = (combinations * (items.length - chosen)) / (chosen + 1);
  }
  if (combinations > MAX_COMBINATIONS) {
    const message = `any ${count} of ${items.length} has more than ${MAX_COMBINATIONS} combinations`;
    throw new Refusal('limit', syntax, message, 'derive one event from them all, and use count_distinct over a window');
  }
  return { kind: 'any', count, patterns: items.map((item) => lowerPattern(site, item)), place: placeOf(syntax) };
}

function cronOf(syntax: Syntax): string {
  const example = "cron('0 9 * * 1-5')";
  const expression = expectText(syntax, 'a schedule', example);
  let problem: string;
  try {
    // Croner would take a text with a colon for a single date.
    if (expression.includes(':')) problem = 'it has a colon';
    else if (new Cron(expression, { timezone: 'UTC' }).nextRun(new Date(0))) return expression;
    else problem = 'no day fits it';
  } catch (error) {
    problem = (error as Error).message.replace(/^CronPattern: /, '');
  }
  throw misuse(
    syntax,
    `${quoted(syntax)} is not a schedule: ${problem}`,
    `give minute, hour, day, month and weekday, as in ${example}`,
  );
}
