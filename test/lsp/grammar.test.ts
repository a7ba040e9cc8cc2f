import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import oniguruma from 'vscode-oniguruma';
import textmate from 'vscode-textmate';
import { INFIX, isWord, PREFIX } from '../../logic/operators.ts';

const PATH = 'editor/situlog.tmLanguage.json';

await oniguruma.loadWASM(readFileSync(createRequire(import.meta.url).resolve('vscode-oniguruma/release/onig.wasm')));
const grammar = (await new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => textmate.parseRawGrammar(readFileSync(PATH, 'utf8'), PATH),
}).loadGrammar('source.situlog'))!;

/** The innermost scope of the character after the §. */
function scopeAt(marked: string) {
  let stack = textmate.INITIAL;
  for (const line of marked.split('\n')) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line.replace('§', ''), stack);
    if (line.includes('§')) return tokens.findLast(({ startIndex }) => startIndex <= line.indexOf('§'))!.scopes.at(-1);
    stack = ruleStack;
  }
  throw new Error('no mark');
}

test.each([
  ['§event late(X) :- a(X).', 'storage.type'],
  ['event §late(X) :- a(X).', 'entity.name.function'],
  ['reaction §r :- on a do b.', 'entity.name.function'],
  [':- §input a(x).', 'keyword.control.directive'],
  [":- §include('a.situ').", 'keyword.control.directive'],
  ['p(L) :- §include(q, [], L).', 'entity.name.function.call'],
  [':- dynamic §action/1.', 'entity.name.function.call'],
  ['light(§on).', 'constant.other.atom'],
  [':- input mail(§from: text).', 'constant.other.atom'],
  ['§on(a, b).', 'entity.name.function.call'],
  ['p(§sequel).', 'constant.other.atom'],
  ['p(§Ärger).', 'variable.other'],
  ['p(x§1).', 'constant.other.atom'],
  ['p(1.5§min).', 'keyword.other.unit'],
  ['p(5§m).', 'invalid.illegal.unit'],
  ["p(0'', §X).", 'variable.other'],
  ["p('it''s §% not').", 'string.quoted.single'],
  ["p('', §X).", 'variable.other'],
  ["p('a\\'b', §X).", 'variable.other'],
  ["p('\\x41\\', §X).", 'variable.other'],
  ["p('a\\\n§b').", 'string.quoted.single'],
  ['p(`\\d\\`, §X).', 'variable.other'],
  ["p('unclosed\n§X", 'variable.other'],
  ['/* a\n§event */', 'comment.block'],
  ['p. % §event', 'comment.line.percentage'],
  ['p§.', 'punctuation.terminator'],
  ['a at S§..E', 'keyword.operator'],
])('%j has the scope %s', (marked, scope) => {
  expect(scopeAt(marked)).toBe(`${scope}.situlog`);
});

test("each of the reader's operator words is a keyword", () => {
  const samples = [
    ...[...INFIX.keys()].filter(isWord).map((word) => `a §${word} b`),
    ...[...PREFIX.keys()].filter(isWord).map((word) => `:- §${word} b`),
  ];
  expect(samples.filter((sample) => !/^(keyword|storage)/.test(scopeAt(sample)!))).toEqual([]);
});
