// Times whole processes, from their start to their last record.
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execute, pathOf } from './isolate.js';

const LINES_A_WRITE = 10_000;

/** Removed when this process ends. */
export const folder = mkdtempSync(join(tmpdir(), 'situlog-bench-'));
process.on('exit', () => rmSync(folder, { recursive: true }));

export function writeText(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

export function writeLines(name, items, lineOf = JSON.stringify, header = '') {
  const file = openSync(writeText(name, header), 'a');
  for (let from = 0; from < items.length; from += LINES_A_WRITE) {
    const lines = items.slice(from, from + LINES_A_WRITE).map((item) => `${lineOf(item)}\n`);
    writeSync(file, lines.join(''));
  }
  closeSync(file);
  return join(folder, name);
}

export function writeCsv(name, events) {
  const columns = [...new Set(events.slice(0, 1000).flatMap(Object.keys))];
  return writeLines(name, events, (event) => columns.map((column) => event[column]).join(), `${columns.join()}\n`);
}

/** Runs Node, reading the file `input` on standard input, and gives its `seconds`, `peak` memory and `output`. */
export function timeNode(args, { timeout, input }) {
  const outputFile = join(folder, 'output');
  const files = [openSync(input ?? writeText('empty', ''), 'r'), openSync(outputFile, 'w')];
  try {
    const start = performance.now();
    const options = { timeout, stdio: [...files, 'pipe', 'pipe'] };
    const { output } = execute(
      process.execPath,
      ['--import', new URL('peak.js', import.meta.url).href, ...args],
      options,
    );
    return { seconds: (performance.now() - start) / 1000, peak: Number(output[3]), output: readFileSync(outputFile) };
  } finally {
    files.forEach((file) => closeSync(file));
  }
}

function occurrences(bytes, text) {
  let count = 0;
  for (let at = bytes.indexOf(text); at !== -1; at = bytes.indexOf(text, at + 1)) count++;
  return count;
}

/** `records` is the net count: a retraction takes one away. */
export function timeRun(args, options) {
  const { output, ...figures } = timeNode([pathOf('../../dist/situlog.js'), 'run', ...args], options);
  return { ...figures, records: occurrences(output, '\n') - 2 * occurrences(output, '"kind":"retracted"') };
}
