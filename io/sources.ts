// What `compile` needs in order to read rule files and tables of facts.
import { readFileSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { InputError } from '../engine/input-error.ts';
import type { Field } from '../kb/program.ts';
import { fromValue } from '../logic/json.ts';
import type { Source } from '../logic/source.ts';
import type { Term } from '../logic/term.ts';
import { causeOf, LayoutError, listNames } from './errors.ts';
import { CellParser } from './formats/cells.ts';
import { placed } from './formats/parser.ts';
import { tableShape } from './formats/table.ts';
import { MAX_SOURCE_BYTES } from './limits.ts';
import { spellingsOf } from './names.ts';
import { decoderFor, unifyLineEnds } from './text.ts';
import { converterOf } from './values.ts';

/** Reads a UTF-8 file, at a path relative to `fromFile` if that is given. Throws InputError. */
export function load(path: string, fromFile?: string): Source {
  const file = fromFile === undefined || isAbsolute(path) ? path : join(dirname(fromFile), path);
  let bytes: Buffer;
  try {
    const stats = statSync(file);
    if (!stats.isFile() && !stats.isFIFO()) throw new Error('this is not a file');
    if (stats.size > MAX_SOURCE_BYTES)
      throw new Error(`the file is larger than the limit of ${MAX_SOURCE_BYTES} bytes`);
    bytes = readFileSync(file);
  } catch (error) {
    throw new LayoutError(`${file}: ${causeOf(error)}`);
  }
  try {
    return { file, text: decoderFor('utf-8').decode(bytes) };
  } catch {
    throw new LayoutError(`${file}: the text is not valid UTF-8; save the file as UTF-8`);
  }
}

/** The named columns of a table, whose header is the first row that names them all. Throws InputError on any bad row. */
export function readTable({ file, text }: Source, fields: readonly Field[], zone: string): Term[][] {
  const rows: Term[][] = [];
  let columns: ((cells: readonly string[]) => Term)[] | undefined;
  const lacking = (names: readonly string[]): string[] =>
    fields.map(({ name }) => name).filter((name) => spellingsOf([name], names).length === 0);
  const parser = new CellParser({
    takesShortRows: true,
    isHeader: (names) => lacking(names).length === 0,
    header(names) {
      const shape = tableShape(names);
      columns = fields.map((field) => {
        const [get, convert] = [shape.getter([field.name])!, converterOf(field, { zone, cells: true })];
        return (cells) => fromValue(convert(get(cells)));
      });
    },
    noHeader(names) {
      throw new InputError(`no column ${listNames(lacking(names))}; the header has ${listNames(names)}`);
    },
    row: (cells) => void rows.push(columns!.map((read) => read(cells))),
    unusable(error) {
      throw error;
    },
  });
  try {
    parser.write(unifyLineEnds(text));
    parser.end();
  } catch (error) {
    throw placed(error, columns === undefined ? file : `${file}:${parser.line}`);
  }
  return rows;
}
