// Two habits of rule bases that keep `order-dependent` from false alarms. They are recognised, not proved.
import { entryOf, memoised } from '../../kb/memo.ts';
import type { Goal, Key, Program } from '../../kb/program.ts';
import { goalsIn, nodesIn, type Part, termsOf } from '../../kb/walk.ts';
import { sameTerm, termKey } from '../../logic/order.ts';
import { Compound, type Term, Var, variablesOf } from '../../logic/term.ts';
import { type AnyRule, rulesOf } from './rules.ts';

const OPERATIONS = new Map([
  ['+', 'add'],
  ['-', 'add'],
  ['*', 'multiply'],
  ['min', 'min'],
  ['max', 'max'],
]);

/** The operation by which an expression folds something else into the old value. */
function foldOf(expression: Term, old: Var): string | undefined {
  if (!(expression instanceof Compound) || expression.args.length !== 2) return undefined;
  const operation = OPERATIONS.get(expression.functor);
  const [left, right] = expression.args.map((side) => variablesOf([side]).includes(old));
  if (left === right || (right && expression.functor === '-')) return undefined;
  const side = expression.args[left ? 0 : 1]!;
  return side === old || foldOf(side, old) === operation ? operation : undefined;
}

const isOn = (node: Part, key: Key): boolean => 'predicate' in node && node.predicate === key;

/** How a rule updates a fact, if it only folds amounts into its values and lets nothing else see them. */
function updateOf(
  rule: AnyRule,
  { predicate, args }: Goal & { predicate: Key; args: readonly Term[] },
): string | undefined {
  const nodes = rule.parts.flatMap(nodesIn);
  const uses = (variable: Var): Part[] => nodes.filter((node) => variablesOf(termsOf(node)).includes(variable));
  const reads = nodes.filter((node) => isOn(node, predicate) && node.kind !== 'assert').map(termsOf);
  const operations = args.map((value, at) => {
    if (reads.some((read) => sameTerm(read[at]!, value))) return '';
    const sum = nodes.find((node) => node.kind === 'is' && node.result === value);
    if (sum?.kind !== 'is' || !(value instanceof Var)) return undefined;
    const old = reads.map((read) => read[at]).find((arg) => arg instanceof Var && foldOf(sum.expression, arg));
    if (!(old instanceof Var) || variablesOf(rule.args).some((shown) => shown === old || shown === value))
      return undefined;
    const isStart = (node: Part): boolean =>
      node.kind === 'unify' && termsOf(node).some((side) => variablesOf([side]).length === 0);
    const isHidden = [...uses(old), ...uses(value)].every(
      (node) => node === sum || isOn(node, predicate) || isStart(node),
    );
    return isHidden ? foldOf(sum.expression, old) : undefined;
  });
  return operations.includes(undefined) || operations.every((name) => name === '') ? undefined : operations.join();
}

/** The goals of counters' updates, each with a name for its kind. Updates of one kind commute. */
export const counterUpdates = memoised((program: Program): ReadonlyMap<Part, string> => {
  const kinds = new Map<Part, string>();
  const owners = new Map<unknown, AnyRule[]>();
  for (const rule of rulesOf(program)) {
    if (rule.kind === 'action' || rule.kind === 'reaction')
      entryOf(owners, rule.reaction ?? rule.key, () => []).push(rule);
  }
  // Another clause of the same action may be the one that starts the counter.
  for (const rules of owners.values()) {
    const counters = new Map<Key, string>();
    for (const rule of rules) {
      for (const goal of rule.parts.flatMap(goalsIn)) {
        const kind = goal.kind === 'assert' ? updateOf(rule, goal) : undefined;
        if (kind !== undefined && goal.kind === 'assert') counters.set(goal.predicate, kind);
      }
    }
    for (const goal of rules.flatMap(({ parts }) => parts.flatMap(goalsIn))) {
      if ('predicate' in goal && counters.has(goal.predicate)) kinds.set(goal, counters.get(goal.predicate)!);
    }
  }
  return kinds;
});

/** The predicates that have one last argument for each value of the others: tables, latest values, replaced facts. */
export const singleValued = memoised((program: Program): ReadonlySet<Key> => {
  const accumulating = new Set<Key>();
  for (const { parts } of rulesOf(program)) {
    const goals = parts.flatMap(goalsIn);
    const checked = new Set(
      goals
        .flatMap((goal) =>
          goal.kind === 'not' ? [goal.goal] : goal.kind === 'retract' || goal.kind === 'retractall' ? [goal] : [],
        )
        .flatMap((goal) => ('predicate' in goal ? [goal.predicate] : [])),
    );
    for (const goal of goals)
      if (goal.kind === 'assert' && !checked.has(goal.predicate)) accumulating.add(goal.predicate);
  }
  const isLatest = (body: Goal): boolean =>
    body.kind === 'span' &&
    body.from.kind === 'event' &&
    body.until?.kind === 'event' &&
    body.from.event === body.until.event;
  const single = [...program.predicates.values()].filter(({ key, arity, facts, clauses }) => {
    if (arity === 0 || accumulating.has(key)) return false;
    if (clauses.length > 0) return clauses.length === 1 && isLatest(clauses[0]!.body);
    return new Set(facts.map(({ args }) => termKey(new Compound('key', args.slice(0, -1))))).size === facts.length;
  });
  return new Set(single.map(({ key }) => key));
});
