// Histories that may bring a rule about, worked out backwards from it, with values and times from the solver.
// They are only guesses: what a fact needs is followed, but not what may have taken it away.
import type { Program, Reaction } from '../../kb/program.ts';
import { NULL, type Term, Var } from '../../logic/term.ts';
import { type Budget, within } from '../budget.ts';
import { settingFor } from '../proofs/prover.ts';
import { signalsOf, stepsOf, type Store } from '../signals.ts';
import { and, not } from '../smt/formula.ts';
import type { Assigned, Solver } from '../smt/solver.ts';
import { NULL_VALUE, type Symbols, type Value } from '../smt/symbols.ts';
import { fails, solve, variablesFor } from '../symbolic/goals.ts';
import { assume, limited, type Path, type Setting, startIn, unifyAll } from '../symbolic/path.ts';
import { match, matchThen, occurred } from '../symbolic/patterns.ts';
import { adds, instanceOf, storeOf } from '../symbolic/steps.ts';
import { tableOf } from '../symbolic/tables.ts';
import { about, enabled, roundOf, runs, triggers } from '../symbolic/transitions.ts';
import { triggeringOf } from '../triggering.ts';
import type { Alphabet } from './alphabet.ts';
import type { Move } from './runner.ts';

const DEPTHS = [1, 2, 4, 8];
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
    const predicate = program.predicates.get(store);
    const initial = predicate ? assume(path, tableOf(symbols, predicate, values)) : [];
    if (depth === 0) return initial;
    const setting = backwards(base, depth - 1);
    const span = [...signals.spans.values()].find((each) => each.store === store);
    const start = { ...path, bindings: new Map(), effects: [] };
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
      ? match(setting, span.goal.from, start, undefined).flatMap((opened) => unifyAll(setting, opened, span.goal.keys, values))
      : writers.flatMap(written);
    return limited(setting, [...initial, ...paths.map((found) => ({ ...path, condition: found.condition, causes: found.causes }))]);
  };
  return { ...base, origins };
}

function aimsOf(program: Program): Aim[] {
  const start = startIn(undefined);
  const signals = signalsOf(program);
  const graph = triggeringOf(program);
  const fired = (setting: Setting, reaction: Reaction): Path[] => runs(setting, reaction, triggers(setting, reaction, start));
  const laws = program.constraints.map((law): Aim => (setting) =>
    law.pattern ? matchThen(about(setting, law), law.pattern, law.body, start, undefined) : solve(about(setting, law), law.body, start));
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
          return unifyAll(setting, path, variables, args).flatMap((bound) => occurred(setting, { event: signal, args: variables }, bound));
        });
      }),
  );
  const broken = program.reactions.flatMap((reaction): Aim[] => {
    const { ensure } = reaction;
    return ensure ? [(setting) => fired(setting, reaction).flatMap((run) => assume(run, fails(setting, ensure, run)))] : [];
  });
  return [...laws, ...races, ...broken, ...program.reactions.map((reaction): Aim => (setting) => fired(setting, reaction))];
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
    const tried = new Map(aims.map((aim) => [aim, new Set<string>()]));
    for (const depth of DEPTHS) {
      for (const [aim, shapes] of tried) {
        const setting = backwards(settingFor(this.#program, this.#symbols, budget.part(WORK_PER_AIM)), depth);
        const paths = within(() => aim(setting), () => []);
        const shapeOf = ({ causes, condition }: Path): string => `${causes.map(({ event }) => event).join()} ${condition.replaceAll(/[$?][vf]?\d+/g, '')}`;
        const fresh = paths.filter((path) => path.causes.length > 0 && !shapes.has(shapeOf(path)));
        for (const path of fresh.slice(0, MOST_PATHS_TRIED)) {
          shapes.add(shapeOf(path));
          const moves = this.#historyOf(path, budget);
          if (moves) yield moves;
        }
      }
    }
  }

  #historyOf({ condition, causes }: Path, budget: Budget): Move[] | undefined {
    const values = causes.flatMap(({ time, copies, args }) => [time, copies, ...args]);
    const present = causes.flatMap(({ args }) => args.map((arg) => not(this.#symbols.equal(arg, NULL_VALUE))));
    const model = this.#solver.example(and(condition, ...present), values, budget) ?? this.#solver.example(condition, values, budget);
    if (!model) return undefined;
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
