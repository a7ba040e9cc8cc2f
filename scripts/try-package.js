// Packs the project, installs it elsewhere, and uses it as a command, from JavaScript, from TypeScript and in a bundle.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runInNewContext } from 'node:vm';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'situlog-package-'));
const run = (command, args, cwd = folder) =>
  execFileSync(command, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });

const USE = `import { compile, Engine } from 'situlog';
const rules = ':- input order(id), shipment(id). event late(Id) :- order(Id) seq no shipment(Id) for 30, matches(Id, "^o"), subsumes_term(_, Id).';
const engine = new Engine(compile(rules), { onRecord: (record) => console.log(record.kind === 'event' ? record.args[0] : record) });
engine.push({ type: 'order', time: 0, id: 'o1' });
engine.advanceTo(31);
`;

try {
  run('npm', ['pack', '--silent', '--pack-destination', folder], root);
  const [tarball] = readdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  run('npm', ['install', '--silent', '--no-audit', '--no-fund', `./${tarball}`]);

  const example = 'node_modules/situlog/examples/rescue';
  assert.match(run('npx', ['situlog', 'run', `${example}.situ`, `${example}.events.jsonl`]), /"kind":"rollback"/);

  for (const file of ['use.js', 'use.ts']) writeFileSync(join(folder, file), USE);
  assert.equal(run('node', ['use.js']), 'o1\n');
  run(join(root, 'node_modules/.bin/tsc'), ['--strict', '--noEmit', '--module', 'nodenext', 'use.ts']);

  const bundle = await build({
    absWorkingDir: folder,
    entryPoints: ['use.js'],
    bundle: true,
    platform: 'browser',
    write: false,
  });
  const printed = [];
  runInNewContext(bundle.outputFiles[0].text, { console: { log: (line) => printed.push(line) } });
  assert.deepEqual(printed, ['o1']);
  console.log('The package works as a command, from JavaScript and TypeScript, and in a bundle.');
} finally {
  rmSync(folder, { recursive: true });
}
