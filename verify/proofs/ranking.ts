// Ranking functions: something that no link of a cycle increases, and that some links use up.
import type { Key, Reaction } from '../../kb/program.ts';
import { around, flowsOf, numbersOf } from '../flows.ts';
import type { Signal } from '../signals.ts';
import { firstPassing, type Formula, not, or, real } from '../smt/formula.ts';
import type { Value } from '../smt/symbols.ts';
import { type Effect, groundValue, type Path } from '../symbolic/path.ts';
import { transitionsBy } from './invariants.ts';
import { effectsOf, type Link } from './links.ts';
import type { Prover } from './prover.ts';

export interface Ranking {
  /** What runs out. */
  readonly measure: string;
  readonly strict: readonly Link[];
  /** The most strict links in one chain; Infinity if that is finite, but depends on the input. */
  readonly steps: number;
  /** Whether `steps` also bounds the strict links of all the branches of a cascade together. */
  readonly isShared: boolean;
}

/** A number before and after a link, signed so that it falls. */
interface Change {
  readonly condition: Formula;
  readonly before: string;
  readonly after: string;
}

const MOST_ASSIGNMENTS = 32;
const MOST_LISTED = 100;
const FRACTIONS = [2 ** -20, 2 ** -10, 2 ** -7, 2 ** -4, 0.25, 0.5, 0.99, 1];

const signed = (sign: number, value: Value): string => `(* ${real(sign)} (value ${value}))`;

const neverRises = (prover: Prover, { condition, before, after }: Change): boolean =>
  prover.isImpossible(condition, `(> ${after} ${before})`);

/** Which of the changes fall towards a floor, and how often they can. */
function descent(
  prover: Prover,
  changes: readonly Change[],
  constants: readonly number[],
): { strict: Change[]; steps: number } {
  const always = (some: readonly Change[], claim: (change: Change) => Formula): boolean =>
    some.every((change) => prover.isImpossible(change.condition, not(claim(change))));
  const marks = around([0, ...constants, ...constants.map((constant) => -constant)]);
  const best = (options: readonly number[], holds: (option: number) => boolean): number | undefined =>
    options[firstPassing(0, options.length, (index) => holds(options[index]!))];
  const fallsBy =
    (step: number) =>
    ({ before, after }: Change) =>
      `(<= ${after} (- ${before} ${real(step)}))`;
  const isAbove =
    (floor: number) =>
    ({ before }: Change) =>
      `(>= ${before} ${real(floor)})`;
  const strict = changes.filter(
    (change) => always([change], fallsBy(FRACTIONS[0]!)) && always([change], isAbove(marks[0]!)),
  );
  if (strict.length === 0) return { strict, steps: 0 };

  const sizes = constants
    .flatMap((constant) => [Math.abs(constant), Math.abs(constant) * 0.99])
    .filter((size) => size > 1);
  const step = best(
    [...FRACTIONS, ...sizes].toSorted((a, b) => b - a),
    (size) => always(strict, fallsBy(size)),
  )!;
  const floor = best(marks.toReversed(), (mark) => always(strict, isAbove(mark)))!;
  const top = best(marks, (mark) => always(strict, ({ before }) => `(<= ${before} ${real(mark)})`)) ?? Infinity;
  const shrinks = floor > 0 && always(strict, ({ before, after }) => `(<= ${after} (* 0.6 ${before}))`);
  const steps = Math.min((top - floor) / step, shrinks ? Math.log(top / floor) / -Math.log(0.6) : Infinity);
  return { strict, steps: Math.max(0, Math.floor(steps)) + 1 };
}

function constantsFor({ setting: { program } }: Prover, columns: readonly [Key, number][]): number[] {
  const flows = flowsOf(program);
  return [
    ...new Set([...columns.flatMap(([key, index]) => numbersOf(flows.column(key, index))), ...flows.thresholds]),
  ].slice(0, MOST_LISTED);
}

function* byArgument(prover: Prover, links: readonly Link[]): Generator<Ranking> {
  const arities = new Map(links.map(({ arc, ins }) => [arc.from, ins.length]));
  const assignments = [...arities].reduce<Map<Signal, number>[]>(
    (some, [signal, arity]) =>
      some
        .flatMap((chosen) => Array.from({ length: arity }, (_, index) => new Map(chosen).set(signal, index)))
        .slice(0, MOST_ASSIGNMENTS),
    [new Map()],
  );
  for (const columns of assignments) {
    for (const sign of [1, -1]) {
      const changes = links.map(({ arc, condition, ins, outs }) => ({
        condition,
        before: signed(sign, ins[columns.get(arc.from)!]!),
        after: signed(sign, outs[columns.get(arc.to)!]!),
      }));
      if (!changes.every((change) => neverRises(prover, change))) continue;
      const { strict, steps } = descent(prover, changes, constantsFor(prover, [...columns]));
      const [signal, column] = [...columns][0]!;
      yield {
        measure: `argument ${column + 1} of ${signal} ${sign > 0 ? 'falls' : 'rises'} to a bound`,
        strict: links.filter((_, index) => strict.includes(changes[index]!)),
        steps,
        isShared: false,
      };
    }
  }
}

const on = (effects: readonly Effect[], key: Key, kind?: string): Effect[] =>
  effects.filter(
    ({ goal }) => 'predicate' in goal && goal.predicate === key && (kind === undefined || goal.kind === kind),
  );

/** The reactions that can run between two links of a chain: all but those that only an input sets off, at once. */
function interlopers({ setting: { program, signals }, graph }: Prover): Reaction[] {
  const triggered = new Set(signals.all.flatMap((signal) => graph.arcs(signal)).map(({ to }) => to));
  return program.reactions.filter(
    ({ pattern, coupling }) =>
      coupling !== 'immediate' || [...signals.endsOf(pattern)].some((signal) => triggered.has(signal)),
  );
}

/** Whether these links all act on a fact that the same constants, or the same unchanging arguments, pick out. */
function staysOnOneKey(prover: Prover, links: readonly Link[], keys: ReadonlyMap<Link, readonly Value[]>): boolean {
  const { symbols } = prover.setting;
  const [[first, key]] = [...keys] as [[Link, Value[]]];
  return key.every((value, column) => {
    if ([...keys.values()].every((other) => other[column] === value && !value.includes('$'))) return true;
    const index = first.ins.indexOf(value);
    return (
      [...keys].every(([{ ins }, other]) => other[column] === ins[index]) &&
      links.every(
        ({ condition, ins, outs }) =>
          index in ins &&
          index in outs &&
          prover.isImpossible(condition, not(symbols.equal(ins[index]!, outs[index]!))),
      )
    );
  });
}

function* byFacts(prover: Prover, links: readonly Link[], key: Key): Generator<Ranking> {
  const { setting, present } = prover;
  const { program, signals, symbols } = setting;
  const { arity, facts } = program.predicates.get(key)!;
  const others = interlopers(prover)
    .filter((reaction) => signals.writes(reaction).has(key))
    .flatMap((reaction) => transitionsBy(setting, reaction).map(({ path }) => path));
  const width = prover.invariants?.keyWidth(key) ?? arity;
  // A reaction to the input can start the count afresh, once, before the deferred and decoupled ones run.
  const rounds = links.some(({ arc }) => arc.reaction?.coupling !== 'immediate') ? 2 : 1;
  const ranking = (
    measure: string,
    used: ReadonlyMap<Link, Effect>,
    each: number,
    most: number,
    keyed = width,
  ): Ranking => {
    const keys = new Map([...used].map(([link, { args }]) => [link, args.slice(0, keyed)]));
    const count = used.size > 0 && staysOnOneKey(prover, links, keys) ? 1 : most;
    return { measure, strict: [...used.keys()], steps: rounds * each * count, isShared: true };
  };
  const using = (pick: (link: Link) => Effect | undefined): Map<Link, Effect> =>
    new Map(
      links.flatMap((link) =>
        [pick(link)].flatMap((effect) => (effect && !effect.each ? [[link, effect] as const] : [])),
      ),
    );
  const isWritten = (kind: string): boolean => others.some(({ effects }) => on(effects, key, kind).length > 0);
  const isEverAsserted = program.reactions.some((reaction) =>
    transitionsBy(setting, reaction).some(({ path }) => on(path.effects, key, 'assert').length > 0),
  );

  if (!isWritten('assert')) {
    const used = using((link) => on(effectsOf(link), key, 'retract')[0]);
    yield ranking(`each turn takes away a fact of ${key}`, used, 1, isEverAsserted ? Infinity : facts.length);
  } else if (!isWritten('retract') && !isWritten('retractall')) {
    const used = using((link) =>
      on(effectsOf(link), key).find(({ args }) => prover.isImpossible(link.condition, present.holds(key, args))),
    );
    const known = [...program.predicates.values()].flatMap((predicate) => predicate.facts.flatMap(({ args }) => args));
    const values = [...new Set(known.slice(0, MOST_LISTED).map((term) => groundValue(symbols, term)))];
    const isKnown = ([{ condition }, { args }]: [Link, Effect]): boolean =>
      args.every((arg) => prover.isImpossible(condition, not(or(...values.map((value) => symbols.equal(arg, value))))));
    const added = ranking(
      `each turn adds a new fact of ${key}`,
      used,
      1,
      [...used].every(isKnown) ? values.length ** arity : Infinity,
      arity,
    );
    if (Number.isFinite(added.steps)) yield added;
  }

  const replacement = ({ effects }: Pick<Path, 'effects'>): [Effect, Effect] | undefined => {
    const [gone, come, ...more] = on(effects, key);
    const isPair = gone?.goal.kind === 'retract' && come?.goal.kind === 'assert' && more.length === 0;
    return isPair && !gone.each && !come.each ? [gone, come] : undefined;
  };
  const writers = others.filter(({ effects }) => on(effects, key, 'assert').length > 0);
  if (writers.length === 0 || !writers.every(replacement)) return;
  for (let column = 0; column < arity; column++) {
    for (const sign of [1, -1]) {
      const changeOf = (condition: Formula, [gone, come]: [Effect, Effect]): Change => ({
        condition,
        before: signed(sign, gone.args[column]!),
        after: signed(sign, come.args[column]!),
      });
      const keepsKey = (path: Path): boolean => {
        const [gone, come] = replacement(path)!.map(({ args }) => args.slice(0, Math.min(width, column)));
        return prover.isImpossible(path.condition, not(symbols.allEqual(gone!, come!)));
      };
      if (!writers.every((path) => keepsKey(path) && neverRises(prover, changeOf(path.condition, replacement(path)!))))
        continue;
      const movers = links.filter(({ run }) => run && replacement(run));
      const changes = movers.map(({ condition, run }) => changeOf(condition, replacement(run!)!));
      const { strict, steps } = descent(prover, changes, constantsFor(prover, [[key, column]]));
      const used = using((link) =>
        strict.includes(changes[movers.indexOf(link)]!) ? replacement(link.run!)![0] : undefined,
      );
      const measure = `argument ${column + 1} of a fact of ${key} ${sign > 0 ? 'falls' : 'rises'} to a bound`;
      yield ranking(measure, used, steps, Infinity, width <= column ? width : arity);
    }
  }
}

/** The first ranking that bounds a chain; failing that, one that only shows that it ends. */
export function rankingOf(prover: Prover, links: readonly Link[], limit: number): Ranking | undefined {
  const written = new Set(
    links.flatMap(effectsOf).flatMap(({ goal }) => ('predicate' in goal ? [goal.predicate] : [])),
  );
  let best: Ranking | undefined;
  for (const rankings of [byArgument(prover, links), ...[...written].map((key) => byFacts(prover, links, key))]) {
    for (const ranking of rankings) {
      if (ranking.strict.length === 0) continue;
      if (ranking.steps <= limit) return ranking;
      best ??= ranking;
    }
  }
  return best;
}
