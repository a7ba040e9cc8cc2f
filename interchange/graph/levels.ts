import { stronglyConnected } from '../../kb/digraph.ts';
import type { NetworkEdge, NetworkNode } from './network.ts';

type Node = Pick<NetworkNode, 'id' | 'kind'>;

function edgesBy(
  end: 'from' | 'to',
  nodes: readonly Node[],
  edges: readonly NetworkEdge[],
): Map<string, NetworkEdge[]> {
  const found = new Map(nodes.map(({ id }): [string, NetworkEdge[]] => [id, []]));
  for (const edge of edges) found.get(edge[end])!.push(edge);
  return found;
}

/** A cycle is cut where it matters least: at a change of facts, then at a mere reading, then at an `emit`. */
const CUTS: readonly ((edge: NetworkEdge) => boolean)[] = [
  ({ roles }) => roles[0] === 'changes',
  ({ roles }) => roles[0] === 'reads' || roles[0] === 'scopes' || roles[0] === 'cancels',
  ({ roles }) => roles[0] === 'emits',
];

/** All the nodes, each after those that it is built on. */
function inOrder(nodes: readonly Node[], edges: readonly NetworkEdge[]): string[] {
  const into = edgesBy('to', nodes, edges);
  const sort = (ids: readonly string[], depth: number): string[] => {
    const members = new Set(ids);
    const sources = (id: string): string[] =>
      into
        .get(id)!
        .filter((edge) => members.has(edge.from) && !CUTS.slice(0, depth).some((isCut) => isCut(edge)))
        .map(({ from }) => from);
    return stronglyConnected(ids, sources).flatMap((cycle) =>
      cycle.length === 1 || depth === CUTS.length ? cycle : sort(cycle, depth + 1),
    );
  };
  return sort([...into.keys()], 0);
}

/** Two nodes that an edge joins are never at one level. */
export function levelsOf(nodes: readonly Node[], edges: readonly NetworkEdge[]): Map<string, number> {
  const [into, outOf] = [edgesBy('to', nodes, edges), edgesBy('from', nodes, edges)];
  const kinds = new Map(nodes.map(({ id, kind }) => [id, kind]));
  const neighbours = (id: string): string[] =>
    [...into.get(id)!.map(({ from }) => from), ...outOf.get(id)!.map(({ to }) => to)].filter((other) => other !== id);
  const order = inOrder(nodes, edges);
  const levels = new Map<string, number>();
  for (const id of order) {
    levels.set(
      id,
      neighbours(id).reduce((level, other) => Math.max(level, (levels.get(other) ?? -1) + 1), 0),
    );
  }
  // Knowledge has no level of its own, so it stands just below its first use.
  for (const id of order.toReversed()) {
    if (kinds.get(id) !== 'facts' && kinds.get(id) !== 'condition') continue;
    const above = neighbours(id).flatMap((other) => (levels.get(other)! > levels.get(id)! ? levels.get(other)! : []));
    if (above.length > 0) levels.set(id, above.reduce((least, level) => Math.min(least, level)) - 1);
  }
  return levels;
}
