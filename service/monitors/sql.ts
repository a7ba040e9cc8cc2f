// Polls a query on a SQLite database, from the last value of a column that only grows.
import { accessSync } from 'node:fs';
import Database from 'libsql';
import { parseJson, stringifyJson } from '../../logic/json.ts';
import type { SourceConfig } from '../config.ts';
import type { Inlet } from '../inlet.ts';

const ROWS_AT_ONCE = 1000;

type Row = Record<string, unknown>;

interface Statements {
  readonly page: Database.Statement;
  readonly ties: Database.Statement;
}

/** The driver closes a file only when its statements are collected, so each source opens its own once. */
const prepared = new WeakMap<object, Statements>();

function prepare(source: SourceConfig<'sql'>): Statements {
  // Opening would create it.
  accessSync(source.database);
  const database = new Database(source.database);
  database.exec('PRAGMA query_only = ON; PRAGMA busy_timeout = 50');
  const query = `SELECT * FROM (${source.query.replace(/;\s*$/, '')}\n)`;
  const column = `"${source.cursor.replaceAll('"', '""')}"`;
  return {
    page: database.prepare(`${query} ORDER BY ${column} LIMIT ${ROWS_AT_ONCE}`).safeIntegers(),
    ties: database.prepare(`${query} WHERE ${column} = :last`).safeIntegers(),
  };
}

/** The cursor is JSON, which keeps a long integer exact. */
export async function poll(source: SourceConfig<'sql'>, inlet: Inlet<string>): Promise<void> {
  if (!prepared.has(source)) prepared.set(source, prepare(source));
  const { page, ties } = prepared.get(source)!;
  const cursorOf = (row?: Row): string | undefined => row && stringifyJson(row[source.cursor]);
  for (let isFull = true; isFull;) {
    const cursor = inlet.cursor === undefined ? source.start : parseJson(inlet.cursor);
    let rows = page.all({ cursor }) as Row[];
    if (rows.length === 0) return;
    const last = rows.at(-1)![source.cursor];
    if (last == null) throw new Error(`the query gives no value in the column ${source.cursor}`);
    if (cursorOf(rows.at(-1)) === inlet.cursor)
      throw new Error('the query gives old rows again; compare with > :cursor');
    isFull = rows.length === ROWS_AT_ONCE;
    // A page must not end among rows that share a value.
    if (isFull) rows = [...rows.filter((row) => row[source.cursor] !== last), ...(ties.all({ cursor, last }) as Row[])];
    await inlet.take(
      rows.map((row, index) => ({
        text: stringifyJson(row),
        cursor: cursorOf(row) === cursorOf(rows[index + 1]) ? undefined : cursorOf(row),
      })),
    );
  }
}
