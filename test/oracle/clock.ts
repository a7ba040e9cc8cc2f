// Puts inputs, ticks, deadlines and expiries in their order, and makes a step of each.
import type { PatternOf } from '../../kb/program.ts';
import { fromValue } from '../../logic/json.ts';
import { distinct } from './bindings.ts';
import { tickFrom, weeklyEdgeAfter } from './calendar.ts';
import { hasRunOut, openings, spansOf } from './fluents.ts';
import { justAfter, lineage, type Occurrence, type Point, type Round, tickSource } from './history.ts';
import { standingViolations, unlessFault } from './legality.ts';
import { type Deadline, type Owner, scopeOf } from './matches.ts';
import { matchesOf } from './patterns.ts';
import { type Cause, settle } from './rounds.ts';
import { type Run, Undetermined } from './run.ts';
import { allNodes, nodesOf } from './syntax.ts';
import { step } from './transaction.ts';
import type { World } from './world.ts';

export interface Input {
  readonly time: number;
  readonly type?: string;
  readonly $start?: number;
  readonly $id?: string;
  readonly $caused_by?: readonly string[];
  readonly [field: string]: unknown;
}

interface Tick {
  readonly pattern: PatternOf<'every' | 'cron'>;
  start: Point;
  due: number;
}

interface Timer {
  readonly due: number;
  /** Whether it comes before the inputs of its millisecond. */
  readonly early: boolean;
  readonly fire: () => void;
}

export class Clock {
  readonly #run: Run;
  readonly #ticks: Tick[];
  /** The clauses whose patterns can set a deadline, in the order that one round comes to them. */
  readonly #owners: Owner[];
  readonly #byId = new Map<string, Occurrence>();
  #weeklyEdge: number;
  #world: World;
  #due?: { round: Round; deadlines: readonly Deadline[] };

  /** Starts at the time of the first input. */
  constructor(run: Run, time: number) {
    const { program } = run;
    const facts = new Map([...program.predicates].map(([key, { facts: all }]) => [key, all.map(({ args }) => args)]));
    const nothing = { records: [], effects: [], breaches: [], triggers: [], raised: [], undetected: [] };
    const empty = { ...nothing, facts, time, detected: time, byClock: false };
    const start = settle(run, empty, {});
    if (
      [start.round!.line[0], start.round].some(
        (round) => unlessFault(() => standingViolations(run, { ...start, round }))?.length !== 0,
      )
    )
      throw new Undetermined('the starting state is illegal');

    this.#run = run;
    const owners: Owner[] = [
      ...run.dependencies.order.flatMap((head) => program.events.get(head)!.rules.map((rule) => ({ ...rule, head }))),
      ...spansOf(run).flatMap(({ from, until }) => (until ? [from, until] : [from])),
      ...program.constraints.flatMap(({ pattern, joins }) => (pattern ? [{ pattern, joins }] : [])),
      ...program.reactions,
    ];
    this.#owners = owners.filter(({ pattern }) => nodesOf(pattern).some(({ kind }) => kind === 'deadline'));
    this.#world = empty;
    this.#step(time, {});
    this.#weeklyEdge = this.#nextWeeklyEdge();
    const ticks = allNodes(program).filter((node) => node.kind === 'every' || node.kind === 'cron');
    this.#ticks = distinct(ticks, tickSource).map((pattern) => ({
      pattern,
      start: justAfter(this.#world.round!),
      due: tickFrom(pattern, time, program.zone),
    }));
  }

  push(input: Input): void {
    const { time, $start = time, $id, $caused_by = [] } = input;
    this.#fireWhile(time, ({ due, early }) => due < time || (due === time && early));
    this.#detect(time);
    const type = [...this.#run.program.events.values()].find((each) => each.input && each.name === input.type);
    if (!type) return;
    const { index } = this.#world.round!;
    const event = {
      source: type.key,
      args: type.input!.fields.map(({ name }) => fromValue(input[name])),
      start: $start < time ? { time: $start, index: Infinity } : undefined,
      ancestors: lineage($caused_by.flatMap((id) => this.#byId.get(id) ?? [])),
    };
    this.#step(time, { events: [event] });
    const occurrence = this.#world.round!.line[index + 1]?.events(type.key)[0];
    if ($id !== undefined && occurrence) this.#byId.set($id, occurrence);
  }

  finish(): World {
    const time = this.#world.detected;
    do {
      this.#detect(time);
      this.#fireWhile(time, ({ due }) => due <= time);
    } while (this.#world.undetected.length > 0);
    return this.#world;
  }

  /** A deadline that is already past follows at once. */
  #step(time: number, cause: Cause, byClock = false): void {
    this.#world = step(this.#run, { ...this.#world, time, byClock }, cause);
    const [next] = this.#deadlines();
    if (next && next.due < time) this.#step(time, { deadline: next.id }, byClock);
  }

  #detect(time: number): void {
    const events = this.#run.note('detected later', [...this.#world.undetected]);
    this.#world = { ...this.#world, undetected: [] };
    for (const event of events) this.#step(time, { events: [event] });
  }

  #fireWhile(detected: number, isDue: (timer: Timer) => boolean): void {
    this.#world = { ...this.#world, detected };
    for (;;) {
      const next = this.#timers().reduce((first, timer) => (timer.due < first.due ? timer : first));
      if (!isDue(next)) return;
      next.fire();
    }
  }

  /** In the order that they take within a millisecond. */
  #timers(): Timer[] {
    const timer = (due: number, early: boolean, cause: Cause, then?: (position: Point) => void): Timer => ({
      due,
      early,
      fire: () => {
        const index = this.#world.round!.index + 1;
        this.#step(due, cause, true);
        then?.({ time: due, index });
      },
    });
    return [
      timer(this.#weeklyEdge, true, {}, () => (this.#weeklyEdge = this.#nextWeeklyEdge())),
      ...this.#ticks.map((tick) =>
        timer(
          tick.due,
          true,
          { events: [{ source: tickSource(tick.pattern), args: [], start: tick.start }] },
          (position) => {
            tick.start = justAfter(position);
            tick.due = tickFrom(tick.pattern, tick.due + 1, this.#run.program.zone);
          },
        ),
      ),
      ...this.#deadlines().map(({ due, id }) => timer(due, false, { deadline: id })),
      timer(this.#nextExpiry(), false, { expiry: true }),
    ];
  }

  #nextWeeklyEdge(): number {
    const { program } = this.#run;
    const weeklies = allNodes(program).filter((node) => node.kind === 'weekly');
    return Math.min(...weeklies.map((weekly) => weeklyEdgeAfter(weekly, this.#world.time, program.zone)));
  }

  /** Of the deadlines that are due first, those that were set first. */
  #deadlines(): readonly Deadline[] {
    if (this.#due?.round !== this.#world.round)
      this.#due = { round: this.#world.round!, deadlines: this.#findDeadlines() };
    return this.#due!.deadlines;
  }

  #findDeadlines(): readonly Deadline[] {
    const pending: Deadline[] = [];
    for (const owner of this.#owners)
      matchesOf(owner.pattern, { ...scopeOf(this.#run, this.#world.round!, owner), upTo: Infinity, pending });
    const [first] = pending.toSorted((a, b) => a.due - b.due || a.set - b.set);
    const tied = pending.filter(({ due, set }) => due === first!.due && set === first!.set);
    return this.#run.anyOrder('order of the deadlines that one round sets', tied);
  }

  #nextExpiry(): number {
    const round = this.#world.round!;
    const lasting = spansOf(this.#run)
      .filter(({ goal }) => goal.lasting !== undefined)
      .flatMap((span) => openings(span, this.#run, round))
      .filter((opening) => !hasRunOut(opening, round.line));
    const leaving = allNodes(this.#run.program).flatMap((node) => {
      if (node.kind !== 'window' || node.window.kind !== 'last') return [];
      const { duration } = node.window;
      return round.line.filter((each) => each.events(node.event).length > 0).map(({ time }) => time + duration);
    });
    return Math.min(...lasting.map(({ due }) => due), ...leaving.filter((time) => time > round.expired));
  }
}
