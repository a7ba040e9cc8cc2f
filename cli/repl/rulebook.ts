// The rules of a session: the files that were loaded and the clauses that were added, in that order. Immutable.
import { load, readTable } from '../../io/sources.ts';
import { analyse, CompileError } from '../../kb/compile.ts';
import type { Diagnostic } from '../../kb/diagnostic.ts';
import { entryOf } from '../../kb/memo.ts';
import type { Program } from '../../kb/program.ts';
import type { Source } from '../../logic/source.ts';
import { writeAtom } from '../../logic/write.ts';

const ROOT = '<session>';

/** A path, or the text of added clauses. */
type Part = string | Source;

export class Rulebook {
  readonly program: Program;
  readonly warnings: readonly Diagnostic[];
  readonly #parts: readonly Part[];
  /** The files as they were when they were read, so that only a reload sees an edit. */
  readonly #read: Map<string, Source>;

  /** Throws CompileError, or InputError for a file that cannot be read. */
  constructor(parts: readonly Part[] = [], read: ReadonlyMap<string, Source> = new Map()) {
    this.#parts = parts;
    this.#read = new Map(read);
    const open = (path: string, from: string): Source =>
      entryOf(this.#read, `${from}\0${path}`, () => load(path, from));
    const sources = parts.map((part) => (typeof part === 'string' ? open(part, ROOT) : part));
    const text = sources.map((_, index) => `:- include(${writeAtom(String(index))}).\n`).join('');
    const { program, diagnostics } = analyse(text, {
      file: ROOT,
      load: (path, from) => (from === ROOT ? sources[Number(path)]! : open(path, from)),
      readTable,
    });
    if (program === undefined) throw new CompileError(diagnostics.filter(({ severity }) => severity === 'error'));
    this.program = program;
    this.warnings = diagnostics;
  }

  /** Every file that the rules were read from. */
  get files(): string[] {
    return Array.from(this.#read.values(), ({ file }) => file);
  }

  get isEmpty(): boolean {
    return this.#parts.length === 0;
  }

  adding(text: string): Rulebook {
    const number = this.#parts.filter((part) => typeof part !== 'string').length + 1;
    return new Rulebook([...this.#parts, { file: `<added ${number}>`, text }], this.#read);
  }

  /** A file that is a rule base by itself, with inputs of its own, replaces the rules. Any other is added to them. */
  loading(path: string): { rulebook: Rulebook; replaces: boolean } {
    if (this.#parts.includes(path)) return { rulebook: this.reloaded(), replaces: true };
    try {
      const alone = new Rulebook([path]);
      const hasInputs = [...alone.program.events.values()].some(({ input }) => input);
      if (hasInputs || this.isEmpty) return { rulebook: alone, replaces: true };
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
    }
    return { rulebook: new Rulebook([...this.#parts, path], this.#read), replaces: false };
  }

  reloaded(): Rulebook {
    return new Rulebook(this.#parts);
  }

  /** The same rules, sharing nothing with this one's program. */
  recompiled(): Rulebook {
    return new Rulebook(this.#parts, this.#read);
  }
}
