// `#lazy` where nothing can be loaded synchronously, as in a browser's bundle.
import * as re2 from 're2js';
// @ts-expect-error The package has no types.
import tau from 'tau-prolog';
import type { Tau } from './tau-types.ts';

export const loadRe2 = (): typeof re2 => re2;
export const loadTau = (): Tau => tau as Tau;
