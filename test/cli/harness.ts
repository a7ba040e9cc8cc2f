import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, sep } from 'node:path';
import { PassThrough, Readable, Writable } from 'node:stream';
import { onTestFinished } from 'vitest';
import { main } from '../../cli/main.ts';

/** A stream whose `text` is all that was written to it. */
export function recorder(more = {}) {
  const stream = new Writable({
    write(chunk, _, done) {
      stream.text += chunk;
      stream.emit('text');
      done();
    },
  });
  return Object.assign(stream, { text: '' }, more);
}

/** Calls the command in a folder that holds `files`. An argument that is one of their names becomes its path. */
export async function situlog(args, files = {}, { stdin = '', stdout = recorder(), stderr = recorder() } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'situlog-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const words = typeof args === 'string' ? args.split(' ') : args;
  const status = await main(
    words.map((word) => (Object.hasOwn(files, word) ? join(folder, word) : word)),
    { stdin: stdin instanceof PassThrough ? stdin : Readable.from([Buffer.from(stdin)]), stdout, stderr },
  );
  const [out, err] = [stdout, stderr].map(({ text }) => text.replaceAll(folder + sep, ''));
  return {
    status,
    out,
    err,
    get records() {
      return out
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line));
    },
  };
}
