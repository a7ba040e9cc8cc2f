import type { Connection, Diagnostic } from 'vscode-languageserver';
import { readTable } from '../../io/sources.ts';
import { entryOf } from '../../kb/memo.ts';
import { check } from '../../verify/check.ts';
import { diagnosticOf } from './protocol.ts';
import type { Workspace } from './workspace.ts';

const TYPING_PAUSE_MS = 150;

/** Keeps the editor's diagnostics those of every rule base that has an open file. */
export class Diagnostics {
  readonly #connection: Connection;
  readonly #workspace: Workspace;
  #shown: ReadonlySet<string> = new Set();
  #timer: NodeJS.Timeout | undefined;

  constructor(connection: Connection, workspace: Workspace) {
    this.#connection = connection;
    this.#workspace = workspace;
  }

  refresh(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#publish().catch((error: unknown) => this.#connection.console.error(`checking failed: ${String(error)}`));
    }, TYPING_PAUSE_MS);
  }

  async #publish(): Promise<void> {
    const workspace = this.#workspace;
    const { load, openFiles } = workspace;
    // By their text, as two rule bases may say the same of a file that they share.
    const byUri = new Map(openFiles.map((file) => [workspace.uriOf(file), new Map<string, Diagnostic>()]));
    for (const { file, text } of new Set(openFiles.flatMap(workspace.roots()))) {
      for (const found of check(text, { file, load, readTable }).diagnostics) {
        const diagnostic = diagnosticOf(workspace, found);
        const uri = workspace.uriOf(found.place.source.file);
        entryOf(byUri, uri, () => new Map()).set(JSON.stringify(diagnostic), diagnostic);
      }
    }
    const uris = new Set([...this.#shown, ...byUri.keys()]);
    this.#shown = new Set(byUri.keys());
    await Promise.all(
      Array.from(uris, (uri) =>
        this.#connection.sendDiagnostics({ uri, diagnostics: [...(byUri.get(uri)?.values() ?? [])] }),
      ),
    );
  }
}
