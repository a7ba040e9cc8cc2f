// A rule as blocks, read from its text and written back to it. The text is the only state.
// What has no block of its own stays as the text that it was, so reading and writing never change a rule's meaning.
import { callOf, has, isFunctional, operandsOf } from '../../../kb/syntax.ts';
import { ARGUMENT_PRIORITY, INFIX, isOperator, PREFIX } from '../../../logic/operators.ts';
import { readClauses, ReadError, readTerm, tokensOf } from '../../../logic/reader/read.ts';
import type { Place, Syntax } from '../../../logic/source.ts';
import { writeAtom } from '../../../logic/write.ts';

export type Block =
  | { readonly kind: 'event'; readonly name: string; readonly args: readonly string[] }
  | { readonly kind: 'seq' | 'and' | 'or'; readonly parts: readonly Block[] }
  /** `value` is the count, bound, context or goal. For `no` it is the duration, or else empty. */
  | { readonly kind: 'no' | 'times' | 'within' | 'inside' | 'where'; readonly part: Block; readonly value: string }
  | { readonly kind: 'text'; readonly text: string };

export interface Rule {
  readonly name: string;
  readonly args: readonly string[];
  readonly options: string;
  readonly pattern: Block;
  /** Those after the pattern. */
  readonly goals: readonly string[];
}

export interface PlacedRule extends Rule {
  readonly from: number;
  /** Just before its full stop. */
  readonly to: number;
  readonly comments: readonly string[];
}

const LINE_WIDTH = 80;
const BUILT_IN_PATTERNS = new Set(['after/1', 'every/1', 'cron/1', 'began/1', 'ended/1', 'any/2']);

const sourceOf = ({ source, from, to }: Place): string => source.text.slice(from, to);

/** On one line, with no comment. */
export const textOf = (place: Place): string =>
  Array.from(tokensOf(sourceOf(place)), ({ type, text }) => (type === 'space' || type === 'comment' ? '\n' : text))
    .join('')
    .replace(/(?<!\\)\n+/g, ' ');

export function syntaxIn(text: string): Syntax | undefined {
  try {
    return readTerm({ file: '', text });
  } catch (error) {
    if (error instanceof ReadError) return undefined;
    throw error;
  }
}

export const variablesIn = (text: string): string[] => [
  ...new Set(
    [...tokensOf(text)].flatMap((token) => (token.type === 'variable' && token.text !== '_' ? token.text : [])),
  ),
];

function blockOf(syntax: Syntax): Block {
  const [left, right] = syntax.args as [Syntax, Syntax];
  for (const kind of ['seq', 'and', 'or'] as const) {
    if (!has(syntax, kind, 2)) continue;
    const first = blockOf(left);
    return { kind, parts: [...(first.kind === kind ? first.parts : [first]), blockOf(right)] };
  }
  for (const kind of ['within', 'inside', 'where'] as const)
    if (has(syntax, kind, 2)) return { kind, part: blockOf(left), value: textOf(right) };
  if (has(syntax, 'times', 2)) return { kind: 'times', part: blockOf(right), value: textOf(left) };
  if (has(syntax, 'no', 1))
    return has(left, 'for', 2)
      ? { kind: 'no', part: blockOf(left.args[0]!), value: textOf(left.args[1]!) }
      : { kind: 'no', part: blockOf(left), value: '' };
  const call = callOf(syntax);
  if (call === undefined || isOperator(call.name) || BUILT_IN_PATTERNS.has(call.key))
    return { kind: 'text', text: textOf(syntax) };
  return { kind: 'event', name: call.name, args: syntax.args.map(textOf) };
}

/** The `event` clauses that can be read. */
export function rulesIn(text: string): PlacedRule[] {
  return readClauses({ file: '', text }).clauses.flatMap((clause) => {
    const [start, body] = clause.args as [Syntax, Syntax];
    if (!has(clause, ':-', 2) || !has(start, 'event', 1)) return [];
    const [head, options] = has(start.args[0]!, 'with', 2) ? start.args[0]!.args : start.args;
    const [pattern, ...goals] = operandsOf(body, ',');
    const name = callOf(head!)?.name;
    if (name === undefined) return [];
    return {
      name,
      args: head!.args.map(textOf),
      options: options ? textOf(options) : '',
      pattern: blockOf(pattern!),
      goals: goals.map(textOf),
      from: clause.from,
      to: clause.to,
      comments: [...tokensOf(sourceOf(clause))].flatMap((token) => (token.type === 'comment' ? token.text : [])),
    };
  });
}

/** In brackets, if its operator binds more loosely than `limit`. */
function operand(text: string, limit: number): string {
  const syntax = syntaxIn(text);
  const call = syntax && callOf(syntax);
  if (!syntax || !call || isFunctional(syntax) || (text.startsWith('(') && isBracketed(text))) return text;
  const priority = [undefined, PREFIX, INFIX][call.args.length]?.get(call.name)?.priority ?? 0;
  return priority > limit ? `(${text})` : text;
}

const isBracketed = (text: string): boolean => text.endsWith(')') && syntaxIn(text.slice(1, -1)) !== undefined;

export const callText = (name: string, args: readonly string[]): string =>
  writeAtom(name) + (args.length === 0 ? '' : `(${args.map((arg) => operand(arg, ARGUMENT_PRIORITY)).join(', ')})`);

export function writeBlock(block: Block, limit: number = ARGUMENT_PRIORITY): string {
  if (block.kind === 'event') return callText(block.name, block.args);
  if (block.kind === 'text') return operand(block.text, limit);
  const { priority, left, right } = (block.kind === 'no' ? PREFIX : INFIX).get(block.kind)!;
  const bounded = INFIX.get('for')!;
  let text: string;
  if ('parts' in block)
    text = block.parts.map((part, index) => writeBlock(part, index === 0 ? left : right)).join(` ${block.kind} `);
  else if (block.kind === 'times') text = `${operand(block.value, left)} times ${writeBlock(block.part, right)}`;
  else if (block.kind !== 'no') text = `${writeBlock(block.part, left)} ${block.kind} ${operand(block.value, right)}`;
  else if (block.value === '') text = `no ${writeBlock(block.part, right)}`;
  else text = `no ${writeBlock(block.part, bounded.left)} for ${operand(block.value, bounded.right)}`;
  return priority > limit ? `(${text})` : text;
}

/** With no full stop. The comments that were inside the clause come before it. */
export function writeRule({ name, args, options, pattern, goals }: Rule, comments: readonly string[] = []): string {
  const head = `event ${callText(name, args)}${options && ` with ${options}`} :-`;
  const body = [writeBlock(pattern), ...goals.map((goal) => operand(goal, ARGUMENT_PRIORITY))];
  const line = `${head} ${body.join(', ')}`;
  return [...comments, line.length <= LINE_WIDTH ? line : `${head}\n    ${body.join(',\n    ')}`].join('\n');
}
