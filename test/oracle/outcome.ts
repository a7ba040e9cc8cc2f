// The result of a run as lines of text, in a form in which two results can be compared.
import type { OutputRecord } from '../../engine/records.ts';
import type { Predicate, Program } from '../../kb/program.ts';
import { stringifyJson, type Value } from '../../logic/json.ts';
import { isFluent } from './syntax.ts';

/** The predicates whose final tuples are compared. */
export const stateOf = (program: Program): Predicate[] =>
  [...program.predicates.values()].filter((predicate) => predicate.kind === 'dynamic' || isFluent(predicate));

const show = (name: string, args: readonly Value[]) => `${name}(${stringifyJson([...args]).slice(1, -1)})`;

export const stateLine = (name: string, args: readonly Value[]): string => `holds ${show(name, args)}`;

function recordLine(record: OutputRecord): string {
  switch (record.kind) {
    case 'event':
      return `event ${show(record.type, record.args)} ${record.start}..${record.time} detected ${record.detected}`;
    case 'ended':
      return `ended ${show(record.type, record.args)} ${record.start}..${record.time}`;
    case 'send':
      return `send ${stringifyJson(record.channel)} ${show(record.type, record.args)} ${record.time}`;
    case 'rollback':
      return `rollback ${record.type} ${record.reason} ${record.time}`;
    case 'retracted':
      return `retracted ${recordLine(record.record)}`;
    case 'late':
    case 'error':
      return record.kind;
    default:
      return `${record.kind} ${show(record.type, record.args)} ${record.time}`;
  }
}

/** Sorted, without details and places, and with at most one `error`. */
export function linesOf(records: readonly OutputRecord[], state: readonly string[]): string[] {
  const lines = records.map(recordLine);
  return [...lines.filter((line, i) => line !== 'error' || lines.indexOf(line) === i), ...state].toSorted();
}

/** The lines that the first has more often than the second. */
export function surplus(lines: readonly string[], others: readonly string[]): string[] {
  const left = [...others];
  return lines.filter((line) => !left.includes(line) || left.splice(left.indexOf(line), 1).length === 0);
}
