// Histories that may bring a rule about, worked out backwards from it, with values and times from the solver.
// They are only guesses: what a fact needs is followed, but not what may have taken it away.
import type { Program, Reaction } from '../../kb/program.ts';
import { NULL, type Term, Var } from '../../logic/term.ts';
import { type Budget, within } from '../budget.ts';
import { settingFor } from '../proofs/prover.ts';
import { signalsOf, stepsOf, type Store } from '../signals.ts';
import { and, type Formula, not, real } from '../smt/formula.ts';
import type { Assigned, Solver } from '../smt/solver.ts';
import { NULL_VALUE, type Symbols, type Value } from '../smt/symbols.ts';
import { fails, solve, variablesFor } from '../symbolic/goals.ts';
import { assume, type Cause, limited, type Path, type Setting, startIn, unifyAll } from '../symbolic/path.ts';
import { match, matchThen, occurred } from '../symbolic/patterns.ts';
import { adds, instanceOf, storeOf } from '../symbolic/steps.ts';
import { tableOf } from '../symbolic/tables.ts';
import { about, enabled, roundOf, runs, triggers } from '../symbolic/transitions.ts';
import { triggeringOf } from '../triggering.ts';
import type { Alphabet } from './alphabet.ts';
import type { Move } from './runner.ts';

/** At this depth any fact is taken to hold, so that each rule is tried by itself. */
const ANY_STATE = -1;
const DEPTHS = [1, ANY_STATE, 2, 4, 8];
const MOST_EXAMPLES = 10;
const WORK_PER_AIM = 30;
const MOST_PATHS_TRIED = 8;
const MOST_COPIES = 2000;
/** Stands for a value that only has to differ from the rules' own. */
const UNNAMED = new Var();

type Aim = (setting: Setting) => Path[];

/** A setting in which a read is followed back to what can have written it, through at most so many reactions. */
function backwards(base: Setting, depth: number): Setting {
  const { program, signals, symbols } = base;
  const origins = (store: Store, values: readonly Value[], path: Path): Path[] => {
    if (depth === ANY_STATE) return [path];
    const predicate = program.predicates.get(store);
    const initial = predicate ? assume(path, tableOf(symbols, predicate, values)) : [];
    if (depth === 0) return initial;
    const setting = backwards(base, depth - 1);
    const span = [...signals.spans.values()].find((each) => each.store === store);
    // What a goal reads must have come before the input that the goal is run for.
    const last = store.startsWith('emitted ') ? [] : path.causes.slice(-1);
    const start = {
      ...path,
      bindings: new Map(),
      effects: [],
      causes: path.causes.slice(0, path.causes.length - last.length),
    };
    const written = (reaction: Reaction): Path[] =>
      runs(setting, reaction, triggers(setting, reaction, start)).flatMap((run) =>
        run.effects
          .filter(({ goal }) => adds(goal) && storeOf(goal) === store)
          .map((effect) => instanceOf(setting, effect))
          .flatMap(({ args, guard }) => assume(run, guard, symbols.allEqual(args, values))),
      );
    const writers = program.reactions.filter((reaction) =>
      stepsOf(reaction).some((steps) => signals.changesIn(steps).some((goal) => adds(goal) && storeOf(goal) === store)),
    );
    const paths = span
      ? match(setting, span.goal.from, start, undefined).flatMap((opened) =>
          unifyAll(setting, opened, span.goal.keys, values),
        )
      : writers.flatMap(written);
    return limited(setting, [
      ...initial,
      ...paths.map((found) => ({ ...path, condition: found.condition, causes: [...found.causes, ...last] })),
    ]);
  };
  return { ...base, origins };
}

function aimsOf(program: Program): Aim[] {
  const start = startIn(undefined);
  const signals = signalsOf(program);
  const graph = triggeringOf(program);
  const fired = (setting: Setting, reaction: Reaction): Path[] =>
    runs(setting, reaction, triggers(setting, reaction, start));
  const laws = program.constraints.map(
    (law): Aim =>
      (setting) =>
        law.pattern
          ? matchThen(about(setting, law), law.pattern, law.body, start, undefined)
          : solve(about(setting, law), law.body, start),
  );
  const races = graph.races.flatMap(({ pair: [a, b] }) =>
    [...signals.endsOf(a.pattern)]
      .filter((signal) => program.events.has(signal) && signals.endsOf(b.pattern).has(signal))
      .map((signal): Aim => (setting) => {
        const args = setting.symbols.several(signals.arityOf(signal));
        const round = roundOf(setting, signal, args);
        const ready = (reaction: Reaction, paths: readonly Path[]): Path[] =>
          paths.flatMap((path) => enabled(setting, reaction, triggers(setting, reaction, path, round)));
        return ready(b, ready(a, [start])).flatMap((path) => {
          const variables = variablesFor(args.length);
          return unifyAll(setting, path, variables, args).flatMap((bound) =>
            occurred(setting, { event: signal, args: variables }, bound),
          );
        });
      }),
  );
  const broken = program.reactions.flatMap((reaction): Aim[] => {
    const { ensure } = reaction;
    return ensure
      ? [(setting) => fired(setting, reaction).flatMap((run) => assume(run, fails(setting, ensure, run)))]
      : [];
  });
  return [
    ...laws,
    ...races,
    ...broken,
    ...program.reactions.map(
      (reaction): Aim =>
        (setting) =>
          fired(setting, reaction),
    ),
  ];
}

export class Guesser {
  readonly #program: Program;
  readonly #symbols: Symbols;
  readonly #solver: Solver;
  readonly #alphabet: Alphabet;

  constructor(program: Program, symbols: Symbols, solver: Solver, alphabet: Alphabet) {
    this.#program = program;
    this.#symbols = symbols;
    this.#solver = solver;
    this.#alphabet = alphabet;
  }

  *histories(budget: Budget): Generator<Move[]> {
    const aims = aimsOf(this.#program);
    const hasTables = [...this.#program.predicates.values()].some(({ facts }) => facts.length > 1);
    const tried = new Map(aims.map((aim) => [aim, new Set<string>()]));
    for (const depth of DEPTHS) {
      for (const [aim, shapes] of tried) {
        const setting = backwards(settingFor(this.#program, this.#symbols, budget.part(WORK_PER_AIM)), depth);
        const paths = within(
          () => aim(setting),
          () => [],
        );
        const shapeOf = ({ causes, condition }: Path): string =>
          `${causes.map(({ event }) => event).join()} ${condition.replaceAll(/[$?][vf]?\d+/g, '')}`;
        const fresh = paths.filter(
          (path) => path.causes.length > 0 && (depth === ANY_STATE || !shapes.has(shapeOf(path))),
        );
        for (const path of fresh.slice(0, MOST_PATHS_TRIED)) {
          shapes.add(shapeOf(path));
          yield* this.#historiesOf(path, depth === ANY_STATE && hasTables ? MOST_EXAMPLES : 1, budget);
        }
      }
    }
  }

  /** Several examples differ in their numbers, as the rows of a table would make them. */
  *#historiesOf({ condition, causes }: Path, count: number, budget: Budget): Generator<Move[]> {
    const values = causes.flatMap(({ time, copies, args }) => [time, copies, ...args]);
    const present = causes.flatMap(({ args }) => args.map((arg) => not(this.#symbols.equal(arg, NULL_VALUE))));
    const args = new Set(causes.flatMap((cause) => cause.args));
    const others: Formula[] = [];
    while (others.length < count) {
      const model =
        this.#solver.example(and(condition, ...present, ...others), values, budget) ??
        (others.length === 0 ? this.#solver.example(condition, values, budget) : undefined);
      if (!model) return;
      const same = values.flatMap((value, index) =>
        args.has(value) && typeof model[index] === 'number' ? [`(= ${value} (n ${real(model[index])}))`] : [],
      );
      others.push(not(and(...same)));
      yield this.#movesOf(causes, model);
    }
  }

  #movesOf(causes: readonly Cause[], model: Assigned[]): Move[] {
    const keys: string[] = [];
    let now = 0;
    return causes.flatMap(({ event, args }) => {
      const type = this.#program.events.get(event)!;
      const [time, copies, ...own] = model.splice(0, 2 + args.length);
      const raw = { type, args: own.map((value) => this.#termOf(value)) };
      const named = raw.args.map((term, index) => {
        if (term === NULL || (term !== UNNAMED && !this.#alphabet.isKey(raw, index))) return term;
        const key = JSON.stringify(own[index] ?? null);
        return this.#alphabet.key(type, index, keys.includes(key) ? keys.indexOf(key) + 1 : keys.push(key));
      });
      const gap = Math.max(0, Math.min(Number(time) - now || 0, this.#alphabet.longestGap));
      now = Number(time) || now;
      const length = Math.min(Number(copies) || 1, MOST_COPIES);
      return Array.from({ length }, (_, copy) => ({ event: { type, args: named }, gap: copy === 0 ? gap : 0 }));
    });
  }

  #termOf(value: Assigned): Term {
    return typeof value === 'object' ? (this.#symbols.atomNumbered(value.atom) ?? UNNAMED) : (value ?? UNNAMED);
  }
}
