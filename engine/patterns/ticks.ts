// `every(D)` and `cron(...)`. Rules that name the same tick share it.
import type { PatternOf } from '../../kb/program.ts';
import { termOf } from '../../logic/term.ts';
import { objectOf } from '../codegen/code.ts';
import type { Plan } from '../plan.ts';
import { PHASES } from '../runtime/clock.ts';
import { reason } from '../runtime/reason.ts';
import { Topic } from '../stores/topic.ts';

export function tickTopic(plan: Plan, tick: PatternOf<'every' | 'cron'>): Topic {
  const setting = tick.kind === 'every' ? tick.period : tick.expression;
  return plan.thing(`${tick.kind} ${setting}`, () => {
    const topic = new Topic(plan, []);
    const nextAfter = plan.calendar.ticks(tick);
    // Ticks of one millisecond come in the order of their first use, whenever each was set.
    const ticks = plan.thing('ticks', (): Topic[] => []);
    const phase = PHASES.tick + 1 - 1 / ticks.push(topic);
    plan.onStart.push((code) => {
      const set = (after: string, since: string): string =>
        `S.clock.set(${code.call(nextAfter, after)} - S.origin, ${alarm()}, ${since});`;
      const alarm = (): string =>
        code.value(topic, 'tick', () => {
          const ring = code.function('tick', ['S', '{ start, startPosition }'], () => {
            code.line(set('S.time', '{ start: S.now, startPosition: S.position + 0.5 }'));
            const why = code.call(
              reason,
              code.constant('tick'),
              code.constant(termOf(tick.kind, [setting])),
              'S.origin + start',
              'S.time',
              'undefined',
              'undefined',
            );
            code.line(`const why = S.cause = ${plan.features.traced ? why : 'undefined'};`);
            topic.publish(code, []);
          });
          return objectOf({
            phase: String(phase),
            isDeadline: 'false',
            isWanted: '() => true',
            ring,
            discard: '() => {}',
          });
        });
      code.line(set('S.time - 1', '{ start: S.now, startPosition: S.position }'));
    });
    return topic;
  });
}
