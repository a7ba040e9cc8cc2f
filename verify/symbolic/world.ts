// A state of the facts and spans, as formulas over an earlier one.
import type { Program } from '../../kb/program.ts';
import { NOW, type Store } from '../signals.ts';
import { and, FALSE, type Formula, ite, not, or } from '../smt/formula.ts';
import type { Symbols, Value } from '../smt/symbols.ts';
import { tableOf } from './tables.ts';
import { groundValue } from './path.ts';

/** A count or an exact sum over one group of a dynamic predicate's facts. */
export interface Tally {
  readonly store: Store;
  readonly name: string;
  readonly keys: readonly Value[];
  readonly isCount: boolean;
  /** What a fact adds to it, as a real. */
  share(fact: readonly Value[]): string;
}

interface Content {
  /** Equal only for equal contents. */
  readonly version: string;
  holds(args: readonly Value[]): Formula;
  tally(tally: Tally): string;
}

const MOST_SUMMED = 200;

export class World {
  readonly #symbols: Symbols;
  readonly #content: (store: Store) => Content | undefined;

  private constructor(symbols: Symbols, content: (store: Store) => Content | undefined) {
    this.#symbols = symbols;
    this.#content = content;
  }

  /** Any state. Worlds of one name are the same. */
  static any(symbols: Symbols, name: string): World {
    return new World(symbols, (store) => unknownContent(symbols, `${name} ${store}`));
  }

  static initial(symbols: Symbols, program: Program): World {
    return new World(symbols, (store) => {
      const predicate = program.predicates.get(store);
      const unknown = unknownContent(symbols, `initial ${store}`);
      const facts = (predicate?.facts ?? []).map(({ args }) => args);
      return {
        ...unknown,
        holds: (args) => (predicate ? tableOf(symbols, predicate, args) : FALSE),
        tally: (tally) =>
          facts.length > MOST_SUMMED
            ? unknown.tally(tally)
            : `(+ 0.0 0.0 ${facts.map((fact) => tally.share(fact.map((arg) => groundValue(symbols, arg)))).join(' ')})`,
      };
    });
  }

  holds(store: Store, args: readonly Value[]): Formula {
    return this.#content(store)!.holds(args);
  }

  tally(tally: Tally): string {
    return this.#content(tally.store)!.tally(tally);
  }

  /** Names the contents of the stores; undefined if nothing can be said of one. */
  version(stores: Iterable<Store>): string | undefined {
    const versions = [...stores].toSorted().map((store) => (store === NOW ? undefined : this.#content(store)?.version));
    return versions.includes(undefined) ? undefined : versions.join();
  }

  /** As a pattern's goals see it: a window has the round's events, while a fluent over that window has not. */
  duringRound(): World {
    return new World(this.#symbols, (store) => (store.startsWith('window ') ? undefined : this.#content(store)));
  }

  set(store: Store, fact: readonly Value[], present: boolean): World {
    return this.#change(store, (before, { version }) => ({
      version,
      holds: (args) => {
        const same = this.#symbols.allEqual(args, fact);
        return present ? or(same, before.holds(args)) : and(not(same), before.holds(args));
      },
      tally: (tally) => {
        const [had, share] = [before.holds(fact), tally.share(fact)];
        return `(+ ${before.tally(tally)} ${present ? ite(had, '0.0', share) : ite(had, `(- ${share})`, '0.0')})`;
      },
    }));
  }

  without(store: Store, fits: (args: readonly Value[]) => Formula): World {
    return this.#change(store, (before, unknown) => ({
      version: unknown.version,
      holds: (args) => and(before.holds(args), not(fits(args))),
      tally: (tally) => (tally.isCount ? `(- ${before.tally(tally)} ${unknown.tally(tally)})` : unknown.tally(tally)),
    }));
  }

  /** A change that is known only to lie between two bounds. */
  between(store: Store, bounds: (args: readonly Value[], held: Formula) => [surely: Formula, maybe: Formula]): World {
    return this.#change(store, (before, unknown) => ({
      ...unknown,
      holds: (args) => {
        const [surely, maybe] = bounds(args, before.holds(args));
        return or(surely, and(unknown.holds(args), maybe));
      },
    }));
  }

  forget(store: Store): World {
    return this.#change(store, (_, unknown) => unknown);
  }

  #change(store: Store, change: (before: Content, unknown: Content) => Content): World {
    const unknown = unknownContent(this.#symbols, `change ${this.#symbols.fresh()}`);
    const content = change(this.#content(store)!, unknown);
    return new World(this.#symbols, (asked) => (asked === store ? content : this.#content(asked)));
  }
}

function unknownContent(symbols: Symbols, version: string): Content {
  return {
    version,
    holds: (args) => symbols.apply(version, args),
    tally: ({ name, keys, isCount }) =>
      isCount
        ? `(size (to_real ${symbols.apply(`${version} ${name}`, keys, 'Int')}))`
        : symbols.apply(`${version} ${name}`, keys, 'Real'),
  };
}
