// What can be typed at a place. The clause up to the cursor is read with a stand-in there, whose slot decides.
import { has } from '../../kb/syntax.ts';
import { BUILTIN_KEYS } from '../../logic/builtins/index.ts';
import { INFIX, isOperator, isWord } from '../../logic/operators.ts';
import { tokensOf, type Token } from '../../logic/reader/read.ts';
import type { Source } from '../../logic/source.ts';
import { writeAtom } from '../../logic/write.ts';
import { clausesIn, splitByLayout, touches, type Cursor } from './clauses.ts';
import { commentOf, kindText, labelOf, parametersOf, signatureOf } from './describe.ts';
import { endOf, expectsOperand, repaired } from './repair.ts';
import { definersOf, statementOf, type Kind, type Survey } from './survey.ts';
import { usesIn, type Use } from './uses.ts';
import { WITH, wordsOf, type Slot, type Word } from './vocabulary.ts';

export interface Completion {
  /** The text to insert. */
  readonly label: string;
  readonly kind: Kind | 'variable' | 'keyword' | 'builtin';
  /** Names for the arguments that may follow in brackets. */
  readonly parameters: readonly string[];
  readonly detail?: string;
  readonly documentation?: string;
}

/** The items, the likeliest first and not yet filtered by what is typed, replace the text from `from` up to `to`. */
export interface Completions {
  readonly from: number;
  readonly to: number;
  readonly items: readonly Completion[];
}

const EVENTS: readonly Kind[] = ['input', 'request', 'event'];
const FLUENTS: readonly Kind[] = ['context', 'situation'];
// An event starts the goal `Event in Window`.
const GOALS: readonly Kind[] = ['condition', 'dynamic', ...FLUENTS, ...EVENTS];

const KINDS: Partial<Record<Slot, readonly Kind[]>> = {
  clause: ['condition', 'dynamic'],
  output: ['event', ...FLUENTS],
  pattern: EVENTS,
  event: EVENTS,
  fluent: FLUENTS,
  goal: GOALS,
  step: ['action', ...GOALS],
  dynamic: ['dynamic'],
  constraint: ['constraint'],
  reaction: ['reaction'],
};

const STAND_IN = 'cursor';

const placeholders = (count: number): string[] => Array.from({ length: count }, (_, index) => `X${index + 1}`);

function keyword({ name, args, usage, meaning }: Word): Completion {
  const named = /\(([\w, ]*)\)/.exec(usage)?.[1]!.split(', ');
  const parameters = isOperator(name) ? [] : named?.length === args.length ? named : placeholders(args.length);
  return { label: name, kind: 'keyword', parameters, detail: usage, documentation: meaning };
}

const isInfixWord = ({ name }: Word): boolean => isWord(name) && INFIX.has(name);

const BUILTINS: readonly Completion[] = BUILTIN_KEYS.flatMap((key) => {
  const [name = '', arity] = key.split('/');
  if (!isWord(name) || wordsOf('goal').some((word) => word.name === name)) return [];
  return [{ label: name, kind: 'builtin', parameters: placeholders(Number(arity)), detail: key }];
});

function namesOf({ entities }: Survey, kinds: readonly Kind[], cursor: Cursor, slot: Slot): Completion[] {
  return kinds.flatMap((kind) =>
    [...entities.values()]
      // The word being typed is no reason to offer itself.
      .filter((entity) => entity.kind === kind && definersOf(entity).some(({ place }) => !touches(place, cursor)))
      .map((entity) => ({
        label: slot === 'output' ? labelOf(entity) : writeAtom(entity.name),
        kind,
        parameters: slot === 'output' ? [] : parametersOf(entity),
        detail: `${kindText(kind)} ${signatureOf(entity)}`,
        documentation: commentOf(entity),
      })),
  );
}

function usesOf({ program }: Survey, source: Source, tokens: readonly Token[]): { uses: Use[]; kind?: string } {
  const syntax = repaired(source, tokens);
  if (!syntax) return { uses: [] };
  const statement = has(syntax, ':-', 1) ? undefined : statementOf(syntax);
  return { uses: usesIn({ program, syntax, statement, damaged: true }), kind: statement?.kind };
}

function operands(
  survey: Survey,
  source: Source,
  before: readonly Token[],
  cursor: Cursor,
  from: number,
): Completion[] {
  const { uses, kind } = usesOf(survey, source, [...before, { type: 'name', text: STAND_IN, offset: from }]);
  const found = uses.findLast(({ syntax }) => syntax.to > from && syntax.term === STAND_IN)?.slot ?? 'term';
  const slot = before.length === 0 ? 'clause' : found;
  const further = slot === 'head' && kind !== 'reaction' ? [kind === 'never' ? 'constraint' : (kind as Kind)] : [];
  // The body of a `never` may start with a pattern.
  const patterns = kind === 'never' && before.at(-1)!.text === ':-' ? wordsOf('pattern') : [];
  const isSpan = ({ name }: Word): boolean => name === 'from' || name === 'weekly';
  const words = [...wordsOf(slot), ...patterns]
    .filter((word) => isWord(word.name) && !isInfixWord(word))
    .filter((word) => !isSpan(word) || kind === 'context' || kind === 'situation')
    .map(keyword);
  const names = namesOf(survey, KINDS[slot] ?? further, cursor, slot);
  if (slot === 'clause') return [...words, ...names];
  return [...names, ...words, ...(slot === 'goal' || slot === 'step' ? BUILTINS : [])];
}

function operators(survey: Survey, source: Source, before: readonly Token[]): Completion[] {
  const { uses, kind } = usesOf(survey, source, before);
  const last = before.at(-1)!;
  // What is still open was closed at the same place, and an operator here cannot reach outside it.
  const opened: Token[] = [];
  for (const token of before) {
    if (token.type === 'open') opened.push(token);
    else if (token.type === 'close') opened.pop();
  }
  const start = opened.at(-1)?.offset ?? -1;
  const slots = uses.filter(({ syntax }) => syntax.from >= start && syntax.to >= endOf(last)).map(({ slot }) => slot);
  const isAfterNumber = last.type === 'number' || last.type === 'variable';
  const words = [...new Set(slots.toReversed())].flatMap((slot) => (slot === 'head' ? [WITH] : wordsOf(slot)));
  if (kind === 'reaction' && opened.length === 0 && !slots.includes('head')) words.push(...wordsOf('reaction-body'));
  const fits = ({ name }: Word): boolean =>
    (name !== 'times' || isAfterNumber) &&
    ((name !== 'until' && name !== 'lasting') || before.some(({ text }) => text === 'from'));
  return [...new Map(words.map((word) => [word.name, word])).values()].filter(isInfixWord).filter(fits).map(keyword);
}

export function complete(survey: Survey, cursor: Cursor): Completions {
  const { file, offset } = cursor;
  const source = survey.sources.get(file)!;
  const clause = clausesIn(source).findLast(({ from }) => from < offset);
  const tokens = clause?.tokens ?? [];
  const typed = tokens.find((token) => token.offset < offset && offset <= endOf(token));
  const word = typed?.type === 'name' || typed?.type === 'variable' ? typed : undefined;
  const [from, to] = word ? [word.offset, endOf(word)] : [offset, offset];

  const earlier = tokens.filter((token) => token.offset < from);
  const gap = source.text.slice(earlier.length > 0 ? endOf(earlier.at(-1)!) : (clause?.after ?? 0), from);
  // With one more letter, a comment that is still open at the cursor takes that letter in.
  const isInComment = [...tokensOf(`${gap}x`)].at(-1)!.type !== 'name';
  if (isInComment || (typed && ['number', 'quoted', 'unclosed', 'end'].includes(typed.type)))
    return { from, to, items: [] };

  const standIn: Token = { type: 'name', text: STAND_IN, offset: from };
  const isNew = earlier.at(-1)?.type === 'end';
  const before = isNew
    ? []
    : splitByLayout(source, [...earlier, standIn])
        .at(-1)!
        .slice(0, -1);
  if (!expectsOperand(before)) return { from, to, items: operators(survey, source, before) };

  const others = before.length === 0 ? [] : tokens.filter((token) => token.type === 'variable' && token !== word);
  const variables = [...new Set(others.map(({ text }) => text))]
    .filter((name) => name !== '_')
    .map((label): Completion => ({ label, kind: 'variable', parameters: [] }));
  if (word?.type === 'variable') return { from, to, items: variables };
  const items = [...operands(survey, source, before, cursor, from), ...variables];
  const hasArguments = source.text[to] === '(';
  return { from, to, items: hasArguments ? items.map((item) => ({ ...item, parameters: [] })) : items };
}
