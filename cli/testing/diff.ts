import { DateWriter } from '../../io/output/dates.ts';
import { isTime } from '../../io/time/time-reader.ts';
import { stringifyJson } from '../../logic/json.ts';
import { counted } from '../messages.ts';
import { cellsOf, type Differences } from './compare.ts';
import { type Fields, withTimes } from './expected.ts';

const MOST_SHOWN = 20;

function namesThatDiffer(wanted: Fields, record: Fields): string[] {
  const cells = cellsOf(record);
  return [...cellsOf(wanted)].filter(([name, text]) => cells.get(name) !== text).map(([name]) => name);
}

/** Each expectation that was not met, with the nearest record of its kind and type; then the other records. */
export function diffLines({ missing, unexpected }: Differences, file: string, zone: string): string[] {
  const dates = new DateWriter(zone);
  const show = (fields: Fields): string =>
    stringifyJson(withTimes(fields, (time) => (isTime(time) ? dates.iso(time) : time)));
  const left = new Set(unexpected);
  const lines = missing.slice(0, MOST_SHOWN).flatMap(({ line, fields }) => {
    const [nearest] = [...left]
      .map((record) => ({ record, names: namesThatDiffer(fields, record) }))
      .filter(({ names }) => !names.includes('kind') && !names.includes('type'))
      .sort((a, b) => a.names.length - b.names.length);
    if (nearest === undefined) return [`${file}:${line}: expected, but not given`, `- ${show(fields)}`];
    left.delete(nearest.record);
    return [
      `${file}:${line}: differs in ${nearest.names.join(', ')}`,
      `- ${show(fields)}`,
      `+ ${show(nearest.record)}`,
    ];
  });
  if (missing.length > MOST_SHOWN) lines.push(`and ${counted(missing.length - MOST_SHOWN, 'more record')} not given`);
  if (left.size > 0) lines.push('given, but not expected');
  lines.push(...[...left].slice(0, MOST_SHOWN).map((record) => `+ ${show(record)}`));
  if (left.size > MOST_SHOWN) lines.push(`and ${counted(left.size - MOST_SHOWN, 'more record')} not expected`);
  return lines;
}
