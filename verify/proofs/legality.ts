// Legality: no transition adds a violation, or else a reaction is sure to take it away again within the step.
import type { Constraint, Goal, Reaction } from '../../kb/program.ts';
import { goalsIn } from '../../kb/walk.ts';
import type { Argument } from '../report.ts';
import { meet } from '../signals.ts';
import { and, type Formula, not, or, TRUE } from '../smt/formula.ts';
import type { Value } from '../smt/symbols.ts';
import { fails, solveEach } from '../symbolic/goals.ts';
import { assume, conditionOf, isBound, type Path, somePath, startIn, unifyAll, valuesOf } from '../symbolic/path.ts';
import { matchThen, type Round } from '../symbolic/patterns.ts';
import { about, edgeBetween, enabled, failing, roundOf, triggers, violations } from '../symbolic/transitions.ts';
import { nameOf } from '../triggering.ts';
import { type Transition, transitionsBy } from './invariants.ts';
import type { Prover } from './prover.ts';

const isRound = (by: Reaction | Round): by is Round => 'signal' in by;

const describe = ({ by }: Transition): string => (isRound(by) ? by.signal : `the reaction ${nameOf(by)}`);

/** The rounds that surely come with a transition, each under its condition. An edge's values are the violation's. */
function roundsWith(
  prover: Prover,
  { by, path }: Transition,
  constraint: Constraint,
  identity: Value[],
): [Round, Formula][] {
  const { setting } = prover;
  const { signals, program } = setting;
  const [violation] = unifyAll(setting, startIn(undefined), constraint.identity, identity);
  const edges = goalsIn(constraint.body).flatMap((goal) => {
    if (goal.kind !== 'call' || !isBound(violation!, goal.args)) return [];
    const [values] = valuesOf(setting, violation!, goal.args);
    return [`began ${goal.predicate}`, `ended ${goal.predicate}`]
      .filter((signal) => signals.edges.has(signal))
      .map((signal): [Round, Formula] => {
        const { mark } = setting.symbols;
        const comes = edgeBetween({ ...setting, surely: true }, signal, values, prover.present, path.world!);
        return [roundOf(setting, signal, values), setting.symbols.exists(mark, comes)];
      });
  });
  const events = isRound(by)
    ? program.events.has(by.signal)
      ? [by]
      : []
    : path.effects.flatMap(({ goal, args, each }) =>
        goal.kind === 'emit' && !each ? [roundOf(setting, goal.event, args)] : [],
      );
  return [...edges, ...events.map((round): [Round, Formula] => [round, TRUE])];
}

/** That a match comes and, whenever its turn is, takes the violation away if it is still there. */
function repairs(prover: Prover, reaction: Reaction, round: Round, constraint: Constraint, identity: Value[]): Formula {
  const setting = about(prover.setting, reaction);
  const isThere = (path: Path): Path[] =>
    violations(setting, constraint, path.world!, identity).flatMap(({ condition }) => assume(path, condition));
  return somePath(setting, () =>
    triggers({ ...setting, surely: true }, reaction, startIn(prover.later), round).flatMap((match) => {
      const start = { ...match, condition: TRUE };
      const goesWrong = somePath(setting, () =>
        enabled(setting, reaction, [start]).flatMap((ready) => [
          ...assume(ready, failing(setting, reaction.steps, ready)),
          ...solveEach(setting, reaction.steps, [ready]).flatMap(isThere),
        ]),
      );
      const isMissed = fails(setting, reaction.condition, start);
      return assume(
        match,
        not(
          and(
            somePath(setting, () => isThere(start)),
            or(isMissed, goesWrong),
          ),
        ),
      );
    }),
  );
}

function canRepair(prover: Prover, reaction: Reaction, constraint: Constraint): boolean {
  const { signals, program } = prover.setting;
  return (
    reaction.coupling === 'immediate' &&
    meet(signals.writes(reaction), signals.reads(constraint.body)) &&
    signals.isSimple(reaction.pattern) &&
    prover.isUndisturbed(reaction) &&
    prover.runsOnce(reaction) &&
    program.constraints.every((other) => !prover.touches(reaction, other) || prover.neverFaults(other))
  );
}

function mayAdd(prover: Prover, transition: Transition, constraint: Constraint): boolean {
  const { setting, graph } = prover;
  const { by, path, changed } = transition;
  if (constraint.pattern) {
    if (!isRound(by)) return false;
    const start = { ...path, world: undefined };
    return !prover.isImpossible(
      conditionOf(matchThen(about(setting, constraint), constraint.pattern, constraint.body, start, by)),
    );
  }
  if (!meet(changed, setting.signals.reads(constraint.body))) return false;
  const identity = setting.symbols.several(constraint.identity.length);
  const sure = { ...setting, surely: true };
  const isAdded = and(
    path.condition,
    conditionOf(violations(setting, constraint, path.world!, identity)),
    not(somePath(sure, () => violations(sure, constraint, prover.present, identity))),
  );
  if (prover.isImpossible(isAdded)) return false;
  const remedies = roundsWith(prover, transition, constraint, identity).flatMap(([round, comes]) =>
    graph
      .listeners(round.signal)
      .filter((reaction) => reaction !== by && canRepair(prover, reaction, constraint))
      .map((reaction) => and(comes, repairs(prover, reaction, round, constraint, identity))),
  );
  return remedies.length === 0 || !prover.isImpossible(isAdded, not(or(...remedies)));
}

function ensures(prover: Prover, reaction: Reaction, ensure: Goal): boolean {
  const { graph, present } = prover;
  const setting = about(prover.setting, reaction);
  const { changed } = graph.aftermath(graph.outputs(reaction));
  const ready = enabled(setting, reaction, triggers(setting, reaction, startIn(present)));
  const isDisturbed = meet(changed, setting.signals.reads(ensure));
  return solveEach(setting, reaction.steps, ready).every((path) =>
    prover.isImpossible(path.condition, fails(setting, ensure, isDisturbed ? { ...path, world: prover.later } : path)),
  );
}

/** A request is also refused if it makes a constraint fault. */
function faultsOnRequest(prover: Prover, constraint: Constraint): boolean {
  const { graph, setting } = prover;
  const requests = [...setting.program.events.values()].filter(({ input }) => input?.role === 'request');
  const signals = requests.flatMap(({ key }) => [key, ...graph.edgesOf(key), ...graph.echoes({ signal: key })]);
  return signals.some((signal) => graph.concerns(constraint, signal)) && !prover.neverFaults(constraint);
}

export function proveLegality(prover: Prover): Argument {
  const { program, signals } = prover.setting;
  const ensured = program.reactions.filter(({ ensure }) => ensure !== undefined);
  if (program.constraints.length + ensured.length === 0)
    return { reasons: ['there is no never, conflict or ensure'], obstacles: [] };

  const [reasons, obstacles]: [string[], string[]] = [[], []];
  const transitions = [...program.reactions, ...signals.all].flatMap((by) => transitionsBy(prover.setting, by));
  for (const constraint of program.constraints) {
    const name = nameOf(constraint);
    const culprit = prover.invariants?.includes(constraint)
      ? undefined
      : transitions.find((each) => mayAdd(prover, each, constraint));
    if (culprit) obstacles.push(`no invariant was found that keeps ${describe(culprit)} from violating ${name}`);
    else if (faultsOnRequest(prover, constraint)) obstacles.push(`a request may make ${name} fault, and so be refused`);
    else reasons.push(`no step ends with a new violation of ${name}`);
  }
  for (const reaction of ensured) {
    if (ensures(prover, reaction, reaction.ensure!)) reasons.push(`the ensure of ${nameOf(reaction)} always holds`);
    else obstacles.push(`the ensure of ${nameOf(reaction)} does not follow from its steps`);
  }
  return { reasons, obstacles };
}
