// Events written as terms: `order(o1) at '2027-01-04T09:00:00Z'.`, or `call(c1) at 5..10.`
import { InputError } from '../../engine/input-error.ts';
import { Fault } from '../../logic/fault.ts';
import { toValue } from '../../logic/json.ts';
import { readClauses, ReadError, tokensOf } from '../../logic/reader/read.ts';
import { type Place, positionOf, textAt } from '../../logic/source.ts';
import { Compound, isCompound, isNil, type Term, variablesOf } from '../../logic/term.ts';
import { echo, ShapeError } from '../errors.ts';
import type { CanonicalEvent } from '../event.ts';
import { MAX_ROW_LENGTH } from '../limits.ts';
import type { ObjectDecoder } from '../objects.ts';
import { type Parser, countLines, requireShortRow, type RowSink, WholeLines } from './parser.ts';

/** Past this length, an unfinished term is scanned again only once it has doubled. */
const SHORT_TERM = 2 ** 16;

/** Throws InputError. The arguments of a type that the program does not declare are called `arg1`, `arg2` and so on. */
export function decodeTerm(term: Term, decoder: ObjectDecoder): CanonicalEvent {
  if (!isCompound(term, 'at', 2))
    throw new ShapeError("an event needs a time, as in order(o1) at '2027-01-04T09:00:00Z'");
  const [event, when] = term.args as [Term, Term];
  if (variablesOf([term]).length > 0)
    throw new InputError('an event cannot hold a variable; quote text that starts with a capital');
  if (typeof event !== 'string' && (!(event instanceof Compound) || isNil(event))) {
    throw new ShapeError('an event is a name, with or without arguments');
  }
  const [type, args] = typeof event === 'string' ? [event, []] : [event.functor, event.args];
  const declared = decoder.rows.declarationOf(type);
  if (declared !== undefined && declared.arity !== args.length) {
    throw new InputError(`${type}/${args.length} does not fit the declaration of ${declared.key}`);
  }
  const fields = args.map((arg, index) => [declared?.input!.fields[index]!.name ?? `arg${index + 1}`, toValue(arg)]);
  const [start, end] = isCompound(when, '..', 2) ? when.args.map(toValue) : [undefined, toValue(when)];
  return decoder.decode({ ...Object.fromEntries(fields), type, time: end, $start: start });
}

export class TermParser implements Parser {
  line = 1;
  readonly #lines = new WholeLines();
  readonly #decoder: ObjectDecoder;
  readonly #sink: RowSink;
  #rest = '';
  #nextScan = 0;

  constructor(decoder: ObjectDecoder, sink: RowSink) {
    this.#decoder = decoder;
    this.#sink = sink;
  }

  write(chunk: string): void {
    const text = (this.#rest += this.#lines.take(chunk));
    if (text.length < Math.min(this.#nextScan, MAX_ROW_LENGTH)) return;
    let end = 0;
    for (const { type, offset } of tokensOf(text)) if (type === 'end') end = offset + 1;
    this.#rest = text.slice(end);
    this.#nextScan = this.#rest.length < SHORT_TERM ? this.#rest.length + 1 : 2 * this.#rest.length;
    if (end > 0) this.#read(text.slice(0, end));
    requireShortRow(this.#rest.length);
  }

  end(): void {
    this.write('\n');
    this.#read(this.#rest);
  }

  /** The reader counts lines from the start of the piece that it was given. */
  #withFileLines(message: string): string {
    return message.replace(/ at (\d+):\d+/g, (_, line: string) => ` on line ${this.line + Number(line) - 1}`);
  }

  #read(text: string): void {
    const { clauses, errors } = readClauses({ file: '', text });
    const placeOf = (row: Place | ReadError): Place => (row instanceof ReadError ? row.place : row);
    for (const row of [...clauses, ...errors].sort((a, b) => placeOf(a).from - placeOf(b).from)) {
      const place = placeOf(row);
      const line = this.line + positionOf(place).line - 1;
      try {
        if (row instanceof ReadError) throw new ShapeError(this.#withFileLines(row.message));
        this.#sink.event(decodeTerm(row.term, this.#decoder), line);
      } catch (error) {
        const input = echo(textAt(place));
        this.#sink.unusable(error instanceof Fault ? new InputError(error.message) : error, line, input);
      }
    }
    this.line += countLines(text);
  }
}
