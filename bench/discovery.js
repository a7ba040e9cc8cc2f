// Discovery on seeded logs: how much of what was planted it finds, and how long a million events take.
// Usage: npm run build && node bench/discovery.js [quality | speed]
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { discover } from '../dist/index.js';
import { plantedLog, PLANTS, score, shuffled } from '../test/discovery/planted.js';

const SEEDS = [101, 102, 103];
const COMMAND = fileURLToPath(new URL('../dist/situlog.js', import.meta.url));

function quality() {
  const rows = [];
  for (const keys of [0, 20, 500, Infinity]) {
    for (const mixed of [false, true]) {
      const row = { keys, mixed, planted: 0, found: 0, reported: 0, wrong: 0, 'when shuffled': 0 };
      for (const seed of SEEDS) {
        const events = plantedLog({ seed, size: 20_000, keys, mixed });
        const { rules } = discover(events);
        const { missed, wrong } = score(rules, PLANTS, mixed);
        row.planted += PLANTS.length;
        row.found += PLANTS.length - missed.length;
        row.reported += rules.length;
        row.wrong += wrong.length;
        for (const field of ['type', 'time'])
          row['when shuffled'] += discover(shuffled(events, field, seed)).rules.length;
      }
      rows.push(row);
    }
  }
  console.table(rows);
}

function speed() {
  const folder = mkdtempSync(join(tmpdir(), 'situlog-bench-'));
  try {
    const file = join(folder, 'events.jsonl');
    const events = plantedLog({ seed: 1, size: 1_000_000, keys: 1000 });
    writeFileSync(file, events.map((event) => `${JSON.stringify(event)}\n`).join(''));
    for (const flags of [[], ['--target', 'breach']]) {
      const start = performance.now();
      const { stdout } = spawnSync(process.execPath, [COMMAND, 'discover', file, '--json', ...flags], {
        stdio: ['ignore', 'pipe', 'inherit'],
      });
      const seconds = ((performance.now() - start) / 1000).toFixed(1);
      const call = ['discover', ...flags].join(' ');
      console.log(`${call}: 1,000,000 events in ${seconds} s, ${JSON.parse(stdout).rules.length} rules`);
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}

if (process.argv[2] !== 'speed') quality();
if (process.argv[2] !== 'quality') speed();
