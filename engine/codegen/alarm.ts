import type { Alarm } from '../runtime/clock.ts';
import { objectOf } from './code.ts';

/** The text of an Alarm. By default it is always wanted, and is not what users call a deadline. */
export const alarmOf = (phase: number, parts: Partial<Record<keyof Alarm, string>> & { ring: string }): string =>
  objectOf({
    phase: String(phase),
    isDeadline: 'false',
    name: 'undefined',
    isWanted: '() => true',
    discard: '() => {}',
    ...parts,
  });
