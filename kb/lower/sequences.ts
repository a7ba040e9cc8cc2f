// `seq`, with the absences and deadlines that can stand in it.
import type { Syntax } from '../../logic/source.ts';
import type { Pattern } from '../program.ts';
import { misuse, type Refusal } from '../report.ts';
import { has, quoted, through } from '../syntax.ts';
import { isEvent, lowerPattern, qualify } from './patterns.ts';
import { deeper, type Site } from './site.ts';
import { lowerDuration } from './values.ts';

const isOperator = (site: Site, syntax: Syntax, name: string, arity: number): boolean =>
  has(syntax, name, arity) && !isEvent(site.program, syntax);

const isQualified = (site: Site, syntax: Syntax): boolean =>
  isOperator(site, syntax, 'where', 2) || isOperator(site, syntax, 'at', 2);

/** `no N`, or `no N for D`. */
function absenceOf(site: Site, syntax: Syntax): { absent: Syntax; duration?: Syntax } | undefined {
  if (!isOperator(site, syntax, 'no', 1)) return undefined;
  const operand = syntax.args[0]!;
  if (!isOperator(site, operand, 'for', 2)) return { absent: operand };
  const [absent, duration] = operand.args as [Syntax, Syntax];
  if (!isQualified(site, duration)) return { absent, duration };
  const rest = quoted({ ...duration, from: duration.args[0]!.to }).trim();
  throw misuse(
    duration,
    'for takes only a duration',
    `write (Pattern seq no ${quoted(absent)} for ${quoted(duration.args[0]!)}) ${rest}`,
  );
}

export function openAbsence(syntax: Syntax): Refusal {
  const text = quoted(syntax);
  return has(syntax.args[0]!, 'for', 2)
    ? misuse(syntax, 'an absence needs an event to count from', `write Pattern seq ${text}, or ${text} seq Pattern`)
    : misuse(
        syntax,
        'an absence needs a start and an end',
        `write P seq ${text} for 1h, P seq ${text} seq Q, or ${text} inside Context`,
      );
}

/** `after(D)`, and the `where`s and `at`s around it, innermost first. */
function delayOf(site: Site, syntax: Syntax): { delay: Syntax; qualifiers: Syntax[] } | undefined {
  const qualifiers: Syntax[] = [];
  for (; isQualified(site, syntax); syntax = syntax.args[0]!) qualifiers.unshift(syntax);
  if (!isOperator(site, syntax, 'after', 1)) return undefined;
  const interval = qualifiers.find((qualifier) => has(qualifier, 'at', 2) && has(qualifier.args[1]!, '..', 2));
  if (interval)
    throw misuse(interval, 'after has no start of its own', `write (Pattern seq ${quoted(syntax)}) at S..E`);
  return { delay: syntax.args[0]!, qualifiers };
}

/** Lowers what a sequence starts with, and takes it from the items: `no N for D` looks back from what follows it. */
function takeOpening(site: Site, items: Syntax[]): Pattern {
  const first = items.shift()!;
  const absence = absenceOf(site, first);
  if (!absence) return lowerPattern(site, first);
  if (!absence.duration || items.length === 0) throw openAbsence(first);
  const absent = lowerPattern(site, absence.absent);
  const right = takeOpening(site, items);
  return {
    kind: 'lookback',
    absent,
    duration: lowerDuration(absence.duration),
    right,
    place: through(first, right.place),
  };
}

export function lowerSequence(outer: Site, syntax: Syntax): Pattern {
  const items: Syntax[] = [];
  let opening = syntax;
  for (; isOperator(outer, opening, 'seq', 2); opening = opening.args[0]!) items.unshift(opening.args[1]!);
  items.unshift(opening);
  const site = deeper(outer, syntax, items.length);

  let left = takeOpening(site, items);
  let without: Pattern[] = [];
  for (const item of items) {
    const place = through(syntax, item);
    const absence = absenceOf(site, item);
    if (absence) without.push(lowerPattern(site, absence.absent));
    if (absence && !absence.duration) continue;
    const { delay, qualifiers } = delayOf(site, item) ?? { delay: absence?.duration, qualifiers: [] };
    left = delay
      ? { kind: 'deadline', left, without, delay: lowerDuration(delay), place }
      : { kind: 'seq', left, without, right: lowerPattern(site, item), policy: site.policy, place };
    for (const qualifier of qualifiers) left = qualify(site, left, qualifier);
    without = [];
  }
  if (without.length === 0) return left;
  const last = items.at(-1)!;
  throw misuse(last, 'this absence never ends', `write ${quoted(last)} for 1h, or ${quoted(last)} seq Pattern`);
}
