// The names that both directions share.
import type { AllenRelation, Comparison, FieldType } from '../../kb/program.ts';

/** The prefixes of `type` and `iri` attributes. `situlog:` names what Reaction RuleML leaves to each system. */
export const PREFIXES = {
  ruleml: 'http://ruleml.org/spec#',
  situlog: 'urn:situlog:',
  pred: 'http://www.w3.org/2007/rif-builtin-predicate#',
  func: 'http://www.w3.org/2007/rif-builtin-function#',
  dc: 'http://purl.org/dc/elements/1.1/',
};

/** What is written comes first; the other names are those of SWRL, Prova and the specification's examples. */
export const COMPARISONS: Readonly<Record<Comparison, readonly string[]>> = {
  '<': ['numeric-less-than', 'lessThan', 'less'],
  '=<': ['numeric-less-than-or-equal', 'lessThanOrEqual', 'lessEqual'],
  '>': ['numeric-greater-than', 'greaterThan', 'more'],
  '>=': ['numeric-greater-than-or-equal', 'greaterThanOrEqual', 'moreEqual'],
  '=:=': ['numeric-equal'],
  '=\\=': ['numeric-not-equal'],
};

export const FUNCTIONS: ReadonlyMap<string, readonly string[]> = new Map([
  ['+', ['numeric-add', 'add']],
  ['-', ['numeric-subtract', 'subtract']],
  ['*', ['numeric-multiply', 'multiply']],
  ['/', ['numeric-divide', 'divide']],
]);

export const RELATIONS: Readonly<Record<AllenRelation, string>> = {
  during: 'During',
  overlaps: 'Overlaps',
  meets: 'Meets',
  starts: 'Starts',
  finishes: 'Finishes',
  equals: 'Equal',
};

export const FIELD_TYPES: Readonly<Record<FieldType, string>> = {
  text: 'xs:string',
  number: 'xs:double',
  integer: 'xs:integer',
  boolean: 'xs:boolean',
  time: 'xs:dateTime',
};

/** The key under which a table has a value. */
export const keyFor = (table: Readonly<Record<string, string>>, value: string | undefined): string | undefined =>
  Object.keys(table).find((key) => table[key] === value);

/** The type of a name that is written as a JSON string, as XML cannot hold it or would lose its spaces. */
export const ESCAPED = 'situlog:JsonString';
