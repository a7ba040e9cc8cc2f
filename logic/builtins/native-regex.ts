// JavaScript's RegExp is much faster than RE2's automata, but it backtracks. This finds the patterns that mean the same
// to both on plain ASCII text, and the longest text on which backtracking provably stays cheap.
//
// Only single characters repeat in these patterns, so a match tries at most `branches` ways through the alternatives,
// times the text's length for each repeat that can stop in several places, and once more if it can start anywhere.
// A repeat before a literal that it cannot match has only one place to stop.

const MAX_STEPS = 20_000_000;

const ESCAPED_MARK = String.raw`\\[!-/:-@[-^\x60{-~]`;
const SHORTHAND = String.raw`\\[dDwWsSt]`;
const LITERAL = String.raw`[\w !"#%&',\-/:;<=>@\x60~]|${ESCAPED_MARK}`;
const CLASS_ITEM = String.raw`[a-zA-Z\d]-[a-zA-Z\d]|[ -,.-Z^-~]|${SHORTHAND}|${ESCAPED_MARK}`;
const CLASS = String.raw`\[(?:\^|(?!\^))(?:-(?!-))?(?:${CLASS_ITEM})+-?\]`;
const COUNT = String.raw`(?:0|[1-9]\d?)`;
const REPEAT = String.raw`(?:[*+?]|\{${COUNT}(?:,${COUNT}?)?\})\??`;
const TOKEN = new RegExp(
  String.raw`(?<atom>(?<literal>${LITERAL})|\.|${SHORTHAND}|${CLASS})(?<repeat>${REPEAT})?|\((?:\?:)?|\)\??|[|^$]|\\[bB]`,
  'gy',
);

const PLAIN_TEXT = /^[\t -~]*$/;

export interface NativeRegex {
  readonly regex: RegExp;
  suits(text: string): boolean;
}

export function nativeRegex(pattern: string): NativeRegex | undefined {
  const flags = pattern.startsWith('(?i)') ? 'i' : '';
  const source = pattern.slice(flags ? 4 : 0);
  const tokens = source.length > 1000 ? [] : [...source.matchAll(TOKEN)];
  if (tokens.map(([text]) => text).join('') !== source) return undefined;
  let regex: RegExp;
  try {
    regex = new RegExp(source, flags);
  } catch {
    return undefined;
  }
  const alternatives = [1];
  let [branches, degree, size] = [1, 0, 1];
  for (const [index, token] of tokens.entries()) {
    const { atom, repeat } = token.groups!;
    size += Number(/\d+/.exec(repeat ?? '')?.[0] ?? 1);
    if (token[0].startsWith('(')) alternatives.push(1);
    else if (token[0] === '|') alternatives[alternatives.length - 1]!++;
    else if (token[0] === ')') branches *= alternatives.pop()!;
    else if (token[0] === ')?') {
      // The two disagree on whether an optional group that matched nothing took part.
      if (alternatives.pop()! > 1 || !isOneCharacter(tokens[index - 1])) return undefined;
      branches *= 2;
    } else if (repeat?.startsWith('?')) branches *= 2;
    else if (repeat !== undefined && !/^\{\d+\}/.test(repeat)) {
      const next = tokens.slice(index + 1).find(([text]) => !text.startsWith(')'));
      const follower = isOneCharacter(next) ? next!.groups!.literal?.at(-1) : undefined;
      if (follower === undefined || new RegExp(atom!, flags).test(follower)) degree++;
    }
  }
  branches *= alternatives[0]!;
  if (tokens[0]?.[0] !== '^' || alternatives[0]! > 1) degree++;
  // With `degree` places to choose, in order, from a text of n characters, there are (n + degree choose degree) ways.
  const steps = (length: number): number => {
    let ways = branches * (size + 2 * length);
    for (let i = 1; i <= degree; i++) ways *= (length + i) / i;
    return ways;
  };
  return { regex, suits: (text) => steps(text.length) <= MAX_STEPS && PLAIN_TEXT.test(text) };
}

const isOneCharacter = (token: RegExpMatchArray | undefined): boolean =>
  token?.groups!.atom !== undefined && token.groups!.repeat === undefined;
