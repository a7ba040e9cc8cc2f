// The built command, behind a real protocol client.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { expect, onTestFinished, vi } from 'vitest';
import * as lsp from 'vscode-languageserver-protocol/node';
import { TextDocument } from 'vscode-languageserver-textdocument';

const COMMAND = fileURLToPath(new URL('../../dist/situlog.js', import.meta.url));

const RICH: lsp.ClientCapabilities = {
  textDocument: {
    completion: { completionItem: { snippetSupport: true } },
    hover: { contentFormat: ['markdown'] },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
  },
};

export async function editor(
  files: Record<string, string>,
  { capabilities = RICH, flags = ['--stdio'], hasFolder = true } = {},
) {
  const folder = mkdtempSync(join(tmpdir(), 'situlog lsp é-'));
  const save = (name: string, text: string) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  };
  for (const [name, text] of Object.entries(files)) save(name, text);
  const server = spawn(process.execPath, [COMMAND, 'lsp', ...flags], { stdio: ['pipe', 'pipe', 'inherit'] });
  const connection = lsp.createProtocolConnection(server.stdout, server.stdin);
  onTestFinished(() => {
    connection.dispose();
    server.kill();
    rmSync(folder, { recursive: true });
  });

  const uriOf = (name: string) => (name.includes(':') ? name : pathToFileURL(join(folder, name)).href);
  const nameOf = (uri: string) => relative(folder, fileURLToPath(uri));
  const buffers = new Map<string, TextDocument>();
  const documentOf = (name: string) =>
    buffers.get(name) ?? TextDocument.create(uriOf(name), 'situlog', 0, readFileSync(join(folder, name), 'utf8'));
  const published = new Map<string, lsp.Diagnostic[]>();
  const messages: string[] = [];
  connection.onNotification(lsp.PublishDiagnosticsNotification.type, (p) => void published.set(p.uri, p.diagnostics));
  connection.onNotification(lsp.ShowMessageNotification.type, ({ message }) => void messages.push(message));
  connection.listen();
  const rootUri = hasFolder ? pathToFileURL(folder).href : null;
  await connection.sendRequest(lsp.InitializeRequest.type, { processId: null, rootUri, capabilities });
  await connection.sendNotification(lsp.InitializedNotification.type, {});

  /** At the § in some of a file's text. */
  function at(name: string, marked: string) {
    const document = documentOf(name);
    const start = document.getText().indexOf(marked.replace('§', ''));
    expect(start).toBeGreaterThanOrEqual(0);
    return { textDocument: { uri: uriOf(name) }, position: document.positionAt(start + marked.indexOf('§')) };
  }

  return {
    connection,
    messages,
    at,
    save,
    uriOf,
    open(name: string, text = documentOf(name).getText()) {
      buffers.set(name, TextDocument.create(uriOf(name), 'situlog', 1, text));
      const textDocument = { uri: uriOf(name), languageId: 'situlog', version: 1, text };
      return connection.sendNotification(lsp.DidOpenTextDocumentNotification.type, { textDocument });
    },
    replace(name: string, old: string, text: string) {
      const range = { start: at(name, `§${old}`).position, end: at(name, `${old}§`).position };
      const { uri, version } = TextDocument.update(documentOf(name), [{ range, text }], documentOf(name).version + 1);
      const change = { textDocument: { uri, version }, contentChanges: [{ range, text }] };
      return connection.sendNotification(lsp.DidChangeTextDocumentNotification.type, change);
    },
    close(name: string) {
      buffers.delete(name);
      const textDocument = { uri: uriOf(name) };
      return connection.sendNotification(lsp.DidCloseTextDocumentNotification.type, { textDocument });
    },
    /** Waits until a file's diagnostics have these codes. */
    diagnostics: (name: string, codes: string[]) =>
      vi.waitFor(
        () => {
          expect(published.get(uriOf(name))?.map(({ code }) => code)).toEqual(codes);
          return published.get(uriOf(name))!;
        },
        { timeout: 40_000 },
      ),
    shown: ({ uri, range }: lsp.Location) =>
      `${nameOf(uri)}:${range.start.line + 1} ${documentOf(nameOf(uri)).getText(range)}`,
    /** The texts that a rename gives. */
    async rename(name: string, marked: string, newName: string) {
      const edit = await connection.sendRequest(lsp.RenameRequest.type, { ...at(name, marked), newName });
      return Object.fromEntries(
        Object.entries(edit!.changes!).map(([uri, edits]) => [
          nameOf(uri),
          TextDocument.applyEdits(documentOf(nameOf(uri)), edits),
        ]),
      );
    },
    async exit() {
      const exited = once(server, 'exit');
      await connection.sendNotification(lsp.ExitNotification.type);
      return (await exited)[0];
    },
  };
}
