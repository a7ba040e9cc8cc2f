// Reaction RuleML's event algebra as patterns.
import { listOf, type Term } from '../../logic/term.ts';
import { conjunction, joined, phrase } from '../phrases.ts';
import type { Node } from './node.ts';
import { readMatched, readOccurrence, readReceived } from './read-events.ts';
import { readGuards } from './read-goals.ts';
import { parameter, qualified, readExpression, readFluent, type Reading, readValue } from './read-terms.ts';
import { keyFor, RELATIONS } from './vocabulary.ts';

const CHAINS: ReadonlyMap<string, string> = new Map([
  ['Sequence', 'seq'],
  ['Conjunction', 'and'],
  ['Disjunction', 'or'],
  ['Concurrent', 'equals'],
]);

const OPERATORS = new Set([
  ...CHAINS.keys(),
  'Event',
  'Receive',
  'Xor',
  'Not',
  'Any',
  'Aperiodic',
  'Periodic',
  'AtLeast',
  'AtMost',
  'Operator',
]);

export function readPattern(reading: Reading, role: Node): Term {
  const node = role.within('on');
  const pattern = readUnguarded(reading, node);
  const guards = readGuards(reading, node);
  return guards.length === 0 ? pattern : phrase('where', pattern, conjunction(guards));
}

function readParts(reading: Reading, node: Node): Term[] {
  if (node.operands.length === 0) throw node.unsupported(`<${node.name}> has no events`);
  return node.operands.map((part) => readPattern(reading, part));
}

function readUnguarded(reading: Reading, node: Node): Term {
  const operator = CHAINS.get(node.name);
  if (operator) return joined(operator, readParts(reading, node));
  switch (node.name) {
    case 'Event':
      return readEvent(reading, node);
    case 'Atom':
      return readMatched(reading, readOccurrence(reading, node));
    case 'Receive':
      return readReceived(reading, node.only);
    case 'Time':
      return readTimer(reading, node.only);
    case 'Interval':
      return readRelation(reading, node.only);
    case 'Any':
    case 'AtLeast':
      return readCounted(reading, node);
    case 'Not':
    case 'Aperiodic':
      return readBetween(reading, node);
    default:
      return readOwnOperator(reading, node);
  }
}

function readEvent(reading: Reading, node: Node): Term {
  const edge = node.is('situlog:Began') ? 'began' : node.is('situlog:Ended') ? 'ended' : undefined;
  if (edge) return phrase(edge, readFluent(reading, node.only));
  const [signature] = node.take('signature');
  if (signature) return readPattern(reading, signature.only);
  const [inner, ...others] = node.operands;
  const isWrapper =
    inner && others.length === 0 && (OPERATORS.has(inner.name) || ['Time', 'Interval', 'on'].includes(inner.name));
  return isWrapper ? readPattern(reading, inner) : readMatched(reading, readOccurrence(reading, node));
}

function readTimer(reading: Reading, node: Node): Term {
  if (node.name === 'Timer' && node.is('situlog:Cron')) return phrase('cron', readValue(reading, node.only));
  if (node.name !== 'Every' && node.name !== 'After') throw node.unexpected('timer');
  return phrase(node.name.toLowerCase(), readExpression(reading, node.only));
}

function readRelation(reading: Reading, node: Node): Term {
  const relation = node.name === 'Precedes' || node.name === 'Succeeds' ? 'seq' : keyFor(RELATIONS, node.name);
  if (!relation) throw node.unexpected('relation between intervals');
  const sides = node
    .exactly(2)
    .map((side) => joined('seq', side.name === 'Interval' ? readParts(reading, side) : [readPattern(reading, side)]));
  return joined(relation, node.name === 'Succeeds' ? sides.reverse() : sides);
}

function readCounted(reading: Reading, node: Node): Term {
  const count = Number(node.attribute('minCard') ?? node.attribute('card') ?? 1);
  if (!Number.isSafeInteger(count)) throw node.unsupported(`the count of <${node.name}> is not a whole number`);
  const parts = readParts(reading, node);
  if (node.name === 'Any' || parts.length > 1) return phrase('any', count, listOf(parts));
  if (!node.is('situlog:Times'))
    reading.file.report(
      'changed',
      node.place,
      `each match uses up its ${count} events, so counting starts again after it`,
    );
  return phrase('times', count, parts[0]!);
}

/** `<Not>` and `<Aperiodic>`: an event that does not occur in an interval, or does. */
function readBetween(reading: Reading, node: Node): Term {
  const [on, at] = node.exactly(2) as [Node, Node];
  const subject = on.within('on');
  const patterns = subject.is('situlog:Each') ? readParts(reading, subject) : [readPattern(reading, subject)];
  const isAbsence = node.name === 'Not';
  const interval = at.within('at');
  if (interval.name !== 'Interval') throw interval.unexpected('interval');
  if (interval.operands.length === 1)
    return phrase('inside', isAbsence ? phrase('no', patterns[0]!) : patterns[0]!, readFluent(reading, interval.only));

  const [start, end] = interval.exactly(2) as [Node, Node];
  const pattern = (part: Node): Term => readPattern(reading, part);
  if (!isAbsence) return joined('seq', [pattern(start), phrase('no', pattern(end)), ...patterns]);
  const offset = (time: Node, name: string): Node | undefined =>
    time.name === 'Time' && time.only.name === name ? time.only.only : undefined;
  const [before, after] = [offset(start, 'Before'), offset(end, 'After')];
  const length = before ?? after;
  if (length) patterns.push(phrase('for', patterns.pop()!, readExpression(reading, length)));
  const absences = patterns.map((absent) => phrase('no', absent));
  return joined('seq', [...(before ? [] : [pattern(start)]), ...absences, ...(after ? [] : [pattern(end)])]);
}

function readOwnOperator(reading: Reading, node: Node): Term {
  if (node.is('situlog:Causes')) return joined('causes', readParts(reading, node));
  if (node.is('situlog:Within'))
    return phrase('within', readPattern(reading, node.only), readExpression(reading, parameter(node, 'duration')));
  const times = node.is('situlog:At') ? qualified(node, 'time') : undefined;
  if (!times?.length) throw node.unexpected('pattern');
  return phrase(
    'at',
    readPattern(reading, node.only),
    joined(
      '..',
      times.map((time) => readValue(reading, time)),
    ),
  );
}
