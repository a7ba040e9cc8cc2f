// Confluence: of two reactions that are ready together, at most one runs; or they keep to different keys; or any run of
// one can be swapped with any run of the other.
import type { Reaction } from '../../kb/program.ts';
import type { Argument } from '../report.ts';
import { meet, stepsOf } from '../signals.ts';
import { and, type Formula, not, or } from '../smt/formula.ts';
import type { Value } from '../smt/symbols.ts';
import { fails, solveEach } from '../symbolic/goals.ts';
import { type Access, assume, conditionOf, type Effect, type Path } from '../symbolic/path.ts';
import { about, enabled, failing, runs } from '../symbolic/transitions.ts';
import { nameOf, type Race } from '../triggering.ts';
import { type Occasion, occasionsOf } from './occasions.ts';
import type { Prover } from './prover.ts';

type Pair = Race['pair'];

/** One reaction's match, carried on from where another's run has ended. */
const following = (match: Path, { condition, world, effects }: Path): Path => ({ ...match, condition, world, effects });

const stateless = (path: Path): Path => ({ ...path, world: undefined });

function excludeEachOther(prover: Prover, [a, b]: Pair, occasion: Occasion): boolean {
  const { setting, graph } = prover;
  const neverBoth = (view: (match: Path) => Path): boolean =>
    occasion.every(([x, y]) =>
      prover.isImpossible(conditionOf(enabled(setting, a, [view(x)])), conditionOf(enabled(setting, b, [view(y)]))),
    );
  const neverEnables = (first: Reaction, second: Reaction, matches: Occasion): boolean => {
    const reads = setting.signals.reads(second.condition);
    if (meet(graph.aftermath(graph.outputs(first)).changed, reads)) return false;
    return matches.every(([x, y]) =>
      runs(setting, first, [x]).every((run) =>
        prover.isImpossible(conditionOf(enabled(setting, second, [following(y, run)]))),
      ),
    );
  };
  return (
    neverBoth(stateless) ||
    (neverBoth((match) => match) &&
      neverEnables(a, b, occasion) &&
      neverEnables(
        b,
        a,
        occasion.map(([x, y]) => [y, x]),
      ))
  );
}

/** Whether what follows from a reaction's steps depends only on the events that they emit, and changes nothing. */
function isSelfContained(prover: Prover, reaction: Reaction): boolean {
  const { graph, setting } = prover;
  const { signals } = setting;
  const { signals: given, reactions, changed } = graph.aftermath(graph.outputs(reaction));
  return (
    reaction.ensure === undefined &&
    changed.size === 0 &&
    !meet(signals.edges.keys(), given) &&
    !meet(signals.remembered, given) &&
    reactions.every(
      (nested) =>
        signals.isSimple(nested.pattern) &&
        ![nested.pattern, nested.filter, nested.condition, ...stepsOf(nested)].some((part) =>
          signals.readsState(part),
        ) &&
        prover.isInfallible(nested),
    )
  );
}

function keepApart(prover: Prover, pair: Pair, [x, y]: Occasion[number]): boolean {
  const { setting } = prover;
  const { symbols } = setting;
  const { mark } = symbols;
  const [first, second] = [x, y].map((match, index) => {
    const accesses: Access[] = [];
    runs({ ...setting, accesses }, pair[index]!, [stateless(match)]);
    return { accesses, guard: conditionOf(enabled(setting, pair[index]!, [stateless(match)])) };
  });
  const isFixed = (value: Value | undefined): value is Value =>
    value !== undefined && symbols.newerThan(mark, value).length === 0;
  const coincide = (a: Access, b: Access): Formula =>
    and(
      ...a.args.flatMap((value, index) =>
        isFixed(value) && isFixed(b.args[index]) ? [symbols.equal(value, b.args[index])] : [],
      ),
    );
  const clashes = first!.accesses.flatMap((a) =>
    second!.accesses.filter((b) => a.store === b.store && a.manner !== b.manner).map((b) => coincide(a, b)),
  );
  return prover.isImpossible(first!.guard, second!.guard, or(...clashes));
}

/** Every way that one match's turn can go. */
function outcomes(prover: Prover, reaction: Reaction, match: Path): { path: Path; failed: boolean }[] {
  const setting = about(prover.setting, reaction);
  const ends = assume(match, fails(setting, reaction.condition, match)).map((path) => ({ path, failed: false }));
  let trying = enabled(setting, reaction, [match]);
  for (const steps of stepsOf(reaction)) {
    ends.push(...solveEach(setting, steps, trying).map((path) => ({ path, failed: false })));
    trying = trying.flatMap((path) => assume(path, failing(setting, steps, path)));
  }
  return [...ends, ...trying.map((path) => ({ path, failed: true }))];
}

function swap(prover: Prover, [a, b]: Pair, [x, y]: Occasion[number]): boolean {
  const { symbols, signals, program } = prover.setting;
  const inOrder = (first: Reaction, one: Path, second: Reaction, other: Path): { path: Path; failed: boolean }[] =>
    outcomes(prover, first, one).flatMap((before) =>
      outcomes(prover, second, following(other, before.path)).map(({ path, failed }) => ({
        path,
        failed: failed || before.failed,
      })),
    );
  const isOutput = ({ goal }: Effect): boolean => goal.kind === 'emit' || goal.kind === 'send';
  const kindOf = ({ goal }: Effect): string => (goal.kind === 'emit' ? goal.event : goal.kind);
  const lacks = (path: Path, effect: Effect): Formula =>
    not(
      or(
        ...path.effects
          .filter((other) => kindOf(other) === kindOf(effect))
          .map(({ args }) => symbols.allEqual(args, effect.args)),
      ),
    );
  const differences = (p: Path, q: Path): Formula[] => [
    ...[...new Set([...signals.writes(a), ...signals.writes(b)])].map((store) => {
      const fact = symbols.several(program.predicates.get(store)!.arity);
      return and(p.world!.holds(store, fact), not(q.world!.holds(store, fact)));
    }),
    ...p.effects.filter(isOutput).map((effect) => (effect.each ? 'true' : lacks(q, effect))),
  ];
  const backward = inOrder(b, y, a, x);
  return inOrder(a, x, b, y).every(({ path: p, failed }) =>
    backward.every(({ path: q, failed: alsoFailed }) =>
      prover.isImpossible(
        p.condition,
        q.condition,
        failed === alsoFailed ? or(...differences(p, q), ...differences(q, p)) : 'true',
      ),
    ),
  );
}

/** How a pair is shown to commute, if it can be. */
function argumentFor(prover: Prover, race: Race): string | undefined {
  const { pair } = race;
  const { constraints } = prover.setting.program;
  const occasions = occasionsOf(prover, race).filter((occasion) => !excludeEachOther(prover, pair, occasion));
  if (occasions.length === 0) return 'never both run';
  if (!pair.every((reaction) => isSelfContained(prover, reaction))) return undefined;
  const touching = constraints
    .map((law) => ({ law, count: pair.filter((reaction) => prover.touches(reaction, law)).length }))
    .filter(({ law, count }) => count > 0 && !(prover.invariants?.includes(law) && prover.neverFaults(law)));
  const matches = occasions.flat();
  if (touching.every(({ count }) => count === 1) && matches.every((each) => keepApart(prover, pair, each)))
    return 'never touch the same facts';
  const canSwap = touching.length === 0 && pair.every((reaction) => prover.runsOnce(reaction));
  return canSwap && matches.every((each) => swap(prover, pair, each))
    ? 'give the same result in either order'
    : undefined;
}

export function proveConfluence(prover: Prover): Argument {
  const [reasons, obstacles]: [string[], string[]] = [[], []];
  for (const race of prover.graph.races) {
    const names = race.pair.map(nameOf).join(' and ');
    const argument = argumentFor(prover, race);
    if (argument) reasons.push(`${names} ${argument}`);
    else
      obstacles.push(`${names} may be ready together, and could not be shown to commute; a priority would settle it`);
  }
  const rest = 'reactions of equal priority are never ready together, or commute by what they read and write';
  return { reasons: [...reasons, reasons.length > 0 ? `other ${rest}` : rest], obstacles };
}
