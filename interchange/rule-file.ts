// The rule file that an import makes, and the account of what is missing from it.
//
// Invariants:
// - The finished text compiles.
// - A rule of the source is carried over with all its clauses, or with none; then an error and a comment say why.
import { analyse } from '../kb/compile.ts';
import { CompileError, type Diagnostic } from '../kb/diagnostic.ts';
import { type Place, placeText, type Source } from '../logic/source.ts';
import { isCompound, type Term } from '../logic/term.ts';
import { directivesFor, type Use } from './declarations.ts';
import { layOut, layOutComment } from './layout.ts';
import { keyOf } from './phrases.ts';

export interface Imported {
  /** A rule file that compiles. */
  readonly text: string;
  /** An error (`not-carried`) for all that is left out, and a warning (`changed`) for all that means something else now. */
  readonly diagnostics: readonly Diagnostic[];
}

/** Gives up on the rule that is being read. */
export class Unsupported extends Error {
  readonly place: Place;
  readonly hint: string | undefined;

  constructor(place: Place, message: string, hint?: string) {
    super(message);
    this.place = place;
    this.hint = hint;
  }
}

/** What one rule of the source became. */
interface Entry {
  readonly place: Place;
  readonly comments: string[];
  clauses: { readonly text: string; readonly paragraph: string | undefined }[];
  uses: Use[];
  diagnostics: Diagnostic[];
}

/** Leaving a rule out can break those that use it, so checking takes rounds. */
const MAX_ROUNDS = 200;

export function diagnosticOf(code: string, { source, from, to }: Place, message: string, hint?: string): Diagnostic {
  const severity = code === 'changed' ? 'warning' : 'error';
  return { severity, code, message, place: { source, from, to }, ...(hint && { hint }) };
}

function leaveOut(entry: Entry, { place, message, hint }: Unsupported): void {
  Object.assign(entry, { clauses: [], uses: [], diagnostics: [diagnosticOf('not-carried', place, message, hint)] });
}

/** Directives stand together, and so do the facts of one predicate. */
const paragraphOf = (clause: Term): string | undefined => (isCompound(clause, ':-', 2) ? undefined : keyOf(clause));

export class RuleFile {
  /** The keys that the source declares, and those that it has clauses for, be they carried over or not. */
  readonly declared = new Set<string>();
  readonly defined = new Set<string>();
  readonly #source: Source;
  readonly #entries: Entry[] = [];
  readonly #words: Set<string>;
  readonly #lastNumbers = new Map<string, number>();
  #entry: Entry | undefined;

  constructor(source: Source) {
    this.#source = source;
    this.#words = new Set(source.text.match(/[\p{L}\p{N}_]+/gu));
  }

  /** Reads one rule of the source. `read` calls the methods below, or throws Unsupported. */
  rule(place: Place, read: () => void): void {
    const entry: Entry = { place, comments: [], clauses: [], uses: [], diagnostics: [] };
    this.#entries.push((this.#entry = entry));
    try {
      read();
    } catch (error) {
      if (error instanceof RangeError) leaveOut(entry, new Unsupported(place, 'this is nested too deeply'));
      else if (error instanceof Unsupported) leaveOut(entry, error);
      else throw error;
    }
  }

  add(clause: Term): void {
    this.#entry!.clauses.push({ text: layOut(clause), paragraph: paragraphOf(clause) });
  }

  comment(text: string): void {
    if (text !== '') this.#entry!.comments.push(text);
  }

  use(as: Use['as'], call: Term, fields?: Use['fields']): Term {
    this.#entry!.uses.push({ as, call, ...(fields && { fields }) });
    return call;
  }

  /** The rule is carried over, but this part of it is left out (`not-carried`) or means something else (`changed`). */
  report(code: 'not-carried' | 'changed', place: Place, message: string, hint?: string): void {
    this.#entry!.diagnostics.push(diagnosticOf(code, place, message, hint));
  }

  /** A name that neither the source nor an earlier call has used. */
  freshName(stem: string): string {
    let [name, number] = [stem, this.#lastNumbers.get(stem) ?? 0];
    while (this.#words.has(name)) name = `${stem}_${++number}`;
    this.#lastNumbers.set(stem, number);
    this.#words.add(name);
    return name;
  }

  /** Leaves out the rules that Situlog refuses, until the rest compile. */
  finish(): Imported {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const { text, ends } = this.#print();
      const errors = analyse(text).diagnostics.filter(({ severity }) => severity === 'error');
      if (errors.length === 0) return { text, diagnostics: this.#entries.flatMap((entry) => entry.diagnostics) };
      for (const { place, message } of errors) {
        const entry = ends.find(([end]) => place.from < end)?.[1];
        if (entry?.clauses.length)
          leaveOut(entry, new Unsupported(entry.place, `Situlog refuses this rule: ${message}`));
      }
    }
    const place = { source: this.#source, from: 0, to: 1 };
    throw new CompileError([
      diagnosticOf('limit', place, `rules are still refused after ${MAX_ROUNDS} rounds of leaving some out`),
    ]);
  }

  /** The text, and the offset at which each entry's part of it ends. */
  #print(): { text: string; ends: [number, Entry][] } {
    const uses = this.#entries.flatMap((entry) => entry.uses);
    const directives = directivesFor(uses, this.declared, this.defined);
    let text = directives.map((directive) => `${layOut(directive)}\n`).join('');
    let above: string | undefined = ':-/1';
    const ends = this.#entries.map((entry): [number, Entry] => {
      const losses = entry.diagnostics.filter(({ severity }) => severity === 'error');
      const comments = [
        ...entry.comments,
        ...losses.map(({ place, message }) => `Not carried over, from ${placeText(place)}: ${message}`),
      ];
      if (comments.length > 0) text += `${text && '\n'}${comments.map(layOutComment).join('\n')}\n`;
      for (const [index, clause] of entry.clauses.entries()) {
        const follows = (index === 0 && comments.length > 0) || (above !== undefined && clause.paragraph === above);
        text += `${follows || text === '' ? '' : '\n'}${clause.text}\n`;
        above = clause.paragraph;
      }
      if (comments.length > 0 && entry.clauses.length === 0) above = undefined;
      return [text.length, entry];
    });
    return { text, ends };
  }
}
