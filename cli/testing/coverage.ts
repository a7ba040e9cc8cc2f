// Finds the clauses that never fire, by running a copy of the program in which every firing leaves a record.
import type { OutputRecord } from '../../engine/records.ts';
import type { Reason } from '../../engine/runtime/reason.ts';
import { reasonsOfRecords } from '../../engine/runtime/reporting.ts';
import { runsInSolver } from '../../kb/modes.ts';
import { reachable } from '../../kb/digraph.ts';
import type { Goal, Key, Predicate, Program } from '../../kb/program.ts';
import { childrenOf, isFluent, type Part } from '../../kb/walk.ts';
import type { Place } from '../../logic/source.ts';
import { indicator } from '../../logic/term.ts';

/** The predicates whose solutions a match or a solution of this node rests on. What must be absent is no part of it. */
function groundsOf(node: Part): Key[] {
  switch (node.kind) {
    case 'call':
      return [node.predicate];
    case 'not':
    case 'throughout':
    case 'aggregate':
    case 'findall':
    case 'forall':
      return [];
    case 'span':
      return groundsOf(node.from);
    case 'seq':
      return [node.left, node.right].flatMap(groundsOf);
    case 'deadline':
      return groundsOf(node.left);
    case 'lookback':
      return groundsOf(node.right);
    default:
      return childrenOf(node).flatMap(groundsOf);
  }
}

/** The conditions that would show in some record's derivation if they held. Of others, nothing can be said. */
function visibleConditions(program: Program): Predicate[] {
  const predicates = [...program.predicates.values()];
  const bodies = (predicate: Predicate): Goal[] =>
    runsInSolver(program, predicate) ? [] : predicate.clauses.map(({ body }) => body);
  const roots = [
    ...[...program.events.values()].flatMap(({ rules }) => rules.flatMap(({ pattern, body }) => [pattern, body])),
    ...predicates.filter(isFluent).flatMap(bodies),
    ...program.reactions.flatMap(({ pattern, filter, condition, steps }) => [pattern, filter, condition, steps]),
  ];
  const used = reachable(roots.flatMap(groundsOf), (key) => bodies(program.predicates.get(key)!).flatMap(groundsOf));
  return predicates.filter((one) => one.kind === 'condition' && used.has(one.key) && !runsInSolver(program, one));
}

export class Coverage {
  /** To be run with `explain`. */
  readonly program: Program;
  readonly #unfired = new Set<Place>();
  /** By the type of the record that each gives. */
  readonly #probes = new Map<string, Place>();
  readonly #seen = new WeakSet<Reason>();

  constructor(program: Program) {
    const events = [...program.events.values()].map((type) => ({ ...type, reported: !type.raised }));
    const predicates = [...program.predicates.values()].flatMap((predicate) => this.#probed(predicate));
    const reactions = program.reactions.map((reaction) => ({
      ...reaction,
      steps: this.#thenProbe(reaction.steps, reaction.place),
    }));
    const traced = [...events.map(({ rules }) => rules), ...visibleConditions(program).map(({ clauses }) => clauses)];
    for (const { place } of traced.flat()) this.#unfired.add(place);
    this.program = {
      ...program,
      events: new Map(events.map((type) => [type.key, type])),
      predicates: new Map(predicates.map((predicate) => [predicate.key, predicate])),
      reactions,
    };
  }

  /** In source order. */
  get unfired(): Place[] {
    return [...this.#unfired].sort((a, b) => a.source.file.localeCompare(b.source.file) || a.from - b.from);
  }

  note(record: OutputRecord): void {
    if ('type' in record) this.#unfired.delete(this.#probes.get(record.type)!);
    const pending = [reasonsOfRecords.get(record)];
    for (let why = pending.pop(); why !== undefined; why = pending.pop()) {
      if (this.#seen.has(why)) continue;
      this.#seen.add(why);
      // A recursive fluent's reasons name its first clause, whichever held, so fluents have probes instead.
      if (why.kind !== 'fluent') this.#unfired.delete(why.place!);
      for (const member of why.members) pending.push(member);
    }
  }

  #probe(place: Place): string {
    const name = `$fired ${this.#probes.size}`;
    this.#probes.set(name, place);
    this.#unfired.add(place);
    return name;
  }

  #thenProbe(steps: Goal, place: Place): Goal {
    const message = this.#probe(place);
    return { kind: 'and', place, goals: [steps, { kind: 'send', place, channel: message, message }] };
  }

  /** Each clause of a fluent gets a fluent of its own, as it may come to hold when another already does. */
  #probed(predicate: Predicate): Predicate[] {
    const { kind, arity, clauses } = predicate;
    if (kind === 'action') {
      const probed = clauses.map((clause) => ({ ...clause, body: this.#thenProbe(clause.body, clause.place) }));
      return [{ ...predicate, clauses: probed }];
    }
    if (!isFluent(predicate)) return [predicate];
    const copies = clauses.map((clause) => {
      const name = this.#probe(clause.place);
      return { ...predicate, name, key: indicator(name, arity), reported: true, clauses: [clause] };
    });
    return [predicate, ...copies];
  }
}
