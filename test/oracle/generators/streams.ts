// Inputs for generated programs, in order of time, and thick with ties and with gaps that equal the programs' durations.
import fc from 'fast-check';
import type { Input } from '../clock.ts';

/** Just before the minute at which the programs' `cron` ticks and `weekly` edges fall. */
const BEFORE_A_MINUTE = 59_990;

/** Shrinks to the first. */
const among = <T>(...items: T[]) => fc.noBias(fc.constantFrom(...items));

const row = fc.record({
  gap: among(0, 1, 0, 1, 0, 1, 2, 2, 3, 5),
  type: among('a', 'b', 'c', 'a', 'b', 'c', 'a', 'b', 'c', 'r', 'r', undefined),
  k: among('x', 'y', 'x', 'y', 'x', 'y', 'x', 'x', 'x', 'x', 'z', null),
  v: among(1, 0, 2, 3, 1, 0, 2, 3, 1, 2, 1, null),
  length: among(0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 5),
  /** How many rows back its cause is. */
  cause: among(0, 0, 0, 1, 1, 2, 3),
});

const timed = fc.record({
  rows: fc.array(row, { minLength: 1, maxLength: 30, size: 'max' }),
  origin: among(0, 7, BEFORE_A_MINUTE, BEFORE_A_MINUTE),
  rest: among(0, 3, 10, 25),
});

export const streams: fc.Arbitrary<Input[]> = fc.noBias(timed).map(({ rows, origin, rest }) => {
  let time = origin;
  const causes = rows.map(({ cause }, i) => (cause > 0 && rows[i - cause]?.type ? i - cause : undefined));
  const inputs = rows.map(({ gap, type, k, v, length }, i): Input => {
    time += gap;
    if (type === undefined) return { time };
    return {
      time,
      type,
      k,
      v,
      ...(length > 0 && time >= length && { $start: time - length }),
      ...(causes.includes(i) && { $id: `i${i}` }),
      ...(causes[i] !== undefined && { $caused_by: [`i${causes[i]}`] }),
    };
  });
  return rest > 0 ? [...inputs, { time: time + rest }] : inputs;
});
