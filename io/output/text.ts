import type { OutputRecord } from '../../engine/records.ts';
import { fromValue, type Value } from '../../logic/json.ts';
import { termOf } from '../../logic/term.ts';
import { writeAtom, writeTerm } from '../../logic/write.ts';
import { DateWriter } from './dates.ts';
import { escapeControls } from './escape.ts';

const TIME_WIDTH = '2027-01-04 09:00:00.000'.length;
const KIND_WIDTH = 'retracted'.length;

export const valueText = (value: Value): string => writeTerm(fromValue(value));

const termText = ({ type, args }: { type: string; args: Value[] }): string =>
  writeTerm(termOf(type, args.map(fromValue)));

function describe(record: OutputRecord, dates: DateWriter): string {
  switch (record.kind) {
    case 'event':
    case 'ended':
      return termText(record) + (record.start < record.time ? `  since ${dates.readable(record.start)}` : '');
    case 'began':
      return termText(record);
    case 'violation':
      return record.detail;
    case 'send':
      return `${termText(record)}  to ${valueText(record.channel)}`;
    case 'rollback':
      return `${writeAtom(record.type)}  ${record.reason}: ${record.detail}`;
    case 'refused':
      return `${termText(record)}  ${record.detail}`;
    case 'retracted': {
      const { kind, time } = record.record;
      return `${kind} ${describe(record.record, dates)}${time === undefined ? '' : `  at ${dates.readable(time)}`}`;
    }
    case 'late':
      return record.detail;
    case 'error':
      return record.place === undefined ? record.detail : `${record.place}: ${record.detail}`;
  }
}

function trace(record: OutputRecord): string {
  if (!('id' in record) || record.id === undefined) return '';
  return `  [${record.id}${record.members?.length ? ` from ${record.members.join(', ')}` : ''}]`;
}

/** Gives a record as one line, in columns of time, kind and content. */
export function textFormat(zone: string): (record: OutputRecord) => string {
  const dates = new DateWriter(zone);
  return (record) => {
    const time = record.time === undefined ? '' : dates.readable(record.time);
    const content = escapeControls(describe(record, dates) + trace(record));
    return `${time.padEnd(TIME_WIDTH)}  ${record.kind.padEnd(KIND_WIDTH)}  ${content}\n`;
  };
}
