// Termination: every cycle of the triggering graph is broken by its guards or has a ranking, and the longest chain and
// the number of firings stay under the run-time limits. Work that grows only with the amount of data is not counted.
import { LIMITS } from '../../engine/runtime/limits.ts';
import { stronglyConnected } from '../../kb/digraph.ts';
import type { Reaction } from '../../kb/program.ts';
import type { Argument } from '../report.ts';
import { type Signal, stepsOf } from '../signals.ts';
import { firstPassing } from '../smt/formula.ts';
import { type Arc, nameOf } from '../triggering.ts';
import { effectsOf, type Link, Links } from './links.ts';
import type { Prover } from './prover.ts';
import { rankingOf } from './ranking.ts';
import { endlessSearches } from './searches.ts';

const MOST_UNROLLED = 8;
const MOST_LINKS_UNROLLED = 12;

/** Infinity stands for a number that is finite, but has no known bound. */
interface Extent {
  /** The most links in a chain. */
  readonly length: number;
  /** The most links in all the chains that start together, if that is known apart from how they branch. */
  readonly total?: number;
}

const describe = (links: readonly Link[]): string =>
  [...new Set(links.map(({ arc }) => (arc.reaction ? nameOf(arc.reaction) : arc.from)))].join(' -> ');

class Termination {
  readonly reasons: string[] = [];
  readonly obstacles: string[] = [];
  finite = true;
  readonly #prover: Prover;
  readonly #links: Links;
  readonly #follows = new Map<Link, Link[]>();

  constructor(prover: Prover) {
    const { graph, setting } = prover;
    this.#prover = prover;
    this.#links = new Links(prover);
    const below = new Map<Signal, { length: number; total: number }>();
    for (const component of stronglyConnected(setting.signals.all, (signal) =>
      graph.arcs(signal).map(({ to }) => to),
    )) {
      const arcs = component.flatMap((signal) => graph.arcs(signal));
      const exits = arcs.filter(({ to }) => below.has(to));
      const inner = this.#cycle(arcs.filter(({ to }) => !below.has(to)));
      const length = inner.length + exits.reduce((most, { to }) => Math.max(most, 1 + below.get(to)!.length), 0);
      const leaving = exits.reduce((sum, arc) => sum + this.#copies(arc) * (1 + below.get(arc.to)!.total), 0);
      const total = inner.total + (leaving > 0 ? (inner.total + 1) * leaving : 0);
      const isBeyond = length >= LIMITS.depth || total > LIMITS.spawnedSteps;
      if (isBeyond && this.finite) {
        const cause = length >= LIMITS.depth ? 'go deeper' : 'fire more reactions';
        this.obstacles.push(
          `the cascade from ${component[0]} always ends, but may ${cause} than the run-time limits allow`,
        );
      }
      for (const signal of component) below.set(signal, isBeyond ? { length: 0, total: 0 } : { length, total });
    }
  }

  /** How often the text of the rules can make one signal go along an arc, trials of both orders included. */
  #copies({ reaction, to }: Arc): number {
    if (!reaction) return 1;
    const changes = stepsOf(reaction).flatMap((steps) => this.#prover.setting.signals.changesIn(steps));
    const emits = changes.filter((change) => change.kind === 'emit' && change.event === to).length;
    return Math.max(1, emits) * this.#trials(reaction);
  }

  #trials(reaction: Reaction): number {
    return 1 + 2 * this.#prover.graph.races.filter(({ pair }) => pair.includes(reaction)).length;
  }

  #cycle(arcs: readonly Arc[]): Required<Extent> {
    const prover = this.#prover;
    const links = arcs.flatMap((arc) => this.#links.of(arc)).filter(({ condition }) => !prover.isImpossible(condition));
    for (const link of links)
      this.#follows.set(
        link,
        links.filter((next) => next.arc.from === link.arc.to && !this.#links.isBroken([[link], [next]])),
      );
    const count = this.reasons.length + this.obstacles.length;
    const { length, total } = this.#extent(links);
    if (arcs.length > 0 && count === this.reasons.length + this.obstacles.length)
      this.reasons.push(
        `no values can go round the cycle through ${[...new Set(arcs.map(({ from }) => from))].join(', ')}`,
      );
    if (length === 0 || !Number.isFinite(length)) return { length, total: length };
    const width = this.#branching(links, length);
    return { length, total: Math.min(total ?? Infinity, length * width ** length) };
  }

  /** The most links that one signal can set off. */
  #branching(links: readonly Link[], length: number): number {
    const prover = this.#prover;
    const isSingle = (link: Link): boolean => {
      const { reaction, to } = link.arc;
      const { signals } = prover.setting;
      const effects = effectsOf(link);
      if (signals.edges.has(to) && (reaction ? effects.some(({ each }) => each) : signals.arityOf(to) > 1))
        return false;
      if (effects.some(({ goal, each }) => each && goal.kind === 'emit')) return false;
      return !reaction || (signals.isSimple(reaction.pattern) && prover.runsOnce(reaction));
    };
    if (length > MOST_UNROLLED && !links.every(isSingle)) return Infinity;
    // Two runs of one reaction are alternatives. Other reactions may find the state changed, so only values count.
    const comeTogether = (a: Link, b: Link): boolean => {
      if (a.arc.from !== b.arc.from) return false;
      if (a.run && b.run && a.arc.reaction === b.arc.reaction) return a.run === b.run;
      return a === b || !this.#links.excludeEachOther(a, b);
    };
    const weight = ({ arc }: Link): number => (arc.reaction ? this.#trials(arc.reaction) : 1);
    return Math.max(
      ...links.map((a) => links.filter((b) => comeTogether(a, b)).reduce((sum, b) => sum + weight(b), 0)),
    );
  }

  #extent(links: readonly Link[]): Extent {
    const next = (link: Link): Link[] => this.#follows.get(link)!.filter((other) => links.includes(other));
    const lengths = new Map<Link, number>();
    const totals: (number | undefined)[] = [];
    for (const component of stronglyConnected(links, next)) {
      const isCycle = next(component[0]!).some((link) => component.includes(link));
      const own = isCycle ? this.#ranked(component.toReversed()) : { length: 1 };
      const after = Math.max(0, ...component.flatMap(next).map((link) => lengths.get(link) ?? 0));
      for (const link of component) lengths.set(link, own.length + after);
      totals.push(own.total);
    }
    return { length: Math.max(0, ...lengths.values()), total: totals.length === 1 ? totals[0] : undefined };
  }

  #ranked(links: readonly Link[]): Extent {
    const ranking = rankingOf(this.#prover, links, LIMITS.depth);
    if (!ranking || ranking.steps > LIMITS.depth) {
      const isBroken = (turns: number): boolean => this.#links.isBroken(Array.from({ length: turns + 1 }, () => links));
      const length = links.length > MOST_LINKS_UNROLLED ? Infinity : firstPassing(2, MOST_UNROLLED + 1, isBroken);
      if (length <= MOST_UNROLLED) {
        this.reasons.push(`no values can go more than ${length} steps along the cycle ${describe(links)}`);
        return { length };
      }
    }
    if (!ranking) {
      this.finite = false;
      this.obstacles.push(`nothing was found that runs out along the cycle ${describe(links)}`);
      return { length: 0 };
    }
    const { measure, strict, steps, isShared } = ranking;
    const rest = this.#extent(links.filter((link) => !strict.includes(link))).length;
    this.reasons.push(
      `along the cycle ${describe(links)}, ${measure}${Number.isFinite(steps) ? `, at most ${steps} times` : ''}`,
    );
    const length = steps + (rest > 0 ? (steps + 1) * rest : 0);
    const isTried = links.some(({ arc }) => arc.reaction && this.#trials(arc.reaction) > 1);
    return { length, total: isShared && !isTried ? length * links.length : undefined };
  }
}

export function proveTermination(prover: Prover): Argument {
  const { reasons, obstacles, finite } = new Termination(prover);
  const searches = endlessSearches(prover.setting.program);
  return {
    reasons: reasons.length > 0 ? reasons : ['the triggering graph has no cycle'],
    obstacles: [...obstacles, ...searches],
    finite: finite && searches.length === 0,
  };
}
