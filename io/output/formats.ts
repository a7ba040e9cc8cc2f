import type { OutputRecord } from '../../engine/records.ts';
import { stringifyJson, type Value } from '../../logic/json.ts';
import type { OutputFormat } from '../options.ts';
import { escapeControls } from './escape.ts';
import { csvRow, tableFormat } from './table.ts';
import { textFormat, valueText } from './text.ts';

const jsonLine = (value: unknown): string => `${stringifyJson(value)}\n`;

/** A function from each record to its lines. It may keep state, so each run takes a new one. */
export function recordFormat(format: OutputFormat, zone: string): (record: OutputRecord) => string {
  return format === 'text' ? textFormat(zone) : format === 'csv' ? tableFormat(zone) : jsonLine;
}

/** As Prolog prints them: `S = s8.`, `true.` or `false.` */
function solutionsText(solutions: readonly Record<string, Value>[]): string[] {
  if (solutions.length === 0) return ['false.\n'];
  return solutions.map((solution) => {
    const bindings = Object.entries(solution).map(([name, value]) => `${name} = ${valueText(value)}`);
    return `${escapeControls(bindings.join(', ')) || 'true'}.\n`;
  });
}

export function solutionLines(format: OutputFormat, solutions: readonly Record<string, Value>[]): string[] {
  if (format === 'text') return solutionsText(solutions);
  if (format !== 'csv') return solutions.map(jsonLine);
  return [...solutions.slice(0, 1).map(Object.keys), ...solutions.map(Object.values)].map(csvRow);
}
