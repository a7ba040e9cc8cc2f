// Bundles the library and the command into dist/. Each file is renamed into place, chunks before the entries that
// import them, so that dist/ can be run at any moment, even while another build is writing it.
import { mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

/** A running command may still import a chunk of the build that it started from. */
const KEEP_OLD_CHUNKS_MS = 60 * 60 * 1000;

const root = fileURLToPath(new URL('..', import.meta.url));
const chunks = join(root, 'dist', 'chunks');

const { outputFiles } = await build({
  absWorkingDir: root,
  entryPoints: { index: 'index.ts', situlog: 'cli/situlog.ts' },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  write: false,
}).catch(() => process.exit(1)); // esbuild has printed the errors.

const isEntry = ({ path }) => dirname(path) !== chunks;

mkdirSync(chunks, { recursive: true });
for (const file of outputFiles.toSorted((a, b) => isEntry(a) - isEntry(b))) {
  const draft = `${file.path}.${process.pid}`;
  writeFileSync(draft, file.contents, { mode: isEntry(file) ? 0o755 : 0o644 });
  renameSync(draft, file.path);
}
for (const name of readdirSync(chunks)) {
  const written = statSync(join(chunks, name), { throwIfNoEntry: false })?.mtimeMs;
  if (written < Date.now() - KEEP_OLD_CHUNKS_MS) rmSync(join(chunks, name), { force: true });
}
