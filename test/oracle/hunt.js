// Looks for disagreements between the engine and the oracle:
//   node test/oracle/hunt.js [--programs 500] [--seed 1] [--shown 5] [--no-transactions]
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';

const { values } = parseArgs({
  options: {
    programs: { type: 'string', default: '500' },
    seed: { type: 'string', default: '1' },
    shown: { type: 'string', default: '5' },
    'no-transactions': { type: 'boolean', default: false },
  },
});

const here = fileURLToPath(new URL('.', import.meta.url));
const outfile = join(here, '../../node_modules/.cache/survey.mjs');
await build({
  entryPoints: [join(here, 'survey.ts')],
  outfile,
  bundle: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  sourcemap: 'inline',
});
process.setSourceMapsEnabled(true);
const { survey } = await import(pathToFileURL(outfile).href);

const [programs, seed, shown] = [values.programs, values.seed, values.shown].map(Number);
process.exitCode = survey({ programs, seed, shown, transactions: !values['no-transactions'] }) ? 0 : 1;
