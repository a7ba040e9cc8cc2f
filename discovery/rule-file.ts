// Patterns as declarations and clauses. The log's text gets into them only through the term writer.
import { analyse } from '../kb/compile.ts';
import { entryOf } from '../kb/memo.ts';
import { isOperator, isWord } from '../logic/operators.ts';
import { writeAtom, writeTerm } from '../logic/write.ts';
import { looseName } from '../logic/loose-name.ts';
import { writeDuration } from './durations.ts';
import type { Field } from './fields.ts';
import { type Pattern, type PatternOf, type Test, typesIn } from './pattern.ts';
import { claim, lowerWords, tidied } from './spelling.ts';

const LONGEST_PART_OF_A_NAME = 24;
const LINE_WIDTH = 100;
const LINKING_WORD = /^(?:of|to|the|a|an|and|for|in|on)$/;

/** An operator's name needs brackets to stand as an operand. */
const operand = (name: string): string => (isOperator(name) ? `(${writeAtom(name)})` : writeAtom(name));

function call(name: string, args: readonly string[]): string {
  if (args.length === 0) return operand(name);
  const text = `${writeAtom(name)}(${args.join(', ')})`;
  return isOperator(name) && !isWord(name) ? `(${text})` : text;
}

const isDeclarable = (name: string): boolean =>
  [[], ['f'], ['f', 'g']].every((args) => {
    const event = call(name, args);
    const text = `:- input ${event}. event 'a rule' :- ${event} seq ${event} seq no ${event} for 1s within 1s.`;
    return analyse(text).program !== undefined;
  });

/** The name to declare each type by. One that is part of the language gets a `_`; undefined if that does not help. */
export function declaredNames(typeNames: readonly string[], wanted: number): (string | undefined)[] {
  const alike = new Map<string, number>();
  for (const name of typeNames) alike.set(looseName(name), (alike.get(looseName(name)) ?? 0) + 1);
  const inUse = new Set(typeNames.slice(0, wanted).map(looseName));
  return typeNames.map((name) => {
    if (!inUse.has(looseName(name))) return undefined;
    const spellings = alike.get(looseName(name))! > 1 ? [name] : [tidied(name), `${tidied(name)}_`];
    return spellings.find((spelling) => looseName(spelling) === looseName(name) && isDeclarable(spelling));
  });
}

/** The first few words of a name, for use in a rule's own. */
function stem(name: string): string {
  const words = lowerWords(name);
  const isTooLong = (): boolean => words.join('_').length > LONGEST_PART_OF_A_NAME;
  if (isTooLong()) while (words.length > 1 && (isTooLong() || LINKING_WORD.test(words.at(-1)!))) words.pop();
  return Array.from(words.join('_')).slice(0, LONGEST_PART_OF_A_NAME).join('') || 'event';
}

function variableFor({ name }: Field, taken: Set<string>): string {
  const all = lowerWords(name).filter((word) => /^[a-z][a-z\d]*$/.test(word));
  const words = all.length > 2 ? all.slice(0, 1) : all;
  return claim(words.map((word) => word[0]!.toUpperCase() + word.slice(1)).join('') || 'X', taken);
}

export class RuleFile {
  /** The fields of each declared type, in order. */
  readonly inputs: Map<number, Field[]> = new Map();
  readonly #typeNames: readonly (string | undefined)[];
  readonly #names = new Map<Pattern, string>();

  /** `inputs` are declared even if no pattern uses them, each starting with the given fields. */
  constructor(
    typeNames: readonly (string | undefined)[],
    patterns: readonly Pattern[],
    inputs: ReadonlyMap<number, readonly (Field | undefined)[]> = new Map(),
  ) {
    this.#typeNames = typeNames;
    const declare = (type: number, field: Field | undefined): void => {
      const fields = entryOf(this.inputs, type, () => []);
      if (field !== undefined && !fields.includes(field)) fields.push(field);
    };
    for (const [type, fields] of inputs) for (const field of fields) declare(type, field);
    const taken = new Set(typeNames.filter((name) => name !== undefined));
    for (const pattern of patterns) {
      for (const type of typesIn(pattern)) declare(type, pattern.key);
      if (pattern.kind === 'prediction') for (const { field } of pattern.tests) declare(pattern.types[0]!, field);
      this.#names.set(pattern, claim(this.#title(pattern), taken));
    }
  }

  nameOf(pattern: Pattern): string {
    return this.#names.get(pattern)!;
  }

  typeName(type: number): string {
    return writeAtom(this.#typeNames[type]!);
  }

  declarations(): string {
    const lines = [...this.inputs].map(([type, fields]) => {
      const names = fields.map(({ declared }) => declared.map(operand).join('/'));
      return `:- input ${call(this.#typeNames[type]!, names)}.\n`;
    });
    return lines.sort().join('');
  }

  clause(pattern: Pattern): string {
    const variables = new Set<string>();
    const keys = pattern.key === undefined ? [] : [variableFor(pattern.key, variables)];
    const head = (of: Pattern): string => call(this.nameOf(of), keys);
    const event = (type: number, values?: ReadonlyMap<Field, string>): string =>
      call(
        this.#typeNames[type]!,
        this.inputs.get(type)!.map((field) => (field === pattern.key ? keys[0]! : (values?.get(field) ?? '_'))),
      );
    const rule = (kind: string, body: readonly string[], policy?: string): string => {
      const start = `${kind} ${head(pattern)}${policy === undefined ? '' : ` with policy(${policy})`} :-`;
      const line = `${start} ${body.join(' ')}.`;
      if (line.length <= LINE_WIDTH) return line;
      return `${start}\n    ${body.join(body.join(' ').length < LINE_WIDTH ? ' ' : '\n    ')}.`;
    };
    const [first, ...rest] = pattern.types.map((type) => event(type)) as [string, ...string[]];
    const window = writeDuration(pattern.window);
    switch (pattern.kind) {
      case 'sequence':
        return rule('event', [first, ...rest.map((next) => `seq ${next}`), `within ${window}`], 'continuous');
      case 'conjunction':
        return rule('event', [first, ...rest.map((next) => `and ${next}`), `within ${window}`], 'chronicle');
      case 'expectation':
        return rule('event', [first, `seq no ${rest[0]} for ${window}`]);
      case 'burst':
        return rule('event', [`${pattern.count} times ${first} within ${window}`]);
      case 'situation':
        return rule('situation', [`from ${first}`, `until ${rest[0]}`]);
      case 'conflict':
        return `conflict(${pattern.between.map(head).join(', ')}).`;
      case 'prediction':
        return rule(
          'event',
          [predictor(pattern, event, variables)],
          pattern.lead?.kind === 'after' ? 'recent' : undefined,
        );
    }
  }

  #title(pattern: Pattern): string {
    const { kind, types } = pattern;
    const stems = types.map((type) => stem(this.#typeNames[type]!));
    const [first, last] = [stems[0]!, stems.at(-1)!];
    return {
      sequence: `${first}_${types.length > 2 ? 'to' : 'then'}_${last}`,
      conjunction: stems.join('_with_'),
      expectation: `${last}_overdue`,
      burst: `${first}_burst`,
      situation: `${first}_until_${last}`,
      conflict: 'conflict',
      prediction: `${last}_likely_after_${pattern.kind === 'prediction' ? this.#sign(pattern, first) : first}`,
    }[kind];
  }

  /** What a prediction notices, in a word or two. */
  #sign({ tests: [test], lead }: PatternOf<'prediction'>, own: string): string {
    if (test?.operator === '=') return `${stem(test.field.name)}_${stem(String(test.value))}`;
    if (test !== undefined) return `${test.operator === '>' ? 'high' : 'low'}_${stem(test.field.name)}`;
    if (lead === undefined) return own;
    if (lead.kind === 'repeated') return `${own}_burst`;
    const other = stem(this.#typeNames[lead.type]!);
    return lead.kind === 'after' ? `${other}_then_${own}` : `${own}_without_${other}`;
  }
}

function predictor(
  { types, tests, lead }: PatternOf<'prediction'>,
  event: (type: number, values?: ReadonlyMap<Field, string>) => string,
  variables: Set<string>,
): string {
  const values = new Map<Field, string>();
  const written = ({ value }: Test): string => (typeof value === 'string' ? operand(value) : writeTerm(value));
  for (const test of tests) if (test.operator === '=') values.set(test.field, written(test));
  const goals = tests
    .filter(({ field }) => !values.has(field))
    .map(
      (test) =>
        `${entryOf(values, test.field, () => variableFor(test.field, variables))} ${test.operator} ${written(test)}`,
    );
  const guard = goals.length > 1 ? `(${goals.join(', ')})` : goals[0];
  const own = event(types[0]!, values) + (guard === undefined ? '' : ` where ${guard}`);
  if (lead === undefined) return own;
  const window = writeDuration(lead.window);
  if (lead.kind === 'repeated') return `${lead.count} times ${own} within ${window}`;
  const other = event(lead.type);
  if (lead.kind === 'after') return `${other} seq ${own} within ${window}`;
  return lead.kind === 'not after' ? `no ${other} for ${window} seq ${own}` : `${own} seq no ${other} for ${window}`;
}
