// Which predicates call which, and what state a goal depends on.
import { Compound } from '../logic/term.ts';
import { reachable, stronglyConnected } from './digraph.ts';
import { entryOf, memoised } from './memo.ts';
import type { Goal, Key, Predicate, Program } from './program.ts';
import { goalsIn, isFluent, outlinesOf, ownGoalsIn, subtermsOf, termsInOutline, type Part } from './walk.ts';

/** The predicates that a goal itself names as goals. */
export function calleesOf(goal: Goal): readonly Key[] {
  if (goal.kind === 'call') return [goal.predicate];
  return goal.kind === 'builtin' ? goal.calls : [];
}

const readsClockItself = (goal: Goal): boolean =>
  goal.kind === 'window' || goal.kind === 'weekly' || (goal.kind === 'calendar' && goal.name === 'now');

export class Dependencies {
  /** The predicates, strongly connected by calls outside patterns; each component comes after those that it calls. */
  readonly components: readonly (readonly Key[])[];
  readonly #program: Program;
  readonly #goals = new Map<Key, readonly Goal[]>();
  readonly #calls = new Map<Key, ReadonlySet<Key>>();
  readonly #componentOf = new Map<Key, readonly Key[]>();
  readonly #readsOfPredicate = new Map<Key, readonly Key[]>();
  readonly #readsOfNode = new WeakMap<Part, ReadonlySet<Key>>();
  #mentioned: readonly Key[] | undefined;
  #clockReaders: ReadonlySet<Key> | undefined;

  constructor(program: Program) {
    this.#program = program;
    for (const { key, clauses } of program.predicates.values()) {
      const goals = clauses.flatMap(({ body }) => ownGoalsIn(body));
      this.#goals.set(key, goals);
      this.#calls.set(key, new Set(goals.flatMap(calleesOf)));
    }
    this.components = stronglyConnected(program.predicates.keys(), (key) => this.calls(key));
    for (const component of this.components) for (const key of component) this.#componentOf.set(key, component);
  }

  /** The goals of a predicate's clauses, at any depth, outside patterns. */
  goalsOf(key: Key): readonly Goal[] {
    return this.#goals.get(key) ?? [];
  }

  calls(key: Key): ReadonlySet<Key> {
    return this.#calls.get(key) ?? new Set();
  }

  componentOf(key: Key): readonly Key[] {
    return this.#componentOf.get(key) ?? [key];
  }

  isRecursive(key: Key): boolean {
    return this.componentOf(key).length > 1 || this.calls(key).has(key);
  }

  /** The predicates that a goal itself may call. One that is built at run time may be any that the program names. */
  mayCall(goal: Goal): readonly Key[] {
    if (goal.kind !== 'builtin' || !goal.opaque) return calleesOf(goal);
    this.#mentioned ??= mentionedPredicates(this.#program);
    return [...goal.calls, ...this.#mentioned];
  }

  /** The dynamic predicates, fluents and windows' event types that a node's goals read, stopping at fluents. */
  reads(node: Part): ReadonlySet<Key> {
    return entryOf(this.#readsOfNode, node, () => {
      const named = new Set(goalsIn(node).flatMap((goal) => this.#consulted(goal)));
      return new Set([...named].flatMap((key) => this.#readsThrough(key)));
    });
  }

  /** Whether a node reaches `now/1`, `weekly` or a window, through fluents too. */
  readsClock(node: Part): boolean {
    const readers = (this.#clockReaders ??= this.reaching(readsClockItself));
    return goalsIn(node).some((goal) => readsClockItself(goal) || this.mayCall(goal).some((key) => readers.has(key)));
  }

  /** The predicates that have a goal that passes the test, or may call one that has; all along, only those `among`. */
  reaching(test: (goal: Goal) => boolean, among: (predicate: Predicate) => boolean = () => true): ReadonlySet<Key> {
    const callers = new Map<Key, Key[]>();
    const keys = [...this.#program.predicates.values()].filter(among).map(({ key }) => key);
    for (const key of keys) {
      for (const callee of this.goalsOf(key).flatMap((goal) => this.mayCall(goal))) {
        entryOf(callers, callee, () => []).push(key);
      }
    }
    return reachable(
      keys.filter((key) => this.goalsOf(key).some(test)),
      (key) => callers.get(key) ?? [],
    );
  }

  #consulted(goal: Goal): readonly Key[] {
    if (goal.kind === 'window') return [goal.event];
    return goal.kind === 'retract' || goal.kind === 'retractall' ? [goal.predicate] : this.mayCall(goal);
  }

  #isState(key: Key): boolean {
    const predicate = this.#program.predicates.get(key);
    return predicate === undefined || predicate.kind === 'dynamic' || isFluent(predicate);
  }

  #readsThrough(root: Key): readonly Key[] {
    const next = (key: Key): Key[] =>
      this.#isState(key) ? [] : this.goalsOf(key).flatMap((goal) => this.#consulted(goal));
    return entryOf(this.#readsOfPredicate, root, () =>
      [...reachable([root], next)].filter((key) => this.#isState(key)),
    );
  }
}

/** The predicates, other than actions, whose names occur as an atom or a functor in some argument. */
function mentionedPredicates(program: Program): Key[] {
  const predicates = [...program.predicates.values()];
  const terms = subtermsOf([
    ...outlinesOf(program).flatMap(termsInOutline),
    ...predicates.flatMap(({ facts }) => facts.flatMap(({ args }) => args)),
  ]);
  const names = new Set(terms.map((term) => (term instanceof Compound ? term.functor : term)));
  return predicates.filter(({ name, kind }) => names.has(name) && kind !== 'action').map(({ key }) => key);
}

export const dependencies: (program: Program) => Dependencies = memoised(
  (program: Program) => new Dependencies(program),
);
