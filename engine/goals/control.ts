// Conjunction, choice, negation and findall.
import { boundAfter, onlyFails, schedule } from '../../kb/modes.ts';
import type { Goal, GoalOf } from '../../kb/program.ts';
import { variablesIn } from '../../kb/walk.ts';
import { Compound, listOf, Var, variablesOf, type Term } from '../../logic/term.ts';
import { arrayOf } from '../codegen/code.ts';
import { constant, local, named, type Operand, structure, tupleOf } from '../codegen/operand.ts';
import { isAnonymous, type Next, type Scope } from '../codegen/scope.ts';
import { reason, type Reason } from '../runtime/reason.ts';

/** A goal needs a value that it does not have. Only code compiled for a mode first met at run time can get this. */
export class NotReady extends Error {}

/** The variables to which a goal gives their values. */
export function outputsOf(goal: Goal, scope: Scope): Var[] {
  const before = scope.boundVariables;
  const after = boundAfter(scope.plan.program, goal, before);
  if (after === undefined) throw new NotReady();
  return variablesIn(goal).filter(
    (variable) => after.has(variable) && !before.has(variable) && (scope.setting.exhaustive || !isAnonymous(variable)),
  );
}

export function conjunction({ goals }: GoalOf<'and'>, scope: Scope, next: Next): void {
  const ordered = schedule(scope.plan.program, goals, scope.boundVariables);
  if (ordered === undefined) throw new NotReady();
  const from = (index: number, here: Scope): void => {
    if (index === ordered.length) return next(here);
    narrow(ordered.slice(index), here, (narrowed) =>
      narrowed.solve(ordered[index]!, (solved) => from(index + 1, solved)),
    );
  };
  from(0, scope);
}

/** The arguments of a goal that only looks tuples up; undefined for any other. */
export function lookupArguments(goal: Goal, { plan }: Scope): readonly Term[] | undefined {
  if (goal.kind !== 'call') return undefined;
  const { kind } = plan.program.predicates.get(goal.predicate)!;
  return kind === 'facts' || (kind !== 'condition' && plan.relations.has(goal.predicate)) ? goal.args : undefined;
}

/** Looks a goal's tuples up only to learn hints from them. */
export function consult(goal: Goal, scope: Scope, next: Next): void {
  const open = variablesIn(goal).filter((variable) => !isAnonymous(variable) && scope.expected(variable) === undefined);
  scope
    .aside({ ordered: false, exhaustive: false, explains: false })
    .solve(goal, (found) => next(scope.hint(open, found.values(open))));
}

/**
 * When a fluent is checked after a change, the change tells the values of some variables. If the next goal would scan
 * a whole relation, a later lookup that has such a value is made first, to give it a hint.
 */
function narrow(goals: readonly Goal[], scope: Scope, next: Next): void {
  if (scope.known.hints.size === 0 || scope.setting.ordered) return next(scope);
  const isKnown = (variable: Var): boolean => scope.expected(variable) !== undefined;
  const wanted = variablesOf(goals[0]!.kind === 'window' ? goals[0]!.args : (lookupArguments(goals[0]!, scope) ?? []));
  if (wanted.length === 0 || wanted.some(isKnown)) return next(scope);
  const helpful = goals.find((goal) => {
    const variables = variablesOf(lookupArguments(goal, scope) ?? []).filter((variable) => !isAnonymous(variable));
    return variables.some(isKnown) && !variables.every(isKnown);
  });
  if (helpful === undefined) next(scope);
  else consult(helpful, scope, (hinted) => narrow(goals, hinted, next));
}

/** Past this many copies of what follows a choice, its branches share one, as a closure. */
const MOST_COPIES = 4;

/** Writes branches that each go on with `next`. */
export function branch(
  scope: Scope,
  count: number,
  outputs: readonly Var[],
  write: (scope: Scope, onwards: Next) => void,
  next: Next,
): void {
  const { code, known } = scope;
  if (known.copies * count <= MOST_COPIES || count < 2)
    return write(scope.knowing({ copies: known.copies * Math.max(count, 1) }), next);
  const names = outputs.map(() => code.name('v'));
  const [why, events, height] = [code.name('why'), code.name('events'), code.name('height')];
  const call = code.closure([...names, why, events, height], () => {
    const inner = scope.knowing({ reasons: [why], events: [events], heights: [height], copies: 1 });
    next(
      inner.bind(
        outputs,
        names.map((name) => named(code, name)),
      ),
    );
  });
  write(scope.knowing({ copies: 1 }), (solved) => {
    const { reasons, events: passed, heights } = solved.known;
    const carried = [
      reasons.length > 0 ? arrayOf(reasons) : 'undefined',
      scope.setting.exhaustive ? `${arrayOf(passed)}.join()` : '0',
      heightOf(heights),
    ];
    call([...outputs.map((output) => solved.js(output)), ...carried]);
  });
}

export const heightOf = (heights: readonly string[]): string =>
  heights.length === 1 ? heights[0]! : `Math.max(-1, ${heights.join(', ')})`;

/** Gives a variable that says whether a goal has a solution, and one for the reasons of the first. */
export function provable(goal: Goal, scope: Scope): { found: string; why: string } {
  const { code } = scope;
  const [found, why] = [code.let('found', 'false'), scope.setting.explains ? code.let('why') : 'undefined'];
  code.leavable((stop) => {
    scope.aside({ ordered: false, exhaustive: false }).solve(goal, ({ known }) => {
      code.line(`${found} = true;`);
      if (scope.setting.explains) code.line(`${why} = ${arrayOf(known.reasons)};`);
      code.exit(stop);
    });
  });
  return { found, why };
}

/** Writes `search`, and gives a test that it raised no fault. */
export function faultless({ code }: Scope, search: () => void): string {
  const before = code.const('faults', 'S.faults');
  search();
  return `S.faults === ${before}`;
}

export function disjunction(goal: GoalOf<'or'>, scope: Scope, next: Next, onlyLooks: boolean): void {
  const outputs = outputsOf(goal, scope);
  const { component, tabling, exhaustive } = scope.setting;
  const each = (inner: Scope, onwards: Next): void => {
    for (const alternative of goal.goals) scope.code.block('', () => inner.solve(alternative, onwards));
  };
  if (!onlyLooks || component || tabling || exhaustive || outputs.length > 0 || onlyFails(goal)) {
    return branch(scope, goal.goals.length, outputs, each, next);
  }
  const [found, why] = [scope.code.let('found', 'false'), scope.setting.explains ? scope.code.let('why') : 'undefined'];
  for (const alternative of goal.goals) {
    scope.code.if(`!${found}`, () => {
      const proof = provable(alternative, scope);
      scope.code.line(`${found} = ${proof.found};`);
      if (scope.setting.explains) scope.code.line(`${why} = ${proof.why};`);
    });
  }
  scope.code.if(found, () => next(scope.because(() => why)));
}

/** If the condition `acts`, its changes are left in place for the caller to take back. */
export function conditional(goal: GoalOf<'if'>, scope: Scope, next: Next, acts = false): void {
  const { code } = scope;
  const chosen = outputsOf(goal.condition, scope);
  const holders = chosen.map(() => named(code, code.let('v')));
  const [found, why] = [code.let('found', 'false'), scope.setting.explains ? code.let('why') : 'undefined'];
  const sound = faultless(scope, () => {
    code.leavable((stop) => {
      // The first solution counts, so hints must not skip it.
      (acts ? scope : scope.aside({ ordered: chosen.length > 0 }))
        .knowing({ hints: new Map(), reasons: [], copies: 1 })
        .solve(goal.condition, (solved) => {
          chosen.forEach((variable, index) => code.line(`${holders[index]!.js} = ${solved.js(variable)};`));
          if (scope.setting.explains) code.line(`${why} = ${arrayOf(solved.known.reasons)};`);
          code.line(`${found} = true;`);
          code.exit(stop);
        });
    });
  });
  const both = (inner: Scope, onwards: Next): void => {
    code.if(acts || sound, () => {
      code.block(`if (${found})`, () =>
        inner.because(() => why).matchAll(chosen, holders, (then) => then.solve(goal.ifTrue, onwards)),
      );
      code.block('else', () =>
        inner.because(() => reasonOf('absence', goal.condition, inner)).solve(goal.ifFalse, onwards),
      );
    });
  };
  branch(scope, 2, outputsOf(goal, scope), both, next);
}

export function negation(goal: GoalOf<'not'>, scope: Scope, next: Next): void {
  let found = '';
  const sound = faultless(scope, () => ({ found } = provable(goal.goal, scope.under({ explains: false }))));
  scope.code.if(`!${found} && ${sound}`, () => next(scope.because(() => reasonOf('absence', goal.goal, scope))));
}

export function findall(goal: GoalOf<'findall'>, scope: Scope, next: Next): void {
  const { code } = scope;
  const [items, members] = [
    code.const('items', '[]'),
    scope.setting.explains ? code.const('members', '[]') : 'undefined',
  ];
  const sound = faultless(scope, () => {
    scope.aside({ ordered: true, exhaustive: true }).solve(goal.goal, (solved) => {
      code.line(`${items}.push(${solved.js(goal.template)});`);
      if (scope.setting.explains) code.line(`${members}.push(${arrayOf(solved.known.reasons)});`);
    });
  });
  code.if(sound, () => {
    scope.match(goal.result, local(code, code.call(listOf, items)), (solved) =>
      next(solved.because(() => reasonOf('aggregate', goal, solved, members))),
    );
  });
}

/** `[Name = Value, ...]` for those of the variables that have names and values. */
export function bindingsOf(variables: readonly Var[], scope: Scope): string {
  const pairs = variables.flatMap((variable): Operand[] => {
    const value = isAnonymous(variable) ? undefined : scope.valueOf(variable);
    return value === undefined ? [] : [structure('=', [constant(variable.name), value])];
  });
  return scope.code.call(listOf, tupleOf(scope.code, pairs));
}

/** The reason of a goal that is shown by its text and the values of its variables. */
export function reasonOf(kind: Reason['kind'], goal: Goal, scope: Scope, members = 'undefined'): string {
  const { code } = scope;
  return code.call(
    reason,
    code.constant(kind),
    bindingsOf(variablesIn(goal), scope),
    'undefined',
    'S.time',
    scope.place(goal),
    members,
  );
}

export function unification({ left, right }: GoalOf<'unify'>, scope: Scope, next: Next): void {
  const solve = (pairs: readonly (readonly [Term, Term])[], here: Scope): void => {
    if (pairs.length === 0) return next(here);
    const index = pairs.findIndex(
      ([a, b]) => here.valueOf(a) ?? here.valueOf(b) ?? (a instanceof Compound && b instanceof Compound),
    );
    if (index < 0) throw new NotReady();
    const [a, b] = pairs[index]!;
    const rest = pairs.toSpliced(index, 1);
    const [term, value] = here.valueOf(b) ? [a, here.valueOf(b)] : [b, here.valueOf(a)];
    if (value !== undefined) return here.match(term, value, (matched) => solve(rest, matched));
    const [x, y] = [a as Compound, b as Compound];
    if (x.functor !== y.functor || x.args.length !== y.args.length) return;
    solve([...x.args.map((arg, at) => [arg, y.args[at]!] as const), ...rest], here);
  };
  solve([[left, right]], scope);
}
