// Bundles the workbench into one page, which holds its script, its worker and its styles.
import { hash } from 'node:crypto';
import { build } from 'esbuild';
import { TAU_GLOBALS, withoutNode } from './for-browser.js';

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
