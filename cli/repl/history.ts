// The lines typed in earlier runs. A session goes on without them if their file cannot be used.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const LINES_KEPT = 1000;

const historyFile = (): string => process.env['SITULOG_HISTORY'] ?? join(homedir(), '.situlog_history');

/** Newest first. */
export function readHistory(): string[] {
  try {
    const lines = readFileSync(historyFile(), 'utf8').split('\n').filter(Boolean);
    const kept = lines.slice(-LINES_KEPT);
    if (lines.length > 2 * LINES_KEPT) writeFileSync(historyFile(), `${kept.join('\n')}\n`);
    return kept.filter((line, index) => line !== kept[index + 1]).reverse();
  } catch {
    return [];
  }
}

export function remember(line: string): void {
  try {
    if (line.trim() !== '') appendFileSync(historyFile(), `${line}\n`, { mode: 0o600 });
  } catch {}
}
