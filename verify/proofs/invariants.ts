// Claims that hold at the start, and that every round and every reaction's steps keep, given all of them beforehand.
// They are found as in Houdini: assume every guess, and weaken each one that some transition breaks, until none is.
import { entryOf } from '../../kb/memo.ts';
import type { Constraint, Key, Reaction } from '../../kb/program.ts';
import { goalsIn } from '../../kb/walk.ts';
import { within } from '../budget.ts';
import { meet, type Signal, type Store } from '../signals.ts';
import { and, firstPassing, type Formula, not, TRUE } from '../smt/formula.ts';
import { partsOfTotals } from '../symbolic/aggregates.ts';
import { type Path, type Setting, startIn } from '../symbolic/path.ts';
import { isPossible, PRESENT, type Round } from '../symbolic/patterns.ts';
import { storeOf } from '../symbolic/steps.ts';
import { afterRound, changedIn, runs, triggers, wholeRound } from '../symbolic/transitions.ts';
import { World } from '../symbolic/world.ts';
import { candidatesFor, type Claim, type Ladder } from './candidates.ts';

/** One way in which the present state can change. Its path ends in the state after. */
export interface Transition {
  readonly by: Reaction | Round;
  readonly path: Path;
  readonly changed: ReadonlySet<Store>;
}

export function transitionsBy(setting: Setting, by: Reaction | Signal): Transition[] {
  const { symbols, signals } = setting;
  const present = World.any(symbols, PRESENT);
  if (typeof by !== 'string') {
    return runs(setting, by, triggers(setting, by, startIn(present))).map((path) => ({
      by,
      path,
      changed: new Set(path.effects.flatMap(({ goal }) => storeOf(goal) ?? [])),
    }));
  }
  const args = symbols.several(signals.arityOf(by));
  const round = wholeRound(setting, by, args, present);
  const path = { ...startIn(afterRound(setting, round, present)), condition: isPossible(setting, by, args) };
  return [{ by: round, path, changed: changedIn(setting, round) }];
}

const FUNCTION = /\$f\d+/g;

export class Invariants {
  readonly #setting: Setting;
  readonly #worlds: readonly World[];
  readonly #rungs = new Map<Ladder, number>();
  readonly #texts = new Map<Claim, Formula[]>();
  readonly #lemmas: readonly Formula[];

  /** They will be assumed of each of the worlds. */
  constructor(setting: Setting, worlds: readonly World[], isImpossible: (formula: Formula) => boolean) {
    const { program, signals, symbols } = setting;
    this.#setting = setting;
    this.#worlds = worlds;
    this.#lemmas = program.constraints
      .flatMap(({ body }) => goalsIn(body))
      .flatMap((goal) =>
        goal.kind === 'aggregate' ? worlds.flatMap((world) => partsOfTotals(setting, goal, world)) : [],
      );

    const initial = World.initial(symbols, program);
    for (const ladder of candidatesFor(setting)) {
      const holds = (rung: number): boolean =>
        within(
          () => isImpossible(ladder.claims[rung]!(initial)),
          () => false,
        );
      this.#weaken(ladder, firstPassing(0, ladder.claims.length, holds));
    }
    const all = [...program.reactions, ...signals.all].flatMap((by) => transitionsBy(setting, by));
    const breaches = new Map<Claim, Formula[]>();
    for (let isStable = false; !isStable;) {
      isStable = true;
      for (const [ladder, rung] of this.#rungs) {
        const isKept = (index: number): boolean => {
          const claim = ladder.claims[index]!;
          const breach = ({ path }: Transition): Formula => and(path.condition, claim(path.world!));
          const ways = entryOf(breaches, claim, () =>
            all.filter(({ changed }) => meet(changed, ladder.stores)).map(breach),
          );
          return ways.every((way) => isImpossible(this.assuming(way)));
        };
        if (isKept(rung)) continue;
        this.#weaken(ladder, firstPassing(rung + 1, ladder.claims.length, isKept));
        isStable = false;
      }
    }
  }

  /** The formula, with the invariants that bear on it. */
  assuming(formula: Formula): Formula {
    const facts = [...this.#lemmas, ...[...this.#rungs].flatMap(([{ claims }, rung]) => this.#textsOf(claims[rung]!))];
    let relevant: Formula[] = [];
    for (let pass = 0; pass < 2; pass++) {
      const mentioned = new Set([formula, ...relevant].flatMap((text) => text.match(FUNCTION) ?? []));
      relevant = facts.filter((fact) => fact !== TRUE && meet(fact.match(FUNCTION) ?? [], mentioned));
    }
    return and(formula, ...relevant);
  }

  includes(constraint: Constraint): boolean {
    return [...this.#rungs.keys()].some((ladder) => ladder.constraint === constraint);
  }

  /** How many of a dynamic predicate's first arguments decide the rest. */
  keyWidth(key: Key): number {
    return (
      [...this.#rungs].find(([{ keysOf }]) => keysOf === key)?.[1] ?? this.#setting.program.predicates.get(key)!.arity
    );
  }

  #weaken(ladder: Ladder, rung: number): void {
    if (rung < ladder.claims.length) this.#rungs.set(ladder, rung);
    else this.#rungs.delete(ladder);
  }

  #textsOf(claim: Claim): Formula[] {
    const { symbols } = this.#setting;
    return entryOf(this.#texts, claim, () =>
      this.#worlds.map((world) => not(symbols.exists(symbols.mark, claim(world)))),
    );
  }
}
