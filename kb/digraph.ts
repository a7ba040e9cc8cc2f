// Graph algorithms in linear time, without recursion: a program's chains of dependencies can be of any length.

type Successors<Node> = (node: Node) => Iterable<Node>;

/** Tarjan's strongly connected components, each after those that it leads to. */
export function stronglyConnected<Node>(nodes: Iterable<Node>, successors: Successors<Node>): Node[][] {
  const components: Node[][] = [];
  const open: Node[] = [];
  // A node's place in `open`, or Infinity once its component is complete.
  const places = new Map<Node, number>();
  const path: { place: number; low: number; rest: Iterator<Node> }[] = [];
  const enter = (node: Node): void => {
    places.set(node, open.length);
    path.push({ place: open.length, low: open.length, rest: successors(node)[Symbol.iterator]() });
    open.push(node);
  };
  for (const root of nodes) {
    if (!places.has(root)) enter(root);
    for (let top = path.at(-1); top !== undefined; top = path.at(-1)) {
      const next = top.rest.next();
      if (next.done !== true) {
        const place = places.get(next.value);
        if (place === undefined) enter(next.value);
        else top.low = Math.min(top.low, place);
        continue;
      }
      path.pop();
      if (top.low < top.place) {
        const parent = path.at(-1)!;
        parent.low = Math.min(parent.low, top.low);
      } else {
        const component = open.splice(top.place);
        for (const member of component) places.set(member, Infinity);
        components.push(component);
      }
    }
  }
  return components;
}

/** The roots and all that they lead to. */
export function reachable<Node>(roots: Iterable<Node>, successors: Successors<Node>): Set<Node> {
  const found = new Set(roots);
  for (const node of found) for (const next of successors(node)) found.add(next);
  return found;
}

/** A shortest path, both ends included. There must be one. */
export function shortestPath<Node>(from: Node, to: Node, successors: Successors<Node>): Node[] {
  const before = new Map([[from, from]]);
  for (const node of before.keys()) {
    if (node === to) break;
    for (const next of successors(node)) if (!before.has(next)) before.set(next, node);
  }
  const path = [to];
  for (let node = to; node !== from;) path.push((node = before.get(node)!));
  return path.toReversed();
}
