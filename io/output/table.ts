import Papa from 'papaparse';
import type { OutputRecord } from '../../engine/records.ts';
import type { Value } from '../../logic/json.ts';
import { DateWriter } from './dates.ts';
import { valueText } from './text.ts';

/** The records do not fit one table. */
export class MixedTableError extends Error {}

/** Text that a spreadsheet would run as a formula gets an apostrophe in front. */
const FORMULA = /^(?:[\t\r]|\s*[=+\-@])/;

const cellOf = (value: Value): unknown => (typeof value === 'object' && value !== null ? valueText(value) : value);

/** Papaparse puts the apostrophe only before text, so a negative number stays a number. */
export const csvRow = (values: readonly Value[]): string =>
  `${Papa.unparse([values.map(cellOf)], { escapeFormulae: FORMULA })}\r\n`;

/** Gives the records of one type as rows, the first with the header above it. Those with no arguments of their own, such as errors, give nothing. */
export function tableFormat(zone: string): (record: OutputRecord) => string {
  const dates = new DateWriter(zone);
  let tabled: string | undefined;
  return (given) => {
    const record = given.kind === 'retracted' ? given.record : given;
    if (!('args' in record)) return '';
    const isSend = record.kind === 'send';
    const type = `${isSend ? 'the send ' : ''}${record.type}/${record.args.length}`;
    let header = '';
    if (tabled === undefined) {
      tabled = type;
      const names = record.data ? Object.keys(record.data) : record.args.map((_, index) => `arg${index + 1}`);
      header = csvRow(['kind', 'type', 'start', 'time', ...(isSend ? ['channel'] : []), ...names]);
    } else if (type !== tabled) {
      throw new MixedTableError(
        `a table holds one type, but there are ${tabled} and ${type}; choose one with --select`,
      );
    }
    const kind = given === record ? record.kind : `retracted ${record.kind}`;
    const times = ['start' in record ? dates.iso(record.start) : null, dates.iso(record.time)];
    const values = record.data ? Object.values(record.data) : record.args;
    return header + csvRow([kind, record.type, ...times, ...(isSend ? [record.channel] : []), ...values]);
  };
}
