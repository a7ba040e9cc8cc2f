import type { Program } from '../kb/program.ts';
import { nodesIn, partsOf } from '../kb/walk.ts';

const [SECOND, MINUTE] = [1000, 60_000];

/** At most how many ticks of `every` and `cron` the program has in a millisecond. */
export function tickRateOf(program: Program): number {
  const periods = partsOf(program)
    .flatMap(nodesIn)
    .flatMap((node) => {
      if (node.kind === 'every') return [node.period];
      if (node.kind !== 'cron') return [];
      const fields = node.expression.trim().split(/\s+/);
      const fixed = fields[0]!.startsWith('@') ? 1 : fields.findIndex((field) => !/^\d+$/.test(field));
      const steps = [...(fields.length > 5 ? [SECOND] : []), MINUTE, 60 * MINUTE];
      return [steps[fixed] ?? 24 * 60 * MINUTE];
    });
  return [...new Set(periods)].reduce((rate, period) => rate + 1 / period, 0);
}
