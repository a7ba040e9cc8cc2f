// The built command, in a real terminal.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';

const COMMAND = fileURLToPath(new URL('../../dist/situlog.js', import.meta.url));
const RULES = `:- input order(id), ship(id).
event late(I) :- order(I) seq no ship(I) for 2h.
situation open(I) :- from order(I) until ship(I).
event beat :- every(1ms), fail.
`;

const lacksTmux = spawnSync('tmux', ['-V']).error !== undefined && process.env['CI'] === undefined;

function terminal() {
  const folder = mkdtempSync(join(tmpdir(), 'situlog-tmux-'));
  writeFileSync(join(folder, 'r.situ'), RULES);
  const env = { PATH: process.env['PATH'], HOME: folder, LANG: 'C.UTF-8', SHELL: '/bin/sh' };
  const tmux = (...args: string[]) =>
    execFileSync('tmux', ['-S', join(folder, 'socket'), '-f', '/dev/null', ...args], { encoding: 'utf8', env });
  const repl = `'${process.execPath}' '${COMMAND}' repl r.situ`;
  // The shell must outlive the Ctrl-C that stops a query.
  tmux(
    'new-session',
    '-d',
    '-x',
    '100',
    '-y',
    '20',
    '-c',
    folder,
    `trap : INT; ${repl}; echo "status $?"; ${repl}; cat`,
  );
  onTestFinished(() => {
    tmux('kill-server');
    rmSync(folder, { recursive: true });
  });
  const screen = (...flags: string[]) => tmux('capture-pane', '-p', ...flags).trimEnd();
  const until = (check: () => void) => vi.waitFor(check, { timeout: 50_000 });
  const sees = (pattern: RegExp) => until(() => expect(screen()).toMatch(pattern));
  const press = (...keys: string[]) => tmux('send-keys', ...keys);
  const type = (text: string) => tmux('send-keys', '-l', text);
  /** While the REPL works, the terminal is out of raw mode. */
  const isWorking = () => {
    const tty = tmux('display-message', '-p', '#{pane_tty}').trim();
    return / isig/.test(execFileSync('sh', ['-c', 'stty -a < "$0"', tty], { encoding: 'utf8' }).replaceAll('\n', ' '));
  };
  const enter = (text: string, answer: RegExp) => (type(text), press('Enter'), sees(answer));
  return { screen, until, sees, press, type, enter, isWorking };
}

test(
  'a terminal has prompts, completion, colour, paging, Ctrl-C and history',
  { timeout: 180_000 },
  async ({ skip }) => {
    skip(lacksTmux, 'tmux is not installed');
    const { screen, until, sees, press, type, enter, isWorking } = terminal();
    await sees(/:help lists the commands.\n\?-$/);

    type(':pu');
    await sees(/:pu$/);
    press('Tab');
    await sees(/:push$/);
    type('or');
    await sees(/:push or$/);
    press('Tab');
    await sees(/:push order\($/);
    await enter('o1)', /began +open\(o1\)\n\?-$/);

    await enter('open(I),', /\n\|$/);
    await enter('now(T).', /I = o1, T = 0\. +% T is 1970-01-01 00:00:00\n\?-$/);
    await enter('open(o2).', /false\.\n\?-$/);
    expect(screen('-e')).toContain('\u001b[31mfalse.');

    await enter('between(1, 100, N).', /N = 18 ;\n-- 82 more lines.*$/);
    press('Space');
    await sees(/N = 36 ;\n-- 64 more lines.*$/);
    press('q');
    await sees(/N = 36 ;\n\?-$/);

    type('half typed');
    await sees(/half typed$/);
    press('C-c');
    await sees(/\n\?-$/);

    // A tick each millisecond for a century does not end by itself.
    await enter(':advance 36500d', /36500d$/);
    await until(() => expect(isWorking()).toBe(true));
    press('C-c');
    await sees(/interrupted.*\n\?-$/);
    await enter('open(Kept), now(Then).', /Kept = o1, Then = 0\..*\n\?-$/);

    press('C-d');
    await sees(/status 0\n[^]*:help lists the commands.\n\?-$/);
    press('Up');
    await sees(/\?- open\(Kept\), now\(Then\)\.$/);
  },
);
