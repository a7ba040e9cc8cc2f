// The ways in which matches of two reactions can be ready together, with what links their values.
import type { Reaction } from '../../kb/program.ts';
import type { Signal } from '../signals.ts';
import { type Formula, TRUE } from '../smt/formula.ts';
import type { Value } from '../smt/symbols.ts';
import { fluentHolds } from '../symbolic/goals.ts';
import { assume, conditionOf, type Path, startIn } from '../symbolic/path.ts';
import { instanceOf } from '../symbolic/steps.ts';
import { edgeBetween, roundOf, triggers } from '../symbolic/transitions.ts';
import { World } from '../symbolic/world.ts';
import type { Origin, Race } from '../triggering.ts';
import { type Transition, transitionsBy } from './invariants.ts';
import type { Prover } from './prover.ts';

/** Each pair has a match of either reaction, in the `later` world. */
export type Occasion = readonly (readonly [Path, Path])[];

interface Sighting {
  readonly args: readonly Value[];
  readonly guard: Formula;
}

/** Each time that a transition itself gives a signal. */
export function sightings(
  { setting, present }: Prover,
  { by, path }: Pick<Transition, 'by' | 'path'>,
  signal: Signal,
): Sighting[] {
  if (setting.signals.edges.has(signal)) {
    const args = setting.symbols.several(setting.signals.arityOf(signal));
    return [{ args, guard: edgeBetween(setting, signal, args, present, path.world!) }];
  }
  if ('signal' in by) return by.signal === signal ? [{ args: by.args, guard: TRUE }] : [];
  return path.effects
    .filter(({ goal }) => goal.kind === 'emit' && goal.event === signal)
    .map((effect) => instanceOf(setting, effect));
}

function occasionsFrom(prover: Prover, origin: Origin, pair: Race['pair']): Occasion[] {
  const { setting, graph } = prover;
  const { symbols, signals, program } = setting;
  const [given, echoes] = [graph.given(origin), graph.echoes(origin)];
  const anyTime = (signal: Signal): Sighting => ({ args: symbols.several(signals.arityOf(signal)), guard: TRUE });
  const atStart = (signal: Signal): Sighting[] => {
    const { args } = anyTime(signal);
    const start = startIn(World.initial(symbols, program));
    return [{ args, guard: conditionOf(fluentHolds(setting, signals.edges.get(signal)!.fluent, args, start)) }];
  };
  const occasion = (condition: Formula, seen: (signal: Signal) => Sighting[]): Occasion => {
    const matches = (reaction: Reaction): Path[] =>
      [...signals.endsOf(reaction.pattern)].flatMap((signal) =>
        (echoes.has(signal) ? [anyTime(signal)] : given.includes(signal) ? seen(signal) : []).flatMap(
          ({ args, guard }) =>
            assume(startIn(prover.later), condition, guard).flatMap((path) =>
              triggers(setting, reaction, path, roundOf(setting, signal, args)),
            ),
        ),
      );
    return paired(matches(pair[0]), matches(pair[1]));
  };
  if (origin === 'start') return [occasion(TRUE, atStart)];
  return transitionsBy(setting, 'signal' in origin ? origin.signal : origin).map((transition) =>
    occasion(transition.path.condition, (signal) => sightings(prover, transition, signal)),
  );
}

const paired = (as: readonly Path[], bs: readonly Path[]): Occasion =>
  as.flatMap((a) =>
    bs.flatMap((b) =>
      assume(a, b.condition).map(
        ({ condition }) =>
          [
            { ...a, condition },
            { ...b, condition },
          ] as const,
      ),
    ),
  );

export function occasionsOf(prover: Prover, { pair, origins }: Race): Occasion[] {
  if (origins) return origins.flatMap((origin) => occasionsFrom(prover, origin, pair));
  const [as, bs] = pair.map((reaction) => triggers(prover.setting, reaction, startIn(prover.later)));
  return [paired(as!, bs!)];
}
