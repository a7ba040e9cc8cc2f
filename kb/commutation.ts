// Whether two reactions surely give the same facts, fluents, events and sends, as sets, in either order.
//
// A reaction's footprint is every access that it or its cascade may make. A change spreads forward to all that may
// notice it, so a read names only what it consults directly. Two footprints that do not clash commute.
import { sameTerm } from '../logic/order.ts';
import { Compound, Var, type Term } from '../logic/term.ts';
import { dependencies } from './graph.ts';
import { entryOf, memoised } from './memo.ts';
import type { Goal, Key, Pattern, Predicate, Program, Reaction } from './program.ts';
import { goalsIn, isFluent, nodesIn, patternsIn, type Part } from './walk.ts';

/** Accesses of one manner commute with each other, except `reorder`: a change to state that depends on order. */
type Manner = 'read' | 'add' | 'remove' | 'derive' | 'reorder';

interface Access {
  /** A predicate or event type, or a pattern for its waiting partners. */
  readonly target: Key | Pattern;
  readonly manner: Manner;
  /** Absent when any arguments are possible. */
  readonly args?: readonly Term[];
}

/** Something that happens when what it watches changes. */
interface Listener {
  readonly watches: Access;
  readonly accesses: readonly Access[];
}

type Footprint = ReadonlyMap<Access['target'], readonly Access[]>;

const WRITES: ReadonlySet<string> = new Set<Goal['kind']>(['assert', 'retract', 'retractall', 'emit']);
const STATELESS: ReadonlySet<string> = new Set<Pattern['kind']>(['event', 'began', 'ended', 'where', 'at', 'or']);
const ORDER_BLIND: ReadonlySet<string> = new Set<Goal['kind']>([
  'and',
  'or',
  'not',
  'unify',
  'compare',
  'is',
  'call',
  'builtin',
  'calendar',
  'weekly',
]);

const writers = memoised((program: Program) => dependencies(program).reaching(({ kind }) => WRITES.has(kind)));

/** Whether steps can reach `assert`, `retract`, `retractall` or `emit`. */
export function hasEffects(program: Program, steps: Goal): boolean {
  return goalsIn(steps).some(
    (goal) => WRITES.has(goal.kind) || (goal.kind === 'call' && writers(program).has(goal.predicate)),
  );
}

function mayUnify(left: readonly Term[], right: readonly Term[]): boolean {
  const pending = left.map((term, index): [Term, Term] => [term, right[index]!]);
  for (const [a, b] of pending) {
    if (a instanceof Var || b instanceof Var) continue;
    if (a instanceof Compound && b instanceof Compound) {
      if (a.functor !== b.functor || a.args.length !== b.args.length) return false;
      a.args.forEach((arg, index) => pending.push([arg, b.args[index]!]));
    } else if (!sameTerm(a, b)) return false;
  }
  return true;
}

const overlap = (a: Access, b: Access): boolean => !a.args || !b.args || mayUnify(a.args, b.args);

const clash = (a: Access, b: Access): boolean => (a.manner !== b.manner || a.manner === 'reorder') && overlap(a, b);

function accessesOfGoal(program: Program, goal: Goal): Access[] {
  switch (goal.kind) {
    case 'call':
      return [{ target: goal.predicate, manner: 'read', args: goal.args }];
    case 'window':
      return [{ target: goal.event, manner: 'read', args: goal.args }];
    case 'emit':
      return [{ target: goal.event, manner: 'add', args: goal.args }];
    case 'assert':
      return [{ target: goal.predicate, manner: 'add', args: goal.args }];
    case 'retractall':
      return [{ target: goal.predicate, manner: 'remove', args: goal.args }];
    case 'retract':
      return (['read', 'remove'] as const).map((manner) => ({ target: goal.predicate, manner, args: goal.args }));
    default:
      return dependencies(program)
        .mayCall(goal)
        .map((target) => ({ target, manner: 'read' }));
  }
}

const accessesOf = (program: Program, parts: readonly (Part | undefined)[]): Access[] =>
  parts.flatMap((part) => (part ? goalsIn(part) : [])).flatMap((goal) => accessesOfGoal(program, goal));

const accessesOfRun = (program: Program, { condition, steps, ensure, onFailure }: Reaction): Access[] =>
  accessesOf(program, [condition, steps, ensure, onFailure]);

/** The events and fluents that feed the patterns in a node. */
function sourcesOf(node: Part): Access[] {
  return nodesIn(node).flatMap((part): Access[] => {
    if (part.kind === 'event') return [{ target: part.event, manner: 'read', args: part.args }];
    const term = 'context' in part ? part.context : 'fluent' in part ? part : undefined;
    return term ? [{ target: term.fluent, manner: 'read', args: term.args }] : [];
  });
}

/** Whether a fluent's value depends on the sets of facts and fluents alone, and not on the order that they came in. */
function isOrderBlind(program: Program, { key }: Predicate): boolean {
  const graph = dependencies(program);
  const isStored = (callee: Key): boolean => !['condition', 'helper'].includes(program.predicates.get(callee)!.kind);
  return graph
    .goalsOf(key)
    .every(
      (goal) =>
        ORDER_BLIND.has(goal.kind) && graph.mayCall(goal).every((callee) => goal.kind === 'call' && isStored(callee)),
    );
}

const listenersOf = memoised((program: Program) => {
  const listeners = new Map<Access['target'], Listener[]>();
  const listen = (watched: readonly Access[], accesses: readonly Access[]): void => {
    for (const watches of watched) entryOf(listeners, watches.target, () => []).push({ watches, accesses });
  };
  const onMatch = (pattern: Pattern, filter: Goal | undefined, consequences: readonly Access[]): void => {
    const sources = sourcesOf(pattern);
    const waits = patternsIn(pattern).some(({ kind }) => !STATELESS.has(kind));
    listen(sources, [
      // Whether a change gives an edge depends on what held before it.
      ...sources.filter(({ target }) => typeof target === 'string' && program.predicates.has(target)),
      ...(waits ? [{ target: pattern, manner: 'reorder' } as const] : []),
      ...accessesOf(program, [pattern, filter]),
      ...consequences,
    ]);
  };

  for (const { key, rules } of program.events.values()) {
    for (const { pattern, body, args } of rules) onMatch(pattern, body, [{ target: key, manner: 'add', args }]);
  }
  for (const reaction of program.reactions)
    onMatch(reaction.pattern, reaction.filter, accessesOfRun(program, reaction));
  for (const { pattern, body } of program.constraints) {
    const reads = accessesOf(program, [body]);
    if (pattern) onMatch(pattern, body, []);
    else listen(reads, reads);
  }
  for (const predicate of program.predicates.values()) {
    if (predicate.kind === 'action') continue;
    const manner = isFluent(predicate) && !isOrderBlind(program, predicate) ? 'reorder' : 'derive';
    const change: Access = { target: predicate.key, manner };
    for (const goal of dependencies(program).goalsOf(predicate.key)) {
      if (goal.kind !== 'span') listen(accessesOfGoal(program, goal), [change]);
      else for (const pattern of [goal.from, goal.until]) if (pattern) onMatch(pattern, undefined, [change]);
    }
  }
  return listeners;
});

function footprintOf(program: Program, reaction: Reaction): Footprint {
  const footprint = new Map<Access['target'], Access[]>();
  const accesses = new Set(accessesOfRun(program, reaction));
  const followed = new Set<readonly unknown[]>();
  const follow = (cause: readonly unknown[], effects: () => readonly Access[]): void => {
    if (followed.has(cause)) return;
    followed.add(cause);
    for (const effect of effects()) accesses.add(effect);
  };
  for (const access of accesses) {
    const callee = typeof access.target === 'string' ? program.predicates.get(access.target) : undefined;
    if (callee?.kind === 'action') {
      follow(callee.clauses, () =>
        accessesOf(
          program,
          callee.clauses.map(({ body }) => body),
        ),
      );
      continue;
    }
    entryOf(footprint, access.target, () => []).push(access);
    if (access.manner === 'read') continue;
    for (const listener of listenersOf(program).get(access.target) ?? []) {
      if (overlap(access, listener.watches)) follow(listener.accesses, () => listener.accesses);
    }
  }
  return footprint;
}

const verdicts = memoised((program: Program) => {
  const footprint = memoised((reaction: Reaction) => footprintOf(program, reaction));
  return memoised((a: Reaction) =>
    memoised((b: Reaction) =>
      [...footprint(a)].every(([target, own]) =>
        (footprint(b).get(target) ?? []).every((other) => !own.some((access) => clash(access, other))),
      ),
    ),
  );
});

export const knownToCommute = (program: Program, a: Reaction, b: Reaction): boolean => verdicts(program)(a)(b);
