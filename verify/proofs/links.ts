// What an arc of the triggering graph does to values: from those of the signal that comes in to those that go out.
import { entryOf } from '../../kb/memo.ts';
import type { Signal } from '../signals.ts';
import { and, type Formula, or, renamed, TRUE } from '../smt/formula.ts';
import type { Value } from '../smt/symbols.ts';
import { calculate } from '../symbolic/arithmetic.ts';
import { assume, type Effect, isBound, type Path, startIn, valuesOf } from '../symbolic/path.ts';
import { isPossible, match } from '../symbolic/patterns.ts';
import { afterRound, enabled, roundOf, runs, triggers, wholeRound } from '../symbolic/transitions.ts';
import { type Arc, ROLLED_BACK, VIOLATED } from '../triggering.ts';
import { sightings } from './occasions.ts';
import type { Prover } from './prover.ts';

/** One way to go along an arc. */
export interface Link {
  readonly arc: Arc;
  readonly condition: Formula;
  readonly ins: readonly Value[];
  readonly outs: readonly Value[];
  /** The run of a reaction's steps that it is part of. */
  readonly run?: Path;
}

export const effectsOf = ({ run }: Link): readonly Effect[] => run?.effects ?? [];

export class Links {
  readonly #prover: Prover;
  readonly #ins = new Map<Signal, Value[]>();
  readonly #runs = new Map<string, Path[]>();

  constructor(prover: Prover) {
    this.#prover = prover;
  }

  /** Links from one signal share the variables of its values. */
  of(arc: Arc): Link[] {
    const prover = this.#prover;
    const { setting, present } = prover;
    const { symbols, signals, program } = setting;
    const { from, to, reaction, timer } = arc;
    const ins = entryOf(this.#ins, from, () => symbols.several(signals.arityOf(from)));
    const [start] = assume(startIn(present), isPossible(setting, from, ins));
    if (!start) return [];
    const round = roundOf(setting, from, ins);
    const link = (condition: Formula, outs: readonly Value[], run?: Path): Link => ({ arc, condition, ins, outs, run });

    if (reaction && to === ROLLED_BACK) {
      if (prover.isInfallible(reaction)) return [];
      const ready = enabled(setting, reaction, triggers(setting, reaction, start, round));
      return ready.map(({ condition }) => link(condition, [symbols.literal(reaction.name), symbols.fresh()]));
    }
    if (reaction) {
      const paths = entryOf(this.#runs, `${from} ${symbols.id(reaction)}`, () =>
        runs(setting, reaction, triggers(setting, reaction, start, round)),
      );
      return paths.flatMap((path) =>
        sightings(prover, { by: reaction, path }, to).map(({ args, guard }) =>
          link(and(path.condition, guard), args, path),
        ),
      );
    }
    if (to === VIOLATED) {
      return program.constraints
        .filter((constraint) => prover.graph.concerns(constraint, from) && !prover.invariants?.includes(constraint))
        .map(({ name, args }) => {
          const head = args.length === 0 ? symbols.literal(name) : symbols.compound(name, symbols.several(args.length));
          return link(start.condition, [head]);
        });
    }
    if (timer) {
      return match(setting, timer.pattern, startIn(undefined), round).map((path) => {
        const isInstant = isBound(path, [timer.delay])
          ? `(< ${calculate(setting, path, timer.delay).value} 1.0)`
          : TRUE;
        const [outs] = valuesOf(setting, path, signals.deadlineOf(to)?.variables ?? []);
        return link(and(start.condition, path.condition, isInstant), outs);
      });
    }
    if (!signals.edges.has(to)) return [link(start.condition, [])];
    const whole = wholeRound(setting, from, ins, present);
    const path = { ...start, world: afterRound(setting, whole, present) };
    return sightings(prover, { by: whole, path }, to).map(({ args, guard }) => link(and(start.condition, guard), args));
  }

  /** Whether no one signal can go along both, in whatever states. */
  excludeEachOther(a: Link, b: Link): boolean {
    const prover = this.#prover;
    const [first, second] = [a, b].map(({ condition }, copy) => renamed(prover.assuming(condition), copy));
    return prover.isAbsurd(
      and(first!, second!, ...a.ins.map((value) => `(= ${renamed(value, 0)} ${renamed(value, 1)})`)),
    );
  }

  /** Whether no chain can go through one link of each set in turn. Nothing is assumed of the states between. */
  isBroken(chain: readonly (readonly Link[])[]): boolean {
    const prover = this.#prover;
    const { symbols } = prover.setting;
    const width = Math.max(...chain.flat().flatMap(({ ins, outs }) => [ins.length, outs.length]));
    const [before, after] = [symbols.several(width + 1), symbols.several(width + 1)];
    const carries = (signal: Signal, values: readonly Value[], slots: readonly Value[]): Formula =>
      symbols.allEqual([symbols.literal(signal), ...values], slots);
    const stages = chain.map((links) =>
      or(
        ...links.map(({ arc, condition, ins, outs }) =>
          and(condition, carries(arc.from, ins, before), carries(arc.to, outs, after)),
        ),
      ),
    );
    const joints = chain.slice(1).map((_, index) =>
      symbols.allEqual(
        after.map((slot) => renamed(slot, index)),
        before.map((slot) => renamed(slot, index + 1)),
      ),
    );
    return prover.isAbsurd(and(...stages.map((stage, index) => renamed(prover.assuming(stage), index)), ...joints));
  }
}
