import { stripVTControlCharacters } from 'node:util';
import { runInNewContext } from 'node:vm';
import { describe, expect, test } from 'vitest';
import * as library from '../../index.ts';
import { recorder, situlog } from '../cli/harness.ts';
import { readPage, wordsOf } from './page.ts';

/** Runs a script with its one import answered from the source. */
function printedByScript(script) {
  const lines = [];
  const log = (...values) => lines.push(`${values.join(' ')}\n`);
  runInNewContext(script.replace(/^import (.*) from 'situlog'/, 'const $1 = library'), { library, console: { log } });
  return lines.join('');
}

describe.each(['tutorial.md', 'language.md', 'cookbook.md'])('%s', (page) => {
  const { programs, commands } = readPage(page);
  const shownChecks = commands.map(({ command }) => command);

  test.each(commands.map((each) => [each.command, each]))('%s prints what is shown', async (command, each) => {
    const [program, ...words] = wordsOf(command);
    if (program === 'node') return expect(printedByScript(each.files[words[0]])).toBe(each.shown);
    const { status, out } = await situlog(words, each.files, { stdout: recorder({ isTTY: true }) });
    expect(stripVTControlCharacters(out)).toBe(each.shown);
    expect(status === 0).toBe(!/\berror\b/.test(each.shown));
  });

  test.each(programs.filter(({ file }) => !shownChecks.includes(`situlog check ${file}`)))(
    '$file compiles with no warning',
    async ({ file, files }) => {
      const { records } = await situlog(['check', file, '--json'], files);
      expect(records).toEqual([{ diagnostics: [] }]);
    },
  );
});
