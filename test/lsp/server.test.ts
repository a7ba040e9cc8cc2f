import { expect, test } from 'vitest';
import * as lsp from 'vscode-languageserver-protocol';
import { editor } from './client.ts';

const MAIN = `:- include('lib/inputs.situ').
:- output late/1.
% An order that was *not* shipped <img src=x>.
event late(Id) :- order(Id, _) seq no ship(Id) for 2h.
`;
const FILES = { 'main.situ': MAIN, 'lib/inputs.situ': ':- input order(id, total: number), ship(id).\n' };

test('diagnostics follow the typing, in UTF-16 columns, with hints and related places', async () => {
  const e = await editor({});
  await e.open('new.situ', ":- input a(x).\r\nevent b('😀', X) :- aa(X).\r\n");
  const [unknown] = await e.diagnostics('new.situ', ['unknown-predicate']);
  expect(unknown).toMatchObject({
    severity: 1,
    range: { start: { line: 1, character: 20 }, end: { line: 1, character: 22 } },
    message: expect.stringContaining('aa/1\nif it is an input, declare it'),
  });
  await e.replace('new.situ', 'aa(X).', 'a(X).\r\nsituation a(1).');
  const [clash] = await e.diagnostics('new.situ', ['misuse']);
  expect(clash!.relatedInformation!.map(({ location }) => e.shown(location))).toEqual(['new.situ:1 a(x)']);
  await e.replace('new.situ', 'situation a(1).', 'event c(X) :- a(X) seq a(X).');
  expect(await e.diagnostics('new.situ', ['unbounded'])).toMatchObject([{ severity: 2 }]);
  await e.close('new.situ');
  await e.diagnostics('new.situ', []);
});

test('an included file is checked with its includer, from its unsaved buffer if it has one', async () => {
  const e = await editor({ ...FILES, 'lib/inputs.situ': ':- input order(id, total.\n' });
  await e.open('main.situ');
  await e.diagnostics('lib/inputs.situ', ['syntax']);
  await e.open('lib/inputs.situ', `${FILES['lib/inputs.situ']}event worse(I) :- late(I).\n`);
  await e.diagnostics('lib/inputs.situ', []);
  await e.close('main.situ');
  await e.replace('lib/inputs.situ', 'ship(id)', 'sent(id)');
  await e.diagnostics('main.situ', ['unknown-predicate']);
  await e.close('lib/inputs.situ');
  await e.diagnostics('main.situ', []);
});

test('a change on disk, a cycle of includes and a buffer with no path are all checked', async () => {
  const e = await editor({ 'a.situ': ":- include('b.situ').\np :- q.\n", 'b.situ': ":- include('a.situ').\n" });
  await e.open('a.situ');
  await e.diagnostics('a.situ', ['unknown-predicate']);
  e.save('b.situ', ":- include('a.situ').\nq.\n");
  const changes = [{ uri: e.uriOf('b.situ'), type: lsp.FileChangeType.Changed }];
  await e.connection.sendNotification(lsp.DidChangeWatchedFilesNotification.type, { changes });
  await e.diagnostics('a.situ', []);
  await e.open('untitled:One', ":- include('a.situ').");
  expect((await e.diagnostics('untitled:One', ['unreadable']))[0]!.message).toContain('save this one first');
});

test('completion, hover, definition, references and outline work while a clause is unfinished', async () => {
  const e = await editor(FILES);
  await e.open('main.situ', `event big(I) :- order(I, T) seq (sh\n${MAIN}`);
  const ask = e.connection;
  const items = (await ask.sendRequest(lsp.CompletionRequest.type, e.at('main.situ', '(sh§'))) as lsp.CompletionItem[];
  expect(items.find(({ label }) => label === 'order')).toMatchObject({
    detail: 'input order(id, total: number)',
    textEdit: { newText: 'order(${1:Id}, ${2:Total})', range: { start: { character: 33 }, end: { character: 35 } } },
  });
  const hover = await ask.sendRequest(lsp.HoverRequest.type, e.at('main.situ', 'la§te/1'));
  expect(hover!.contents).toEqual({
    kind: 'markdown',
    value:
      '```situlog\nlate(Id)\n```\n\nlate/1: event, 1 clause\n\nAn order that was \\*not\\* shipped \\<img src=x\\>.',
  });
  const definition = async (marked: string) =>
    ((await ask.sendRequest(lsp.DefinitionRequest.type, e.at('main.situ', marked))) as lsp.Location[]).map(e.shown);
  expect(await definition('or§der(I, T)')).toEqual(['lib/inputs.situ:1 order']);
  expect(await definition('lib/§inputs')).toEqual(['lib/inputs.situ:1 ']);
  const place = e.at('main.situ', 'or§der(I, T)');
  const uses = await ask.sendRequest(lsp.ReferencesRequest.type, { ...place, context: { includeDeclaration: false } });
  expect(uses!.map(e.shown)).toEqual(['main.situ:1 order', 'main.situ:5 order']);
  expect(await ask.sendRequest(lsp.DocumentHighlightRequest.type, place)).toHaveLength(2);
  expect(await ask.sendRequest(lsp.DocumentSymbolRequest.type, place)).toMatchObject([
    { name: 'big/1', detail: 'event' },
    { name: 'late/1', selectionRange: { start: { line: 4, character: 6 } } },
  ]);
});

test('renaming an input reaches every file that shares it, and says that the data changes too', async () => {
  const other = ":- include('lib/inputs.situ').\nevent gone('😀', I) :- ship(I).\n";
  const e = await editor({ ...FILES, 'other.situ': other, 'apart.situ': ':- input ship(id).\n' });
  await e.open('main.situ');
  expect(await e.rename('main.situ', 'sh§ip(Id)', 'dispatch')).toEqual({
    'main.situ': MAIN.replace('ship(', 'dispatch('),
    'lib/inputs.situ': FILES['lib/inputs.situ'].replace('ship', 'dispatch'),
    'other.situ': other.replace('ship', 'dispatch'),
  });
  await expect.poll(() => e.messages).toEqual([expect.stringContaining("the data's type name changes with it")]);
  e.save('later.situ', ":- include('lib/inputs.situ').\ntaken(1).\n");
  await expect(e.rename('main.situ', 'sh§ip(Id)', 'taken')).rejects.toThrow(/taken\/1 is already .*later\.situ:2:1/);
  await expect(
    e.connection.sendRequest(lsp.PrepareRenameRequest.type, e.at('main.situ', 's§eq')),
  ).rejects.toMatchObject({
    code: lsp.LSPErrorCodes.RequestFailed,
  });
});

test('a plain client with no folder gets plain answers, and the server exits cleanly', async () => {
  const files = { 'a.situ': ":- include('b.situ').\n:- input tick(n).\n", 'b.situ': 'event t(N) :- tick(N).\n' };
  const e = await editor(files, { capabilities: {}, flags: [], hasFolder: false });
  await e.open('b.situ');
  await e.diagnostics('b.situ', []);
  const place = e.at('b.situ', 'tick§');
  const ask = e.connection;
  expect(await ask.sendRequest(lsp.HoverRequest.type, place)).toMatchObject({ contents: { kind: 'plaintext' } });
  expect(await ask.sendRequest(lsp.DocumentSymbolRequest.type, place)).toMatchObject([{ location: {} }]);
  expect(await ask.sendRequest(lsp.HoverRequest.type, e.at('a.situ', 'ti§ck'))).toBeNull();
  await ask.sendRequest(lsp.ShutdownRequest.type);
  expect(await e.exit()).toBe(0);
});
