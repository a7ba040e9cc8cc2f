// Each command's name, operands and flags. Its code is in the file of its name, which is loaded only when it is called.
import type { Command } from '../command.ts';
import { FEED_FLAGS, FORMAT_FLAG } from '../flags.ts';

export const COMMANDS: readonly Command[] = [
  {
    name: 'run',
    operands: 'RULES EVENTS...',
    summary: 'Run events through the rules and print the records; - is standard input',
    flags: {
      ...FEED_FLAGS,
      ...FORMAT_FLAG,
      select: { type: 'string', requiresArg: true, group: 'Output:', describe: 'Print only the records of this type' },
      explain: { type: 'boolean', group: 'Output:', describe: 'Give each record an id, and the ids that it came from' },
    },
    load: () => import('./run.ts'),
  },
  {
    name: 'query',
    operands: 'RULES GOAL [EVENTS...]',
    summary: 'Run the events, then print each solution of a goal',
    flags: { ...FEED_FLAGS, ...FORMAT_FLAG },
    load: () => import('./query.ts'),
  },
  {
    name: 'check',
    operands: 'RULES',
    summary: 'Report all errors and anomalies in the rules',
    flags: { json: { type: 'boolean', describe: 'Print the diagnostics as JSON' } },
    load: () => import('./check.ts'),
  },
  {
    name: 'test',
    operands: 'PATH...',
    summary: 'Run each X.situ on X.events.jsonl, and compare the records with X.expected.jsonl',
    flags: {
      ...FEED_FLAGS,
      update: { type: 'boolean', describe: 'Write the expected files that are absent or differ' },
    },
    load: () => import('./test.ts'),
  },
];
