// What to tell the author about each kind of syntax error.

import { positionOf, type Place, type Source } from '../source.ts';
import { unitMeantBy } from './literals.ts';
import { placeOf, ReadError } from './read-error.ts';
import type { Token } from './tokens.ts';

/** A token, or a bracketed group by its opening bracket. */
interface Lexeme extends Pick<Token, 'text' | 'offset'> {
  readonly type: string;
}

const SPELLINGS: ReadonlyMap<string, string> = new Map([
  ['<=', '=<'],
  ['≤', '=<'],
  ['=>', '>= to compare, or -> for if-then'],
  ['≥', '>='],
  ['!=', '\\='],
  ['<>', '\\='],
  ['/=', '\\='],
  ['≠', '\\='],
  ['=/=', '=\\='],
  ['!==', '\\=='],
  ['===', '=='],
  [':=', 'is'],
  ['<-', ':-'],
  ['&', 'a comma between goals, or `and` between events'],
  ['&&', 'a comma between goals, or `and` between events'],
  ['||', '; between goals, or `or` between events'],
  ['−', '-'],
  ['–', '-'],
  ['then', '`seq` between events, or -> between goals'],
  ['followed_by', 'seq'],
  ['before', 'seq'],
  ['to', '`until` after from, or .. between two times'],
  ['else', '( If -> Then ; Else )'],
  ['when', '`where` on a pattern, or `if` in a reaction'],
]);

const shown = ({ text }: Lexeme): string => (text.length > 40 ? `${text.slice(0, 40)}...` : text);

/** For a token of type `unclosed` or `stray`. */
export function badToken(source: Source, token: Token): ReadError {
  return new ReadError(token.type === 'unclosed' ? unclosed(token.text) : stray(token.text), placeOf(source, token));
}

const unclosed = (text: string): string =>
  text.startsWith('/*') ? 'unclosed comment: */ is missing' : `unclosed quote: this line has no closing ${text[0]}`;

function stray(character: string): string {
  if (/[‘’‚“”„´«»]/.test(character)) return `${character} is a typographic quote; write a straight one, ' or "`;
  const meant = SPELLINGS.get(character);
  if (meant !== undefined) return `${character} is not an operator; write ${meant}`;
  const code = `U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')}`;
  if (/\p{C}/u.test(character)) return `unexpected invisible character ${code}`;
  return `unexpected character ${character} (${code}); as text, it goes in quotes`;
}

export function unbalanced(source: Source, closer: Token, open?: { opener: Token; expected: string }): ReadError {
  if (open === undefined) return new ReadError(`this ${closer.text} closes no bracket`, placeOf(source, closer));
  const opener = placeOf(source, open.opener);
  if (closer.type === 'end') {
    return new ReadError(`unclosed bracket: this ${open.opener.text} has no ${open.expected}`, opener);
  }
  const { line, column } = positionOf(opener);
  const message = `expected ${open.expected} to close the ${open.opener.text} at ${line}:${column}, but found ${closer.text}`;
  return new ReadError(message, placeOf(source, closer));
}

export const missingFullStop = ({ source, to }: Place): ReadError =>
  new ReadError('missing full stop at the end of this clause', { source, from: to - 1, to });

export function missingTerm(source: Source, previous: Lexeme | undefined, found: Lexeme): ReadError {
  if (found.text === '|' && previous?.text === '|') return unknownOperator(source, '||', previous.offset);
  const what = found.type !== 'end' ? found.text : found.text === '' ? 'the end of the text' : 'the full stop';
  const after = previous === undefined ? '' : ` after ${previous.text === ',' ? 'the comma' : shown(previous)}`;
  return errorAt(source, found, `expected a term${after}, but found ${what}`);
}

export const errorAt = (source: Source, { offset, text }: Lexeme, message: string): ReadError =>
  new ReadError(message, { source, from: offset, to: offset + text.length });

function unknownOperator(source: Source, text: string, offset: number): ReadError {
  const meant = SPELLINGS.get(text);
  const advice = meant === undefined ? 'symbols that touch are read as one, so is a space missing?' : `write ${meant}`;
  return errorAt(source, { type: 'symbol', text, offset }, `${text} is not an operator; ${advice}`);
}

/** Whether `next` starts a line, and is indented no more than its clause is. */
export function startsClause(clauseOffset: number, before: Place, next: Lexeme): boolean {
  const at = (from: number) => positionOf({ source: before.source, from, to: from });
  const { line, column } = at(next.offset);
  return line > at(before.to).line && column <= at(clauseOffset).column;
}

/** A term has ended with `previous`, and `found` is no infix operator. */
export function missingOperator(source: Source, previous: Lexeme, found: Lexeme): ReadError {
  const { text, offset } = found;
  const error = (message: string, lexeme = found): ReadError => errorAt(source, lexeme, message);
  if (['#', '//', '--'].includes(previous.text)) return error('a comment starts with %', previous);
  if (previous.text === 'not' || (previous.text === '!' && offset === previous.offset + 1)) {
    return error(`${previous.text} is not an operator; write \\+ before a goal, or \`no\` before an event`, previous);
  }
  if (text === '.') return error('a full stop must be followed by a space or a new line');
  if (text === '#') return error('a comment starts with %');
  const unequal = text === '!' ? /^!==?/.exec(source.text.slice(offset, offset + 3)) : null;
  if (unequal !== null) return unknownOperator(source, unequal[0], offset);
  if (SPELLINGS.has(text) || (found.type === 'symbol' && text !== '!')) return unknownOperator(source, text, offset);
  const unit = previous.type === 'number' && /\d$/.test(previous.text) ? unitMeantBy(text) : undefined;
  if (unit !== undefined) return error(`a duration has no space in it; write ${previous.text}${unit}`);
  if (text === '(' && previous.type === 'variable') {
    return error(`${shown(previous)} is a variable and takes no arguments; a name starts in lower case`, previous);
  }
  if (text === '(' && (previous.type === 'name' || previous.type === 'quoted')) {
    return error(`remove the space between ${shown(previous)} and its arguments, or add the missing operator or comma`);
  }
  return error(`missing operator or comma before ${shown(found)}`);
}

export function priorityClash(source: Source, first: string, second: Lexeme): ReadError {
  const advice = second.text === ':-' ? 'is a full stop missing before it?' : 'add brackets, or a comma between goals';
  return errorAt(source, second, `${second.text} cannot follow ${first} here; ${advice}`);
}
