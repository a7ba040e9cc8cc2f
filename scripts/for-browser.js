// What a bundle for a browser needs.

/** tau-prolog expects `window`, and assigns these without declaring them. */
export const TAU_GLOBALS = `'use strict'; globalThis.window ??= globalThis; var tau_file_system, tau_user_input, tau_user_output, tau_user_error,
  nodejs_file_system, nodejs_user_input, nodejs_user_output, nodejs_user_error;`;

/** tau-prolog and io/sources.ts name these in functions that are never called there. */
export const withoutNode = {
  name: 'without-node',
  setup(bundler) {
    const filter = /^(node:)?(fs|path|os|child_process|crypto|stream|readline-sync)$/;
    bundler.onResolve({ filter }, ({ path }) => ({ path, namespace: 'absent' }));
    bundler.onLoad({ filter: /./, namespace: 'absent' }, () => ({ contents: 'module.exports = {};' }));
  },
};
