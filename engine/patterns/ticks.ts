// `every(D)` and `cron(...)`. Rules that name the same tick share it.
import type { PatternOf } from '../../kb/program.ts';
import { termOf } from '../../logic/term.ts';
import { alarmOf } from '../codegen/alarm.ts';
import type { Code } from '../codegen/code.ts';
import type { Plan } from '../plan.ts';
import { PHASES } from '../runtime/clock.ts';
import { reason } from '../runtime/reason.ts';
import { keptTimer } from '../snapshot/stores.ts';
import { Topic } from '../stores/topic.ts';

export function tickTopic(plan: Plan, tick: PatternOf<'every' | 'cron'>): Topic {
  const setting = tick.kind === 'every' ? tick.period : tick.expression;
  const name = `${tick.kind} ${setting}`;
  return plan.thing(name, () => {
    const topic = new Topic(plan, []);
    const nextAfter = plan.calendar.ticks(tick);
    // Ticks of one millisecond come in the order of their first use, whenever each was set.
    const phase = PHASES.tick + 1 - 1 / plan.thing('ticks', (): Topic[] => []).push(topic);
    const set = (code: Code, after: string): void =>
      code.line(
        `S.clock.set(${code.call(nextAfter, after)} - S.origin, ${alarm(code)}, { start: S.now, startPosition: S.position + 0.5 });`,
      );
    const alarm = (code: Code): string =>
      code.value(topic, 'tick', () => {
        const ring = code.function('tick', ['S', '{ start, startPosition }'], () => {
          set(code, 'S.time');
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
        return alarmOf(phase, { name: code.constant(name), ring });
      });
    plan.kept.push(
      keptTimer(
        name,
        alarm,
        (code) => set(code, 'S.time - 1'),
        '{ start: row.start, startPosition: row.startPosition }',
      ),
    );
    return topic;
  });
}
