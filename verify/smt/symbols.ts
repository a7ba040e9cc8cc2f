// Terms as values of the solver's sort T: `(n Real)`, `(a Int)` for an atom, and pairs `(p T T)` for compounds.
//
// Invariants:
// - Users' text never reaches the solver: an atom is its number in a table.
// - A free variable is spelt `$v1`, a function `$f1` and a quantified variable `?1`, so the text says what to declare.
import { entryOf } from '../../kb/memo.ts';
import { type Atomic, NULL } from '../../logic/term.ts';
import { and, FALSE, type Formula, real, TRUE } from './formula.ts';

/** An expression of the sort T. */
export type Value = string;

export const NULL_VALUE: Value = '(a 0)';

const VARIABLE = /\$v(\d+)/g;

export class Symbols {
  readonly #atoms = new Map<string, number>([[NULL, 0]]);
  readonly #literals = new Set<Value>([NULL_VALUE]);
  readonly #functions = new Map<string, string>();
  readonly #signatures = new Map<string, string>();
  readonly #ids = new Map<unknown, number>();
  #made = 0;

  /** The variables made from now on are newer than this. */
  get mark(): number {
    return this.#made;
  }

  fresh(): Value {
    return `$v${this.#made++}`;
  }

  several(count: number): Value[] {
    return Array.from({ length: count }, () => this.fresh());
  }

  /** A number that tells this object or text from all others. */
  id(subject: unknown): number {
    return entryOf(this.#ids, subject, () => this.#ids.size + 1);
  }

  /** Applies the unknown function that the key names. */
  apply(key: string, args: readonly Value[], sort: 'Bool' | 'T' | 'Int' | 'Real' = 'Bool'): string {
    const name = entryOf(this.#functions, key, () => `$f${this.#functions.size}`);
    this.#signatures.set(name, `(${args.map(() => 'T').join(' ')}) ${sort}`);
    return args.length === 0 ? name : `(${name} ${args.join(' ')})`;
  }

  literal(term: Atomic): Value {
    const value =
      typeof term === 'string' ? `(a ${entryOf(this.#atoms, term, () => this.#atoms.size)})` : `(n ${real(term)})`;
    this.#literals.add(value);
    return value;
  }

  compound(functor: string, args: readonly Value[]): Value {
    return `(p ${this.literal(functor)} ${args.reduceRight((rest, arg) => `(p ${arg} ${rest})`, NULL_VALUE)})`;
  }

  atomNumbered(id: number): string | undefined {
    return [...this.#atoms.keys()][id];
  }

  equal(a: Value, b: Value): Formula {
    if (a === b) return TRUE;
    return this.#literals.has(a) && this.#literals.has(b) ? FALSE : `(= ${a} ${b})`;
  }

  allEqual(as: readonly Value[], bs: readonly Value[]): Formula {
    return and(...as.map((a, index) => this.equal(a, bs[index]!)));
  }

  newerThan(mark: number, text: string): string[] {
    return [...new Set(text.match(VARIABLE))].filter((name) => Number(name.slice(2)) >= mark);
  }

  /** Quantifies the variables that are newer than the mark. */
  exists(mark: number, body: Formula): Formula {
    const locals = this.newerThan(mark, body).map((name) => `(?${name.slice(2)} T)`);
    if (locals.length === 0) return body;
    return `(exists (${locals.join(' ')}) ${body.replaceAll(VARIABLE, (name, id) => (id >= mark ? `?${id}` : name))})`;
  }

  /** Gives the variables that are newer than the mark new names, alike in all the texts. */
  refreshed(mark: number, texts: readonly string[]): string[] {
    const names = new Map<string, Value>();
    return texts.map((text) =>
      text.replaceAll(VARIABLE, (name, id) => (id >= mark ? entryOf(names, name, () => this.fresh()) : name)),
    );
  }

  declarations(text: string): string {
    return [...new Set(text.match(/\$[vf][\d_]+/g))]
      .map((name) => `(declare-fun ${name} ${this.#signatures.get(name.split('_')[0]!) ?? '() T'})`)
      .join('');
  }
}
