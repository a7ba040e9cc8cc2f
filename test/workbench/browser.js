// Starts the built command and a browser, for the tests and the benchmark.
import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';

const COMMAND = fileURLToPath(new URL('../../dist/situlog.js', import.meta.url));

export const CHROMIUM = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, 'chromium'))
  .find(existsSync);

export const launch = () => chromium.launch({ executablePath: CHROMIUM, args: ['--disable-gpu', '--disable-quic'] });

/** Resolves once the command is listening. */
export function listening(args, options = {}) {
  const child = spawn(process.execPath, [COMMAND, ...args, '--port', '0'], options);
  let said = '';
  return new Promise((resolve, reject) => {
    child.on('exit', () => reject(new Error(said)));
    child.stderr.on('data', (chunk) => {
      const url = /listening on (\S+)\n/.exec((said += chunk))?.[1];
      if (url) resolve({ url, stop: () => void child.kill('SIGKILL') });
    });
  });
}
