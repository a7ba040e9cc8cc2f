// Reads a clause that is still being typed, by supplying what it lacks. A supplied token has no text of its own.
import { INFIX, PREFIX } from '../../logic/operators.ts';
import { grouperFor } from '../../logic/reader/grammar.ts';
import { ReadError, type Token } from '../../logic/reader/read.ts';
import { Resolver } from '../../logic/reader/resolve.ts';
import type { Source, Syntax } from '../../logic/source.ts';
import { memoised } from '../../kb/memo.ts';

const MAX_REPAIRS = 20;
const CLOSERS: Readonly<Record<string, string>> = { '(': ')', '[': ']', '{': '}' };

const grouperOf = memoised(grouperFor);

export const endOf = ({ offset, text }: Token): number => offset + text.length;

const hole = (offset: number): Token => ({ type: 'variable', text: '', offset });
const comma = (offset: number): Token => ({ type: 'comma', text: '', offset });

const isBare = ({ type }: Token): boolean => type === 'name' || type === 'symbol';
const isSeparator = ({ type }: Token): boolean => type === 'comma' || type === 'bar';
export const isInfix = (token: Token): boolean => isSeparator(token) || (isBare(token) && INFIX.has(token.text));

/** Reads tokens that end in a full stop. */
export function parsed(source: Source, tokens: readonly Token[]): Syntax | ReadError {
  try {
    return new Resolver(source).clause(grouperOf(source)(tokens), tokens.at(-1)!);
  } catch (error) {
    if (error instanceof ReadError) return error;
    throw error;
  }
}

/** Makes operands and operators alternate and brackets match, and adds the full stop. */
function balanced(tokens: readonly Token[]): { tokens: Token[]; lackedOperand: boolean } {
  const result: Token[] = [];
  const closers: string[] = [];
  let wantsOperand = true;
  const fill = (offset: number): void => {
    if (wantsOperand) result.push(hole(offset));
    wantsOperand = false;
  };
  const close = (offset: number): void => {
    const { type, text } = result.at(-1)!;
    if (type === 'open' && text !== '(') wantsOperand = false;
    fill(offset);
    result.push({ type: 'close', text: closers.pop()!, offset });
  };
  for (const [index, token] of tokens.entries()) {
    const { type, text, offset } = token;
    const next = tokens[index + 1];
    if (type === 'end' || type === 'stray') continue;
    if (type === 'close') {
      if (closers.length > 0) close(offset);
    } else if (isSeparator(token) || (isInfix(token) && !wantsOperand)) {
      fill(offset);
      result.push(token);
      wantsOperand = true;
    } else {
      if (!wantsOperand) result.push(comma(offset));
      const isFunctor = (isBare(token) || type === 'quoted') && next?.text === '(' && next.offset === endOf(token);
      const isPrefix = isBare(token) && PREFIX.has(text) && next?.text !== '/';
      const lacksLeft = isInfix(token) && !isFunctor && !isPrefix && next && !isInfix(next) && next.type !== 'close';
      if (lacksLeft) result.push(hole(offset));
      if (type === 'open') closers.push(CLOSERS[text]!);
      result.push(type === 'unclosed' ? hole(offset) : token);
      wantsOperand = type === 'open' || isFunctor || isPrefix || !!lacksLeft;
    }
  }
  const lackedOperand = wantsOperand;
  const end = tokens.length > 0 ? endOf(tokens.at(-1)!) : 0;
  while (closers.length > 0) close(end - 1);
  fill(end);
  return { tokens: [...result, { type: 'end', text: '', offset: end }], lackedOperand };
}

/** Whether a term can come after these tokens of a clause. If not, an operator can. */
export const expectsOperand = (tokens: readonly Token[]): boolean => balanced(tokens).lackedOperand;

/** The nearest term to some tokens, if there is one. */
export function repaired(source: Source, written: readonly Token[]): Syntax | undefined {
  for (let repairs = 0; repairs < MAX_REPAIRS; repairs++) {
    const result = parsed(source, balanced(written).tokens);
    if (!(result instanceof ReadError)) return result;
    const index = written.findIndex((token) => token.text !== '' && endOf(token) > result.place.from);
    const culprit = written[index];
    if (!culprit) break;
    written = written.with(index, (isInfix(culprit) ? comma : hole)(culprit.offset));
  }
  return undefined;
}
