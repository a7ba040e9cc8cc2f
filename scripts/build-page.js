// Bundles the workbench into one page, which holds its script, its worker and its styles.
import { hash } from 'node:crypto';
import { build } from 'esbuild';

/** tau-prolog expects `window`, and assigns these without declaring them. */
const TAU_GLOBALS = `'use strict'; self.window ??= self; var tau_file_system, tau_user_input, tau_user_output, tau_user_error,
  nodejs_file_system, nodejs_user_input, nodejs_user_output, nodejs_user_error;`;

/** tau-prolog and io/sources.ts name these in functions that the page never calls. */
const withoutNode = {
  name: 'without-node',
  setup(bundler) {
    const filter = /^(node:)?(fs|path|os|child_process|crypto|stream|readline-sync)$/;
    bundler.onResolve({ filter }, ({ path }) => ({ path, namespace: 'absent' }));
    bundler.onLoad({ filter: /./, namespace: 'absent' }, () => ({ contents: 'module.exports = {};' }));
  },
};

/** Gives the page, and the paths of all that went into it. */
export async function buildPage(root) {
  const inputs = [];
  const bundle = async (entry, options) => {
    const { outputFiles, metafile } = await build({
      absWorkingDir: root,
      entryPoints: [`editor/workbench/page/${entry}`],
      bundle: true,
      minify: true,
      metafile: true,
      write: false,
      target: 'es2023',
      plugins: [withoutNode],
      ...options,
    });
    inputs.push(...Object.keys(metafile.inputs));
    return outputFiles[0].text;
  };
  const banner = { js: TAU_GLOBALS };
  const worker = await bundle('worker.ts', { banner });
  const styles = await bundle('style.css');
  // In a script element, `<!--` changes where the script ends.
  const script = (await bundle('main.tsx', { banner, define: { WORKER_SOURCE: JSON.stringify(worker) } })).replaceAll(
    '<!--',
    '\\x3C!--',
  );
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${hash('sha256', script, 'base64')}' 'unsafe-eval'`,
    'worker-src blob:',
    "style-src 'unsafe-inline'",
    'img-src data:',
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
  ];
  const page = `<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<title>Situlog</title><link rel="icon" href="data:,"><style>${styles}</style></head>
<body><script>${script}</script></body></html>
`;
  return { page, inputs };
}
