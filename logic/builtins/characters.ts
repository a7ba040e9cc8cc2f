// char_type/2, by Unicode's classes.
import { Compound, indicator, termOf, Var, type Term } from '../term.ts';
import { isoFault, quote } from '../thrown.ts';
import { relational, type Definitions, type Solve } from './definition.ts';
import { asCharacter } from './text.ts';

const WORD = /[\p{L}\p{Nd}_]/u;

/** The characters of each type, and its argument if it has one. As in SWI-Prolog, `alpha` has digits and `_` too. */
const TYPES: readonly (readonly [name: string, members: RegExp, argument?: (character: string) => Term])[] = [
  ['alnum', /[\p{L}\p{Nd}]/u],
  ['alpha', WORD],
  ['csym', WORD],
  ['csymf', /[\p{L}_]/u],
  ['ascii', /\p{ASCII}/u],
  ['cntrl', /\p{Cc}/u],
  ['digit', /\d/],
  ['digit', /\d/, Number],
  ['xdigit', /[\da-f]/i, (character) => parseInt(character, 16)],
  ['space', /\s/],
  ['white', /[ \t]/],
  ['end_of_line', /[\n\r]/],
  ['graph', /[^\s\p{C}]/u],
  ['punct', /[\p{P}\p{S}]/u],
  ['upper', /\p{Lu}/u],
  ['upper', /\p{Lu}/u, (character) => character.toLowerCase()],
  ['lower', /\p{Ll}/u],
  ['lower', /\p{Ll}/u, (character) => character.toUpperCase()],
];

const KEYS = TYPES.map(([name, , argument]) => indicator(name, argument ? 1 : 0));

const characterType: Solve = ([given, type]) => {
  const character = asCharacter(given!);
  const key = type instanceof Compound ? indicator(type.functor, type.args.length) : `${quote(type!)}/0`;
  if (!(type instanceof Var) && !KEYS.includes(key)) {
    throw isoFault(
      `char_type/2 knows ${KEYS.join(', ')}, but found ${quote(type!)}`,
      'domain_error',
      'char_type',
      type!,
    );
  }
  return TYPES.filter(([, members]) => members.test(character)).map(([name, , argument]) => [
    given!,
    termOf(name, argument ? [argument(character)] : []),
  ]);
};

export const CHARACTERS: Definitions = [['char_type', relational('+-', characterType)]];
