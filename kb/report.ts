// Collecting diagnostics. A pass throws a Refusal to give up on one construct, and `attempt` carries on after it.
import type { Place } from '../logic/source.ts';
import type { Diagnostic } from './diagnostic.ts';

export type ErrorCode =
  | 'syntax'
  | 'unknown-predicate'
  | 'unsafe-variable'
  | 'unstratified'
  | 'type'
  | 'misuse'
  | 'unreadable'
  | 'limit';

export class Refusal extends Error {
  readonly diagnostic: Diagnostic;

  constructor(
    code: ErrorCode,
    { source, from, to }: Place,
    message: string,
    hint?: string,
    related?: Diagnostic['related'],
  ) {
    super(message);
    const place = { source, from, to };
    this.diagnostic = { severity: 'error', code, message, place, ...(hint && { hint }), ...(related && { related }) };
  }
}

/** For a construct that has no meaning where it stands. */
export const misuse = (place: Place, message: string, hint?: string): Refusal =>
  new Refusal('misuse', place, message, hint);

export function inSourceOrder(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const files = [...new Set(diagnostics.map(({ place }) => place.source))];
  return diagnostics.toSorted(
    ({ place: a }, { place: b }) => files.indexOf(a.source) - files.indexOf(b.source) || a.from - b.from,
  );
}

const MAX_ERRORS = 100;

class TooManyErrors extends Error {}

export class Report {
  readonly #diagnostics: Diagnostic[] = [];
  #errors = 0;

  get errors(): number {
    return this.#errors;
  }

  /** Runs a check to its end, or until there are too many errors; gives what it found, in source order by file. */
  static of(check: (report: Report) => void): Diagnostic[] {
    const report = new Report();
    try {
      check(report);
    } catch (error) {
      if (!(error instanceof TooManyErrors)) throw error;
    }
    return inSourceOrder(report.#diagnostics);
  }

  add({ diagnostic }: Refusal): void {
    if (++this.#errors > MAX_ERRORS) {
      const message = `checking stopped after ${MAX_ERRORS} errors`;
      this.#diagnostics.push(new Refusal('limit', diagnostic.place, message).diagnostic);
      throw new TooManyErrors();
    }
    this.#diagnostics.push(diagnostic);
  }

  warn(code: string, place: Place, message: string, hint: string, related?: Diagnostic['related']): void {
    this.#diagnostics.push({ severity: 'warning', code, message, place, hint, ...(related && { related }) });
  }

  /** The result of some work, or undefined if it was refused. */
  attempt<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.add(error);
      return undefined;
    }
  }
}
