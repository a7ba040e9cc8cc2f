// `no N for D seq Q`
import { extentOf } from '../../kb/extent.ts';
import { boundByMatch } from '../../kb/modes.ts';
import type { Pattern, PatternOf } from '../../kb/program.ts';
import { variablesIn } from '../../kb/walk.ts';
import { jsOf } from '../codegen/operand.ts';
import { isAnonymous, type Scope } from '../codegen/scope.ts';
import { evaluate } from '../goals/arithmetic.ts';
import { faultless } from '../goals/control.ts';
import { requireHistory } from '../goals/window.ts';
import { RetainedHistory } from '../stores/history.ts';
import { absenceOf } from './absence.ts';
import { boundIn, isBefore, type OnMatch, startOf, type Surroundings } from './surroundings.ts';
import type { Where } from './policy.ts';

export function lookback(pattern: PatternOf<'lookback'>, around: Surroundings, next: OnMatch): void {
  const { duration, right } = pattern;
  const { plan } = around.rule;
  const outside = boundIn(right, around);
  // A `where` that reads a variable from outside N is put off until Q has come.
  const later: Where[] = [];
  let absent: Pattern = pattern.absent;
  while (absent.kind === 'where') {
    const own = boundByMatch(plan.program, absent.pattern);
    if (variablesIn(absent.goal).every((variable) => own.has(variable) || !outside.has(variable))) break;
    later.unshift(absent);
    absent = absent.pattern;
  }
  const columns = [...boundByMatch(plan.program, absent)].filter((variable) => !isAnonymous(variable));
  const { ms, lifetimes } = extentOf(plan.program, right);
  const history = new RetainedHistory(plan, around.rule.places, columns.length, {
    ms: typeof duration === 'number' ? ms + duration : Infinity,
    lifetimes,
  });
  const alone: Surroundings = { ...around, lifetimes: [], partner: undefined, each: (_code, body) => body() };
  around.compile(absent, alone, ({ scope }) => history.enter(scope.code, scope.values(columns), 'undefined'));

  around.compile(right, around, (match) => {
    const { scope, follows } = match;
    const { code } = scope;
    evaluate(scope, pattern, duration, (length) => {
      const from = code.const('from', `${follows.time} - Number(${jsOf(code, length)})`);
      const found = code.let('found', 'false');
      const opened = around.lifetimes.map(({ row }) => startOf(scope.js(row)));
      const sound = faultless(scope, () => {
        requireHistory(history, from, scope, pattern);
        history.scan(
          code,
          columns.map((column) => scope.valueOf(column)),
          { order: 'newest first' },
          (entry, values, stop) => {
            const end = { time: `${entry}.time`, position: `${entry}.position` };
            code.if([`${end.time} < ${from}`, ...opened.map((start) => isBefore(end, start))].join(' || '), () =>
              code.exit(stop),
            );
            const test = (index: number, passed: Scope): void => {
              if (index < later.length) return passed.solve(later[index]!.goal, (further) => test(index + 1, further));
              code.line(`${found} = true;`);
              code.exit(stop);
            };
            code.if(isBefore(end, follows), () =>
              scope.aside({ explains: false }).matchAll(columns, values, (bound) => test(0, bound)),
            );
          },
        );
      });
      code.if(`!${found} && ${sound}`, () => next({ ...match, scope: absenceOf([pattern.absent], scope, from) }));
    });
  });
}
