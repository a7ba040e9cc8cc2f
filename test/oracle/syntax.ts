// Questions about the syntax tree.
import type { Goal, Pattern, Predicate, Program } from '../../kb/program.ts';
import { Compound, Var, variablesOf } from '../../logic/term.ts';

export type Node = Goal | Pattern;

function remembered<K extends object, V>(compute: (key: K) => V): (key: K) => V {
  const known = new WeakMap<K, V>();
  return (key) => known.get(key) ?? known.set(key, compute(key)).get(key)!;
}

const isNode = (value: object): value is Node => 'kind' in value && 'place' in value;

/** The nodes and variables that are directly in a value. */
function contents(value: unknown): (Node | Var)[] {
  if (value instanceof Var || value instanceof Compound) return variablesOf([value]);
  if (typeof value !== 'object' || value === null) return [];
  return isNode(value) ? [value] : Object.values(value).flatMap(contents);
}

const contentsOf = remembered((node: Node) => contents(Object.values({ ...node, place: undefined })));

export const childrenOf = (node: Node) => contentsOf(node).filter((part): part is Node => !(part instanceof Var));

/** The node and all that are under it. */
export const nodesOf: (node: Node) => Node[] = remembered((node) => [node, ...childrenOf(node).flatMap(nodesOf)]);

/** In order of first appearance. */
export const variablesIn = remembered((node: Node) => {
  const variables = nodesOf(node).flatMap((each) => contentsOf(each).filter((part) => part instanceof Var));
  return [...new Set(variables)].toSorted((a, b) => a.id - b.id);
});

const except = (variables: Var[], bound: Var[]) => variables.filter((variable) => !bound.includes(variable));

/** The variables that a pattern's events bind. */
const boundBy: (pattern: Pattern) => Var[] = remembered((pattern) => {
  switch (pattern.kind) {
    case 'where':
    case 'within':
      return boundBy(pattern.pattern);
    case 'seq':
      return [...boundBy(pattern.left), ...boundBy(pattern.right)];
    case 'deadline':
      return boundBy(pattern.left);
    case 'lookback':
      return boundBy(pattern.right);
    case 'throughout':
      return variablesOf(pattern.context.args);
    default:
      return contentsOf(pattern).flatMap((part) => (part instanceof Var ? [part] : boundBy(part as Pattern)));
  }
});

/** The variables that a pattern's goals, durations and absences would take from outside, if they are bound there. */
export const readBy: (pattern: Pattern) => Var[] = remembered((pattern) => {
  switch (pattern.kind) {
    case 'where':
    case 'within':
      return [...readBy(pattern.pattern), ...except(variablesIn(pattern), boundBy(pattern))];
    case 'seq':
      return [
        ...readBy(pattern.left),
        ...except(readBy(pattern.right), boundBy(pattern.left)),
        ...except(pattern.without.flatMap(variablesIn), boundBy(pattern)),
      ];
    case 'deadline':
      return [...readBy(pattern.left), ...except(variablesIn(pattern), boundBy(pattern))];
    case 'lookback':
      return [...readBy(pattern.right), ...except(variablesIn(pattern), boundBy(pattern))];
    case 'throughout':
      return except(variablesIn(pattern), boundBy(pattern));
    default:
      return (childrenOf(pattern) as Pattern[]).flatMap(readBy);
  }
});

/** Whether it has a `times` other than in the N of a `no`. */
export const hasTimes: (node: Node) => boolean = remembered((node) => {
  const absent: readonly Node[] = 'without' in node ? node.without : 'absent' in node ? [node.absent] : [];
  return node.kind === 'times' || childrenOf(node).some((child) => !absent.includes(child) && hasTimes(child));
});

export const isFluent = ({ kind }: Predicate) => kind === 'context' || kind === 'situation';

export const fluentsOf = (program: Program) => [...program.predicates.values()].filter(isFluent);

/** Every goal and pattern of the program, in source order. */
export const allNodes = remembered(({ events, predicates, reactions, constraints }: Program) => {
  const roots = [
    ...[...events.values()].flatMap(({ rules }) => rules.flatMap((rule) => [rule.pattern, rule.body])),
    ...[...predicates.values()].flatMap(({ clauses }) => clauses.map((clause) => clause.body)),
    ...reactions.flatMap((one) => [one.pattern, one.filter, one.condition, one.steps, one.ensure, one.onFailure]),
    ...constraints.flatMap((constraint) => [constraint.pattern, constraint.body]),
  ];
  return roots.flatMap((root) => (root ? nodesOf(root) : [])).toSorted((a, b) => a.place.from - b.place.from);
});
