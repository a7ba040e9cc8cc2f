// format/3, into an atom.
import { evaluate } from '../arithmetic.ts';
import { isInteger } from '../numbers.ts';
import { readTerm } from '../reader/read.ts';
import { isCompound, itemsOf, type Term } from '../term.ts';
import { isoFault, quote, type Thrown, typeFault } from '../thrown.ts';
import { resolve, unify } from '../unify.ts';
import { writeTerm } from '../write.ts';
import { asInteger, asText } from './arguments.ts';
import { relational, type Definitions, type Solve } from './definition.ts';
import { join } from './text.ts';

const MOST_DECIMALS = 100;
const QUOTED_OR_COMMA = /'[^'\\]*(?:\\(?:x[\da-f]+\\|.)[^'\\]*)*'|, /gs;

const formatFault = (message: string): Thrown => isoFault(`format/3 ${message}`, 'format', message);

/** With no space after a comma, as Prolog writes a term, and with each quoted atom as `spell` gives it. */
const written = (term: Term, spell: (quoted: string) => string): string =>
  writeTerm(term).replace(QUOTED_OR_COMMA, (text) => (text === ', ' ? ',' : spell(text)));

const unquoted = (text: string): string => asText(readTerm({ file: 'format', text }).term);

function fixed(term: Term, decimals: number): string {
  const value = evaluate(term);
  if (value === undefined) throw typeFault('evaluable', term);
  if (decimals > MOST_DECIMALS) throw formatFault(`writes at most ${MOST_DECIMALS} decimals`);
  return isInteger(value) ? `${BigInt(value)}${(0).toFixed(decimals).slice(1)}` : (value as number).toFixed(decimals);
}

function formatted(format: string, items: readonly Term[]): string {
  let used = 0;
  const next = (): Term => {
    if (used === items.length) throw formatFault(`has too few arguments for ${quote(format)}`);
    return items[used++]!;
  };
  const obey = (directive: string): string => {
    if (/^~\d*f$/.test(directive)) return fixed(next(), Number(directive.slice(1, -1) || 6));
    switch (directive) {
      case '~w': {
        const term = next();
        return typeof term === 'string' ? term : written(term, unquoted);
      }
      case '~q':
        return written(next(), (text) => text);
      case '~a':
        return asText(next());
      case '~d':
        return String(BigInt(asInteger(next())));
      case '~n':
        return '\n';
      case '~~':
        return '~';
      default:
        throw formatFault(`knows ~w, ~a, ~d, ~q, ~Nf, ~n and ~~, but found ${quote(directive)}`);
    }
  };
  const parts = format.split(/(~\d*.?)/su).map((part, index) => (index % 2 === 0 ? part : obey(part)));
  if (used < items.length) throw formatFault(`has too many arguments for ${quote(format)}`);
  return join(parts, '');
}

const format: Solve = ([sink, text, given], trail) => {
  if (!isCompound(sink!, 'atom', 1) && !isCompound(sink!, 'string', 1)) {
    throw formatFault(`writes only to atom(A) or string(S), but found ${quote(sink!)}`);
  }
  const args = resolve(given!);
  return unify(sink.args[0]!, formatted(asText(text!), itemsOf(args) ?? [args]), trail);
};

export const FORMAT: Definitions = [['format', relational('-++', format)]];
