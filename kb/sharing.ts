// Which variables tie the parts of a clause together. Alternatives of one `or` or `;` are not tied to each other.
import { variablesOf, type Var } from '../logic/term.ts';
import { alternativesOf, termsOf, variablesIn, type Outline, type Part } from './walk.ts';

/** The variables that are in more than one of some collections. */
function repeated(collections: readonly Iterable<Var>[]): Set<Var> {
  const seen = new Set<Var>();
  const again = new Set<Var>();
  for (const variables of collections)
    for (const variable of variables) (seen.has(variable) ? again : seen).add(variable);
  return again;
}

/** For each node, its variables that the clause also uses outside it. */
export function sharedVariables({ args, parts }: Outline): ReadonlyMap<Part, readonly Var[]> {
  const shared = new Map<Part, readonly Var[]>();
  const visit = (siblings: readonly Part[], around: readonly Var[]): void => {
    const tied = repeated([new Set(around), ...siblings.map((node) => variablesIn(node))]);
    for (const node of siblings) {
      const own = variablesIn(node).filter((variable) => tied.has(variable));
      shared.set(node, own);
      for (const group of alternativesOf(node))
        if (group.length > 0) visit(group, variablesOf([...own, ...termsOf(node)]));
    }
  };
  visit(parts, variablesOf(args));
  return shared;
}

/** Completes nodes that were just made, and that nothing else holds yet. */
export function markShared(outline: Outline): void {
  for (const [node, shared] of sharedVariables(outline)) {
    if (node.kind === 'span') {
      const used = new Set([...shared, ...(node.until ? variablesIn(node.until) : [])]);
      Object.assign(node, { keys: variablesIn(node.from).filter((variable) => used.has(variable)) });
    } else if (node.kind === 'builtin' || node.kind === 'if' || (node.kind === 'or' && 'goals' in node)) {
      Object.assign(node, { shared });
    }
  }
}

/** The variables that occur in two events or windows, or are keys of `times`. */
export function joinsOf(parts: readonly Part[]): Set<Var> {
  const joins = new Set<Var>();
  const together = (siblings: readonly Part[]): Var[] => {
    const each = siblings.map(inEvents);
    for (const variable of repeated(each)) joins.add(variable);
    return each.flatMap((variables) => [...variables]);
  };
  const inEvents = (node: Part): ReadonlySet<Var> => {
    if (node.kind === 'event' || node.kind === 'began' || node.kind === 'ended' || node.kind === 'window') {
      return new Set(variablesOf(node.args));
    }
    if (node.kind === 'times') for (const key of node.keys) joins.add(key);
    return new Set(alternativesOf(node).flatMap(together));
  };
  together(parts);
  return joins;
}
