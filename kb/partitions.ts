// Whether a program is partitioned by a key: whether each input has an argument such that inputs that differ in it
// never meet, in any pattern, window, fluent, fact or constraint. Such a program can be run for each key apart.
import { dependencies } from './graph.ts';
import type { Goal, Key, Program } from './program.ts';
import { goalsIn, isFluent, nodesIn, type Part, partsOf, partsOfReaction } from './walk.ts';
import { hasEffects } from './commutation.ts';
import { type Term, Var } from '../logic/term.ts';

/** For each event type and predicate that matters, the argument that is the key. */
export type Partitioning = ReadonlyMap<Key, number>;

interface Use {
  readonly key: Key;
  readonly args: readonly Term[];
}

/** One variable of a clause must be the key of all that the clause uses. */
interface Demand {
  readonly uses: readonly Use[];
  readonly candidates: readonly Var[];
}

/** These depend on the clock alone, or on more than one key's inputs. */
const isGlobal = (node: Part): boolean =>
  node.kind === 'every' ||
  node.kind === 'cron' ||
  node.kind === 'weekly' ||
  (node.kind === 'relation' && node.relation === 'causes');

function demandsOf(program: Program): Demand[] | undefined {
  const graph = dependencies(program);
  const nodes = partsOf(program).flatMap(nodesIn);
  const consumed = new Set(
    nodes.flatMap((node) => (node.kind === 'event' || node.kind === 'window' ? [node.event] : [])),
  );
  const isStateful = (goal: Goal): boolean => graph.reads(goal).size > 0 || hasEffects(program, goal);
  const usesOf = (node: Part): Use[] => {
    if ('event' in node) return consumed.has(node.event) ? [{ key: node.event, args: node.args }] : [];
    if ('fluent' in node) return [{ key: node.fluent, args: node.args }];
    if ('context' in node) return [{ key: node.context.fluent, args: node.context.args }];
    return 'predicate' in node && isStateful(node) ? [{ key: node.predicate, args: node.args }] : [];
  };
  const demand = (head: Use | undefined, parts: readonly Part[]): Demand => {
    const own = parts.flatMap(nodesIn);
    const uses = [...(head ? [head] : []), ...own.flatMap(usesOf)];
    const groupings = own.flatMap((node) =>
      node.kind === 'times' || node.kind === 'span' || (node.kind === 'window' && node.window.kind === 'latest')
        ? [node.keys]
        : [],
    );
    const variables = uses[0]?.args.filter((arg) => arg instanceof Var) ?? [];
    return { uses, candidates: variables.filter((variable) => groupings.every((keys) => keys.includes(variable))) };
  };
  /** Otherwise the body could hold for a key in a partition that has none of that key's inputs. */
  const startsFromState = (body: Goal): boolean => {
    const goals = body.kind === 'and' ? body.goals : [body];
    const first = goals.find((goal) => isStateful(goal) || goalsIn(goal).some(({ kind }) => kind === 'span'));
    if (first?.kind === 'aggregate') return first === goals[0] && startsFromState(first.goal);
    return (
      first?.kind === 'span' ||
      first?.kind === 'window' ||
      (first?.kind === 'call' && graph.reads(first).has(first.predicate))
    );
  };

  const predicates = [...program.predicates.values()];
  const rules = [...program.events.values()].flatMap(({ key, rules: own }) => own.map((rule) => ({ key, ...rule })));
  const kept = [
    ...predicates.filter(isFluent).flatMap(({ clauses }) => clauses),
    ...program.constraints.filter(({ pattern }) => !pattern),
  ];
  const isOpaque = (node: Part): boolean =>
    (node.kind === 'builtin' || (node.kind === 'call' && program.predicates.get(node.predicate)!.kind === 'helper')) &&
    isStateful(node);
  if (nodes.some((node) => isGlobal(node) || isOpaque(node)) || !kept.every(({ body }) => startsFromState(body)))
    return undefined;
  if ([...program.events.values()].some(({ raised }) => raised) || rules.some(({ time }) => time === 'detection'))
    return undefined;
  // Fluents that hold at the start begin with the first input of any key.
  if (predicates.some(isFluent) && predicates.some(({ kind, facts }) => kind === 'dynamic' && facts.length > 0))
    return undefined;
  const called = new Set(nodes.flatMap((node) => (node.kind === 'call' ? usesOf(node) : [])).map(({ key }) => key));
  return [
    ...rules.map(({ key, args, pattern, body }) =>
      demand(consumed.has(key) ? { key, args } : undefined, [pattern, body]),
    ),
    ...predicates.flatMap((predicate) =>
      isFluent(predicate) || called.has(predicate.key)
        ? predicate.clauses.map(({ args, body }) => demand({ key: predicate.key, args }, [body]))
        : [],
    ),
    ...program.constraints.map(({ pattern, body }) => demand(undefined, pattern ? [pattern, body] : [body])),
    ...program.reactions.map((reaction) => demand(undefined, partsOfReaction(reaction))),
  ].filter(({ uses }) => uses.length > 0);
}

/** Strikes out the arguments that some clause rules out, and says whether every thing still has one. */
function narrow(columns: Map<Key, number[]>, demands: readonly Demand[]): boolean {
  for (let changed = true; changed;) {
    changed = false;
    for (const { uses, candidates } of demands) {
      const possible: Term[] = candidates.filter((variable) =>
        uses.every(({ key, args }) => columns.get(key)!.some((column) => args[column] === variable)),
      );
      if (possible.length === 0) return false;
      for (const { key, args } of uses) {
        const left = columns.get(key)!.filter((column) => possible.includes(args[column]!));
        changed ||= left.length < columns.get(key)!.length;
        columns.set(key, left);
      }
    }
  }
  return true;
}

export function partitioningOf(program: Program): Partitioning | undefined {
  const demands = demandsOf(program);
  if (demands === undefined) return undefined;
  const columns = new Map(demands.flatMap(({ uses }) => uses.map(({ key, args }) => [key, [...args.keys()]])));
  if (!narrow(columns, demands)) return undefined;
  for (const [key, left] of columns) {
    if (left.length === 1) continue;
    columns.set(key, left.slice(0, 1));
    if (!narrow(columns, demands)) return undefined;
  }
  return new Map([...columns].map(([key, [column]]) => [key, column!]));
}
