import { createConnection } from 'vscode-languageserver/node';
import { serveLanguage } from '../../editor/lsp/server.ts';
import type { Invocation, Status } from '../command.ts';

/** The connection ends the process, with the status that the protocol asks for. */
export function run({ stdin, stdout }: Invocation<unknown>): Promise<Status> {
  serveLanguage(createConnection(stdin, stdout));
  return new Promise(() => {});
}
