// `P seq Q`, `P seq no N seq Q`, and the deadlines `P seq no N for D` and `P seq after(D)`.
import { entryOf } from '../../kb/memo.ts';
import type { Pattern, PatternOf } from '../../kb/program.ts';
import { variablesIn } from '../../kb/walk.ts';
import { compareTuples } from '../../logic/order.ts';
import { type Term, Var } from '../../logic/term.ts';
import { allOf, arrayOf, type Code, type Exit, objectOf } from '../codegen/code.ts';
import { alarmOf } from '../codegen/alarm.ts';
import { local, named, tupleOf } from '../codegen/operand.ts';
import { type Moment, PRESENT, type Scope } from '../codegen/scope.ts';
import { evaluate } from '../goals/arithmetic.ts';
import { bindingsOf } from '../goals/control.ts';
import { PHASES } from '../runtime/clock.ts';
import { reason } from '../runtime/reason.ts';
import { isDirect } from './correlation.ts';
import { Partners } from './partners.ts';
import { Choice, fits, needsSorting, type Where } from './policy.ts';
import {
  type Anchor,
  boundIn,
  endOf,
  inTime,
  isBefore,
  type Match,
  type OnMatch,
  startOf,
  type Surroundings,
} from './surroundings.ts';

type Visit = (row: string, stop: Exit, go: () => void) => void;

/** The waiting partners as an anchor for what must start after them, or for an N that must only end after them. */
function anchorOn(
  partners: Partners,
  around: Surroundings,
  by: 'start' | 'end',
  begin: (code: Code) => { order?: 'newest first'; visit: Visit },
): Anchor {
  const [row, id] = [new Var('Partner'), new Var('PartnerNumber')];
  return {
    row,
    id,
    variables: new Set([...partners.variables, ...around.rule.parameters]),
    counts: true,
    carries: partners.anchors,
    isAlive: (waiting) => `${waiting}.live && ${partners.isCurrent(waiting)}`,
    join(match, next) {
      const { code, known } = match.scope;
      const { order, visit } = begin(code);
      partners.each(match.scope, order, (waiting, joined, stop) => {
        code.if(isBefore(endOf(waiting), by === 'start' ? match.follows : PRESENT), () => {
          // The partner's reasons join in once, when the pair is complete.
          const scope = joined
            .knowing({ reasons: known.reasons })
            .bind([row, id], [named(code, waiting), local(code, `${waiting}.serial`)]);
          visit(waiting, stop, () => next({ ...match, scope }));
        });
      });
    },
  };
}

const everyPartner = (): { visit: Visit } => ({ visit: (_row, _stop, go) => go() });

/** Calls `cancel` with the row of each partner that an N fits. */
function watch(
  absent: Pattern,
  partners: Partners,
  around: Surroundings,
  cancel: (row: string, scope: Scope) => void,
): void {
  const partner = anchorOn(partners, around, 'end', everyPartner);
  const each: Surroundings['each'] = (_code, body) => body();
  around.compile(absent, { ...around, lifetimes: [], partner, each }, ({ scope }) =>
    cancel(scope.js(partner.row), scope),
  );
}

export function absenceOf(absent: readonly Pattern[], scope: Scope, since: string): Scope {
  const { code } = scope;
  const why = (pattern: Pattern): string =>
    code.call(
      reason,
      code.constant('absence'),
      bindingsOf(variablesIn(pattern), scope),
      `S.origin + ${since}`,
      'S.time',
      scope.place(pattern),
      'undefined',
    );
  return absent.reduce((noted, pattern) => noted.because(() => why(pattern)), scope);
}

/** An N that came after a partner. It is kept, as a Q that started before it may still end. */
export interface Cancellation {
  readonly time: number;
  readonly position: number;
  /** The values of N's keys that only Q binds. */
  readonly keys: readonly Term[];
  readonly earlier: Cancellation | null;
}

function isCancelled(latest: Cancellation | null, time: number, position: number, keys: readonly Term[]): boolean {
  for (let one = latest; one !== null; one = one.earlier) {
    if ((one.time < time || (one.time === time && one.position < position)) && compareTuples(one.keys, keys) === 0)
      return true;
  }
  return false;
}

export function sequence(
  pattern: PatternOf<'seq'>,
  tests: readonly Where[],
  around: Surroundings,
  next: OnMatch,
): void {
  const { left, without, right, policy } = pattern;
  const leftBinds = boundIn(left, around);
  const direct = (side: Pattern): boolean =>
    isDirect(side, { ...around, partner: { variables: leftBinds, counts: true } });
  const partners = new Partners(pattern, around, leftBinds, {
    isAnchor: ![right, ...without].every(direct),
    needsSorting: needsSorting(policy, left),
  });
  around.compile(left, around, (match) =>
    partners.store(match, Object.fromEntries(without.map((_, index) => [`cancelled${index}`, 'null']))),
  );

  const allBinds = boundIn(pattern, around);
  const lateKeys = without.map((absent) =>
    variablesIn(absent).filter((variable) => allBinds.has(variable) && !leftBinds.has(variable)),
  );
  without.forEach((absent, index) => {
    watch(absent, partners, around, (row, scope) => {
      const [field, keys] = [`cancelled${index}`, lateKeys[index]!];
      const cancellation = objectOf({
        time: 'S.now',
        position: 'S.position',
        keys: tupleOf(scope.code, scope.values(keys)),
        earlier: `${row}.${field}`,
      });
      scope.code.if(keys.length > 0 || `${row}.${field} === null`, () =>
        partners.table.assign(scope.code, row, field, cancellation),
      );
    });
  });

  const pair = (row: string, { scope, follows }: Match, accept: OnMatch): void => {
    const { code, plan } = scope;
    const clear = lateKeys.map((keys, index) => {
      const marks = `${row}.cancelled${index}`;
      return `(${marks} === null || !${code.call(isCancelled, marks, follows.time, follows.position, tupleOf(code, scope.values(keys)))})`;
    });
    code.if(allOf(clear), () => {
      const whole = plan.features.traced ? scope.knowing({ reasons: [`${row}.why`, ...scope.known.reasons] }) : scope;
      fits(around, tests, partners.from(row, absenceOf(without, whole, `${row}.end`)), accept);
    });
  };
  if (policy === 'all' || direct(right)) chooseOnTheWay(pattern, partners, around, pair, next);
  else chooseAfterwards(pattern, partners, around, pair, next);
}

type Pair = (row: string, right: Match, accept: OnMatch) => void;

function chooseOnTheWay(
  { right, policy }: PatternOf<'seq'>,
  partners: Partners,
  around: Surroundings,
  pair: Pair,
  next: OnMatch,
): void {
  let choice: Choice;
  const begin = (code: Code): ReturnType<Parameters<typeof anchorOn>[3]> => {
    const own = (choice = new Choice(code, policy));
    return { order: own.order, visit: (row, stop, go) => own.offer(partners, row, stop, go) };
  };
  const partner =
    policy === 'all'
      ? anchorOn(partners, around, 'start', everyPartner)
      : { ...anchorOn(partners, around, 'start', begin), chooses: true };
  around.compile(right, { ...around, partner }, (match) => {
    const row = match.scope.js(partner.row);
    pair(row, match, (whole) => (policy === 'all' ? next(whole) : choice.accept(row, () => next(whole))));
  });
}

/** Partners compete only if they are matched for the same anchors. Each group is oldest first. */
function amongRivals<Completion extends { row: { serial: number }; anchors: string }>(
  all: Completion[],
): Iterable<Completion[]> {
  const groups = new Map<string, Completion[]>();
  for (const one of all.sort((a, b) => a.row.serial - b.row.serial)) entryOf(groups, one.anchors, () => []).push(one);
  return groups.values();
}

/** Where each partner has its own progress, the policy chooses among those that one event has completed. */
function chooseAfterwards(
  pattern: PatternOf<'seq'>,
  partners: Partners,
  around: Surroundings,
  pair: Pair,
  next: OnMatch,
): void {
  const partner = anchorOn(partners, around, 'start', everyPartner);
  let gathering: { declare: (text: string) => void; list?: string; scope?: Scope };
  const carried = [...boundIn(pattern, around), ...partners.anchors.flatMap(({ row, id }) => [row, id])];
  const each: Surroundings['each'] = (code, body) =>
    around.each(code, () => {
      const own: typeof gathering = (gathering = { declare: code.gap() });
      body();
      if (own.list === undefined) return;
      const rivals = code.name('rivals');
      const variables = carried.filter((variable) => own.scope!.valueOf(variable) !== undefined);
      const choose = (stop: Exit): void => {
        const [done, choice] = [code.name('done'), new Choice(code, pattern.policy)];
        code.block(`for (const ${done} of ${rivals}${choice.order === undefined ? '' : '.reverse()'})`, () => {
          const row = code.const('row', `${done}.row`);
          const scope = around.rule.enter(code).bind(
            variables,
            variables.map((_, index) => local(code, `${done}.values[${index}]`)),
          );
          const follows: Moment = { time: `${done}.time`, position: `${done}.position` };
          const right: Match = { scope: scope.knowing({ reasons: [`${done}.why`] }), start: follows, follows };
          code.if(`${row}.live`, () =>
            choice.offer(partners, row, stop, () => pair(row, right, (whole) => choice.accept(row, () => next(whole)))),
          );
        });
      };
      code.block(`for (const ${rivals} of ${code.call(amongRivals, own.list)})`, () => code.leavable(choose));
    });
  around.compile(pattern.right, { ...around, partner, each }, ({ scope, follows }) => {
    const { code } = scope;
    if (gathering.list === undefined) gathering.declare(`const ${(gathering.list = code.name('completed'))} = [];`);
    gathering.scope = scope;
    const values = carried.flatMap((variable) => scope.valueOf(variable) ?? []);
    const anchors = `${tupleOf(code, scope.values(partners.anchors.map(({ id }) => id)))}.join()`;
    const fields = {
      row: scope.js(partner.row),
      anchors,
      values: tupleOf(code, values),
      time: follows.time,
      position: follows.position,
      why: arrayOf(scope.known.reasons),
    };
    code.line(`${gathering.list}.push(${objectOf(fields)});`);
  });
}

export function deadline(pattern: PatternOf<'deadline'>, around: Surroundings, next: OnMatch): void {
  const { left, without, delay } = pattern;
  const { rule } = around;
  const partners: Partners = new Partners(pattern, around, boundIn(left, around), {
    isAnchor: true,
    alarm: (code) => alarm(code),
  });
  const alarm = (code: Code): string =>
    code.value(partners, 'deadline', () => {
      const ring = code.function('deadline', ['S', 'row'], () => {
        if (rule.family) code.line('const R = row.rule;');
        partners.table.remove(code, 'row');
        around.each(code, () => {
          const scope = absenceOf(without, partners.restore(rule.enter(code), 'row'), 'row.end');
          inTime(around, scope, startOf('row'), () => next(partners.from('row', scope)));
        });
      });
      const isWanted = code.function('isWanted', ['S', 'row'], () =>
        code.line(`return row.live && ${partners.isCurrent('row')};`),
      );
      const discard = code.function('discard', ['S', 'row'], () =>
        code.if('row.live', () => partners.table.remove(code, 'row')),
      );
      return alarmOf(PHASES.deadline, { isDeadline: 'true', isWanted, ring, discard });
    });
  around.compile(left, around, (match) => {
    const { code } = match.scope;
    evaluate(match.scope, pattern, delay, (length) => {
      partners.store(match, rule.family ? { rule: 'R' } : {}, (row) => {
        rule.plan.layout.setTimer(code, PHASES.deadline, length, alarm(code), row);
      });
    });
  });
  if (without.length === 0) partners.table.keepList();
  for (const absent of without)
    watch(absent, partners, around, (row, { code }) => code.if(`${row}.live`, () => partners.table.remove(code, row)));
}
