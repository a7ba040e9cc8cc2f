// What must be known, within one round, before an event type or a fluent can be worked out.
import type { Key, Pattern, Program } from '../../kb/program.ts';
import { childrenOf, isFluent, type Node, nodesOf } from './syntax.ts';

type Reach = (from: Key) => ReadonlySet<Key>;

/** All that one or more edges lead to. */
function transitive(edges: (from: Key) => Key[]): Reach {
  const known = new Map<Key, Set<Key>>();
  return (from) => {
    if (!known.has(from)) {
      const reached = new Set(edges(from));
      for (const key of reached) for (const next of edges(key)) reached.add(next);
      known.set(from, reached);
    }
    return known.get(from)!;
  };
}

const eventsIn = (pattern: Pattern) => nodesOf(pattern).flatMap((node) => (node.kind === 'event' ? [node.event] : []));

function callsIn(node: Node): Key[] {
  if (node.kind === 'call') return [node.predicate];
  return node.kind === 'span' ? [] : childrenOf(node).flatMap(callsIn);
}

export class Dependencies {
  /** The event types, in the order that the events of one position take. */
  readonly order: Key[] = [];
  readonly #program: Program;
  readonly #calls = transitive((key) => this.#bodies(key).flatMap(callsIn));
  readonly #builtFrom = transitive((key) => this.#rules(key).flatMap((rule) => eventsIn(rule.pattern)));
  readonly #needs = transitive((key) => this.#needsDirectly(key));

  constructor(program: Program) {
    this.#program = program;
    const left = [...program.events.values()].toSorted((a, b) => a.place.from - b.place.from).map(({ key }) => key);
    const waits = (key: Key, other: Key) =>
      [this.#needs, this.#builtFrom].some((reach) => reach(key).has(other) && !reach(other).has(key));
    while (left.length > 0) {
      const next = left.findIndex((key) => !left.some((other) => waits(key, other)));
      this.order.push(...left.splice(next, 1));
    }
  }

  /** The predicates that are recursive together with this one; none if it is not recursive. */
  cycleOf(key: Key): Key[] {
    return [...this.#calls(key)].filter((other) => this.#calls(other).has(key));
  }

  dependsOn(key: Key, head: Key | undefined): boolean {
    return head !== undefined && (key === head || this.#needs(key).has(head));
  }

  /** Whether a rule for `head` sees, in a window, the events of this type at its own position. */
  sees(head: Key | undefined, pattern: Pattern, event: Key): boolean {
    if (!this.dependsOn(event, head)) return true;
    if (event === head || this.#builtFrom(event).has(head!)) return false;
    return eventsIn(pattern).some((part) => part === event || this.#builtFrom(part).has(event));
  }

  #rules(key: Key) {
    return this.#program.events.get(key)?.rules ?? [];
  }

  #bodies(key: Key): Node[] {
    return this.#program.predicates.get(key)?.clauses.map((clause) => clause.body) ?? [];
  }

  #needsDirectly(key: Key): Key[] {
    const roots = [...this.#rules(key).flatMap((rule) => [rule.pattern, rule.body]), ...this.#bodies(key)];
    const nodes = new Set(roots.flatMap(nodesOf));
    // A pattern's goals read fluents as they were, but the windows of the conditions that they call are the present ones.
    const needed = this.#bodies(key).flatMap(callsIn);
    for (const node of nodes) {
      if (node.kind === 'event' || node.kind === 'window') needed.push(node.event);
      else if (node.kind === 'inside') needed.push(node.context.fluent);
      else if (node.kind === 'call' && !isFluent(this.#program.predicates.get(node.predicate)!))
        for (const called of this.#bodies(node.predicate).flatMap(nodesOf)) nodes.add(called);
    }
    return needed;
  }
}
