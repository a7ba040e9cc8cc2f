// Steps with an effect, run on unknown values.
import type { GoalOf } from '../../kb/program.ts';
import { termsOf } from '../../kb/walk.ts';
import { Var } from '../../logic/term.ts';
import type { Change, Store } from '../signals.ts';
import { and, type Formula, not, or, TRUE } from '../smt/formula.ts';
import type { Value } from '../smt/symbols.ts';
import { opaque, read, solve, solveEach } from './goals.ts';
import { type Effect, isBound, type Path, type Setting, somePath, startIn, unifyAll, valuesOf } from './path.ts';

export const storeOf = (goal: Change): Store | undefined =>
  goal.kind === 'send' ? undefined : goal.kind === 'emit' ? `emitted ${goal.event}` : goal.predicate;

export const adds = ({ kind }: Change): boolean => kind === 'assert' || kind === 'emit';

export function change(setting: Setting, goal: Change, path: Path): Path[] {
  const terms = termsOf(goal);
  const store = storeOf(goal);
  const starts = goal.kind === 'retract' ? read(setting, store!, terms, path) : [path];
  if (goal.kind === 'send' && goal.message instanceof Var) setting.faults?.push(path.condition);
  return starts.map((start) => {
    const { mark } = setting.symbols;
    const [args] = valuesOf(setting, start, terms);
    const known = args.map((value, index) => (isBound(path, [terms[index]!]) ? value : undefined));
    if ('predicate' in goal)
      setting.accesses?.push({ store: store!, manner: adds(goal) ? 'add' : 'remove', args: known });
    if (isBound(start, terms)) {
      const world = store === undefined ? start.world : start.world?.set(store, args, adds(goal));
      return { ...start, world, effects: [...start.effects, { goal, args }] };
    }
    const fits = (fact: readonly Value[]): Formula =>
      somePath(setting, () => unifyAll(setting, { ...start, condition: TRUE }, terms, fact));
    const effects = [...start.effects, { goal, args, each: { mark, guard: TRUE } }];
    return { ...start, world: start.world?.without(store!, fits), effects };
  });
}

/** One of the times that an effect happens, with variables of its own. */
export function instanceOf({ symbols }: Setting, { args, each }: Effect): { args: readonly Value[]; guard: Formula } {
  if (!each) return { args, guard: TRUE };
  const [guard, ...values] = symbols.refreshed(each.mark, [each.guard, ...args]);
  return { args: values, guard: guard! };
}

/** Goes on after effects that each happen any number of times, in any order. */
function afterAny(setting: Setting, effects: readonly Effect[], path: Path): Path {
  const { symbols } = setting;
  let { world } = path;
  for (const store of new Set(effects.flatMap(({ goal }) => storeOf(goal) ?? []))) {
    const touches = (fact: readonly Value[], adding: boolean): Formula => {
      const { mark } = symbols;
      const own = effects.filter(({ goal }) => storeOf(goal) === store && adds(goal) === adding);
      const instances = own.map((effect) => instanceOf(setting, effect));
      return symbols.exists(mark, or(...instances.map(({ args, guard }) => and(guard, symbols.allEqual(args, fact)))));
    };
    world = world?.between(store, (fact, held) => [
      and(held, not(touches(fact, false))),
      or(held, touches(fact, true)),
    ]);
  }
  return { ...path, world, effects: [...path.effects, ...effects] };
}

export function forall(setting: Setting, { goal, steps }: GoalOf<'forall'>, path: Path): Path[] {
  setting.faults?.push(path.condition);
  if (setting.surely) return [];
  const { mark } = setting.symbols;
  const items = solve(setting, goal, { ...path, condition: TRUE, effects: [] });
  const runs = solveEach(
    setting,
    steps,
    items.map((item) => ({ ...item, world: undefined })),
  );
  const effects = runs.flatMap(({ condition, effects: own }) =>
    own.map((effect) => ({ ...effect, each: { mark, guard: and(condition, effect.each?.guard ?? TRUE) } })),
  );
  return [afterAny(setting, effects, path)];
}

/** For an action that cuts or recurses: any of its effects may happen, with any values. */
export function unfollowed(setting: Setting, call: GoalOf<'call'>, path: Path): Path[] {
  return opaque(setting, path, call.args, call).map((bound) => {
    const { mark } = setting.symbols;
    const effects = setting.signals.changesIn(call).map((goal): Effect => {
      if ('predicate' in goal)
        setting.accesses?.push({ store: goal.predicate, manner: adds(goal) ? 'add' : 'remove', args: [] });
      return { goal, args: valuesOf(setting, startIn(undefined), termsOf(goal))[0], each: { mark, guard: TRUE } };
    });
    return afterAny(setting, effects, bound);
  });
}
