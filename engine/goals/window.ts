// Goals over past events. Windows of one size on one shape of event share their history.
import { extentOf } from '../../kb/extent.ts';
import type { GoalOf } from '../../kb/program.ts';
import { Fault } from '../../logic/fault.ts';
import { textAt } from '../../logic/source.ts';
import { type Term, Var, variablesOf } from '../../logic/term.ts';
import { substitute } from '../../logic/unify.ts';
import { allOf } from '../codegen/code.ts';
import { local, notNull, type Operand } from '../codegen/operand.ts';
import { type Moment, type Next, operandOf, Scope } from '../codegen/scope.ts';
import { shapeOf } from '../codegen/shape.ts';
import { fault } from '../runtime/faults.ts';
import { reason } from '../runtime/reason.ts';
import { CountedHistory, type History, RetainedHistory, SlidingHistory } from '../stores/history.ts';
import { bindsNothing } from '../stores/relation.ts';
import { scanAll } from '../stores/spread.ts';

export interface EventWindow {
  readonly history: History;
  /** The history has a column for each variable of these arguments. */
  readonly args: readonly Term[];
}

/** The window that serves a goal. Its columns are the goal's variables, unless the goal was not foreseen. */
export function windowOf(goal: GoalOf<'window'>, scope: Scope): EventWindow {
  const { plan } = scope;
  const { window: size, event } = goal;
  const variables = variablesOf(goal.args);
  const columns = new Map(variables.map((variable) => [variable, new Var('Column')]));
  const args = goal.args.map((arg) => substitute(arg, (variable) => columns.get(variable)!));
  const keys =
    size.kind === 'latest' ? [...variables.keys()].filter((column) => goal.keys.includes(variables[column]!)) : [];
  // A match of a single input reaches back only by its `$start`, which has no bound.
  const reach = size.kind === 'match' ? extentOf(plan.program, scope.setting.match!.pattern) : undefined;
  const extent = reach?.ms === 0 && reach.lifetimes.length === 0 ? { ms: Infinity, lifetimes: [] } : reach;
  const kept = plan.thing(`windows ${event}`, (): EventWindow[] => []);
  const name = `window ${shapeOf([event, args, size, keys, extent])}`;
  const found = plan.stored(name, (): EventWindow => {
    const history =
      size.kind === 'last'
        ? new SlidingHistory(plan, name, variables.length, size.duration)
        : size.kind === 'latest'
          ? new CountedHistory(plan, name, variables.length, keys, size.count)
          : new RetainedHistory(plan, name, variables.length, extent!);
    plan.topic(event).windows.subscribe({
      args,
      write: (code, values) =>
        new Scope(plan, code, scope.setting).matchAll(args, values, (matched) =>
          history.enter(code, matched.values(variablesOf(args)), 'why'),
        ),
    });
    kept.push({ history, args });
    return { history, args };
  });
  const covers = ({ history, args: own }: EventWindow): boolean =>
    size.kind === 'last' &&
    history instanceof SlidingHistory &&
    history.duration >= size.duration &&
    variablesOf(own).length === own.length &&
    own.every((arg) => arg instanceof Var);
  const serving = found ?? kept.find(covers);
  if (serving === undefined) throw new UnkeptWindow(`no rule keeps the events for ${textAt(goal.place)}`);
  return serving;
}

/** A query asks for past events that the rules have not kept. */
export class UnkeptWindow extends Fault {}

/** A test that no variable of a window's event joins it to something else by null. */
export function joinsSoundly(
  variables: readonly Var[],
  keys: readonly Var[],
  before: Scope,
  after: Scope,
): string | boolean {
  const joining = variables.filter(
    (variable) =>
      keys.includes(variable) || before.setting.joins.has(variable) || before.valueOf(variable) !== undefined,
  );
  return allOf(after.values(joining).map((value) => notNull(after.code, value)));
}

export function window(goal: GoalOf<'window'>, scope: Scope, next: Next): void {
  const { code, setting } = scope;
  const { history, args } = windowOf(goal, scope);
  const [own, columns] = [variablesOf(goal.args), variablesOf(args)];
  const exact =
    shapeOf(args) ===
    shapeOf(goal.args.map((arg) => substitute(arg, (variable) => columns[own.indexOf(variable)] ?? variable)));
  const known = exact ? own.map((variable) => scope.expected(variable)) : goal.args.map((arg) => scope.expected(arg));
  const onlyAsks =
    !setting.exhaustive && bindsNothing(scope, goal.time === undefined ? goal.args : [...goal.args, goal.time]);
  const match = goal.window.kind === 'match' ? setting.match! : undefined;
  const startingAt = match && ((entry: string): string => isAtOrAfter(entry, match.start));
  if (match) requireHistory(history as RetainedHistory, match.start.time, scope, goal);
  const isShorter = goal.window.kind === 'last' && (history as SlidingHistory).duration > goal.window.duration;
  scanAll(
    scope,
    known,
    false,
    (key, visit) => history.scan(code, key, { startingAt }, visit),
    (entry, values, stop) => {
      if (setting.metered) code.line('S.spend(1);');
      const inside = match
        ? `${entry}.position <= ${match.endPosition}`
        : !isShorter || `${entry}.time + ${(goal.window as { duration: number }).duration} > S.expiredThrough`;
      const event = args.map((arg) => operandOf(arg, (column) => values[columns.indexOf(column)])!);
      const [terms, operands]: [Term[], Operand[]] = [[...goal.args], event];
      if (goal.time !== undefined) {
        terms.push(goal.time);
        operands.push(local(code, `S.origin + ${entry}.time`));
      }
      code.if(inside, () => {
        scope.matchAll(terms, operands, (matched) => {
          code.if(joinsSoundly(own, goal.keys, scope, matched), () => {
            const why = (): string =>
              code.call(
                reason,
                code.constant('window'),
                '0',
                'undefined',
                'undefined',
                scope.place(goal),
                `${entry}.why`,
              );
            next(matched.knowing({ events: [...matched.known.events, `${entry}.serial`] }).because(why));
            if (onlyAsks) code.exit(stop);
          });
        });
      });
    },
  );
}

export const isAtOrAfter = (entry: string, { time, position }: Moment): string =>
  `${entry}.time > ${time} || (${entry}.time === ${time} && ${entry}.position >= ${position})`;

/** Raises a fault, rather than answer from a part, if events from a time on are no longer all kept. */
export function requireHistory(
  history: RetainedHistory,
  from: string,
  scope: Scope,
  node: Pick<GoalOf<'window'>, 'place'>,
): void {
  const message =
    'an input started over twice as long ago as any before it, and the events since then are no longer kept';
  scope.code.if(history.lacks(from), () =>
    scope.code.line(`${scope.code.call(fault, 'S', scope.site(node), scope.code.constant(message))};`),
  );
}
