// `#lazy` under Node: most programs need neither library, so each is loaded when it is first used.
// oxlint-disable-next-line import/no-nodejs-modules -- Only Node resolves `#lazy` to this file.
import { createRequire } from 'node:module';
import type * as Re2 from 're2js';
import type { Tau } from './tau-types.ts';

const load = createRequire(import.meta.url);

export const loadRe2 = (): typeof Re2 => load('re2js') as typeof Re2;
export const loadTau = (): Tau => load('tau-prolog') as Tau;
