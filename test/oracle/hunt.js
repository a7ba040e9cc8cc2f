// Looks for disagreements between the engine and the oracle:
//   node test/oracle/hunt.js [--programs 500] [--seed 1] [--shown 5] [--jobs 1] [--constructs] [--no-transactions]
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { build } from 'esbuild';

const bundle = new URL('../../node_modules/.cache/survey.mjs', import.meta.url);

async function hunt() {
  const { values } = parseArgs({
    options: {
      programs: { type: 'string', default: '500' },
      seed: { type: 'string', default: '1' },
      shown: { type: 'string', default: '5' },
      jobs: { type: 'string', default: '1' },
      constructs: { type: 'boolean', default: false },
      'no-transactions': { type: 'boolean', default: false },
    },
  });
  const [programs, seed, shown, jobs] = [values.programs, values.seed, values.shown, values.jobs].map(Number);
  const options = {
    programs,
    seed,
    shown,
    jobs,
    constructs: values.constructs,
    transactions: !values['no-transactions'],
  };
  await build({
    entryPoints: [fileURLToPath(new URL('survey.ts', import.meta.url))],
    outfile: fileURLToPath(bundle),
    bundle: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
    sourcemap: 'inline',
  });
  const { report } = await import(bundle.href);
  const workers = Array.from(
    { length: jobs },
    (_, job) => new Worker(new URL(import.meta.url), { workerData: { options, job } }),
  );
  const messages = await Promise.all(workers.map((worker) => once(worker, 'message')));
  process.exitCode = report(options, messages.flat()) ? 0 : 1;
}

process.setSourceMapsEnabled(true);
if (isMainThread) await hunt();
else parentPort.postMessage((await import(bundle.href)).tally(workerData.options, workerData.job), []);
