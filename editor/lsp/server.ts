import * as lsp from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { entryOf } from '../../kb/memo.ts';
import type { Place } from '../../logic/source.ts';
import * as language from '../language/index.ts';
import { distinct, mentionAt } from '../language/navigation.ts';
import { Diagnostics } from './diagnostics.ts';
import { hoverOf, itemOf, locationOf, rangeOf, symbolOf } from './protocol.ts';
import { fileOf, Workspace } from './workspace.ts';

const CAPABILITIES: lsp.ServerCapabilities = {
  positionEncoding: 'utf-16',
  textDocumentSync: { openClose: true, change: lsp.TextDocumentSyncKind.Incremental, save: true },
  completionProvider: {},
  hoverProvider: true,
  definitionProvider: true,
  referencesProvider: true,
  documentHighlightProvider: true,
  documentSymbolProvider: true,
  renameProvider: { prepareProvider: true },
  workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
};

interface Question {
  readonly survey: language.Survey;
  readonly cursor: language.Cursor;
  readonly surveysWith: language.SurveysWith;
}

/** Answers an editor on a connection, until the editor ends it. */
export function serveLanguage(connection: lsp.Connection): void {
  const documents = new lsp.TextDocuments(TextDocument);
  const workspace = new Workspace();
  const diagnostics = new Diagnostics(connection, workspace);
  const located = (place: Place): lsp.Location => locationOf(workspace, place);
  let client: lsp.ClientCapabilities = {};

  const filesChanged = (): void => {
    workspace.lookAgain();
    diagnostics.refresh();
  };

  /** A handler for a question about an open document. There is no answer about any other. */
  const answering =
    <Params extends { textDocument: { uri: string }; position?: lsp.Position }, Result>(
      answer: (question: Question, params: Params) => Result,
    ) =>
    (params: Params): Result | null => {
      const document = documents.get(params.textDocument.uri);
      if (!document) return null;
      const cursor = { file: fileOf(document.uri), offset: params.position ? document.offsetAt(params.position) : 0 };
      const surveysWith = workspace.surveys();
      const surveys = surveysWith(cursor.file);
      // A shared file may use a name that only some of its includers define.
      const survey = surveys.find((one) => mentionAt(one, cursor)?.entity.kind) ?? surveys[0]!;
      try {
        return answer({ survey, cursor, surveysWith }, params);
      } catch (error) {
        if (!(error instanceof language.RenameRefused)) throw error;
        throw new lsp.ResponseError(lsp.LSPErrorCodes.RequestFailed, error.message);
      }
    };

  connection.onInitialize(({ capabilities, workspaceFolders, rootUri }) => {
    client = capabilities;
    workspace.setFolders(workspaceFolders?.map(({ uri }) => uri) ?? (rootUri ? [rootUri] : []));
    return { capabilities: CAPABILITIES, serverInfo: { name: 'situlog' } };
  });

  connection.onInitialized(() => {
    const logged = (error: unknown): void => connection.console.warn(String(error));
    if (client.workspace?.didChangeWatchedFiles?.dynamicRegistration) {
      const watchers = [{ globPattern: '**/*.{situ,csv,tsv}' }];
      connection.client.register(lsp.DidChangeWatchedFilesNotification.type, { watchers }).catch(logged);
    }
    if (!client.workspace?.workspaceFolders) return;
    connection.workspace.onDidChangeWorkspaceFolders(() => {
      connection.workspace.getWorkspaceFolders().then((folders) => {
        workspace.setFolders(folders?.map(({ uri }) => uri) ?? []);
        diagnostics.refresh();
      }, logged);
    });
  });

  documents.onDidChangeContent(({ document }) => {
    workspace.write(document.uri, document.getText());
    diagnostics.refresh();
  });
  documents.onDidClose(({ document }) => {
    workspace.close(document.uri);
    diagnostics.refresh();
  });
  documents.onDidSave(filesChanged);
  connection.onDidChangeWatchedFiles(filesChanged);

  connection.onCompletion(
    answering(({ survey, cursor }) => {
      const { from, to, items } = language.complete(survey, cursor);
      const range = rangeOf({ source: survey.sources.get(cursor.file)!, from, to });
      const snippets = client.textDocument?.completion?.completionItem?.snippetSupport ?? false;
      return items.map((item, rank) => itemOf(item, rank, range, snippets));
    }),
  );

  connection.onHover(
    answering(({ survey, cursor }) => {
      const found = language.hover(survey, cursor);
      return found && hoverOf(found, client.textDocument?.hover?.contentFormat?.includes('markdown') ?? false);
    }),
  );

  connection.onDefinition(
    answering(({ cursor, surveysWith }) => {
      const places = surveysWith(cursor.file).flatMap((survey) => language.definitions(survey, cursor));
      return distinct(places.map((place) => ({ place }))).map(({ place }) => located(place));
    }),
  );

  connection.onReferences(
    answering(({ survey, cursor, surveysWith }, { context }: lsp.ReferenceParams) =>
      language
        .references(survey, cursor, surveysWith)
        .filter(({ defines }) => context.includeDeclaration || !defines)
        .map(({ place }) => located(place)),
    ),
  );

  connection.onDocumentHighlight(
    answering(({ survey, cursor }) =>
      language
        .references(survey, cursor)
        .filter(({ place }) => place.source.file === cursor.file)
        .map(({ place, defines }) => ({
          range: rangeOf(place),
          kind: defines ? lsp.DocumentHighlightKind.Write : lsp.DocumentHighlightKind.Read,
        })),
    ),
  );

  connection.onDocumentSymbol(
    answering(({ survey, cursor }) => {
      const symbols = language.outline(survey, cursor.file).map(symbolOf);
      if (client.textDocument?.documentSymbol?.hierarchicalDocumentSymbolSupport) return symbols;
      const uri = workspace.uriOf(cursor.file);
      return symbols.map(({ name, kind, range }) => ({ name, kind, location: { uri, range } }));
    }),
  );

  connection.onPrepareRename(answering(({ survey, cursor }) => rangeOf(language.renameable(survey, cursor))));

  const rename = answering(({ survey, cursor, surveysWith }, { newName }: lsp.RenameParams): lsp.WorkspaceEdit => {
    const { text, places, notes } = language.rename(survey, cursor, newName, surveysWith);
    const changes = new Map<string, lsp.TextEdit[]>();
    for (const { uri, range } of places.map(located)) entryOf(changes, uri, () => []).push({ range, newText: text });
    for (const message of notes)
      void connection.sendNotification(lsp.ShowMessageNotification.type, { type: lsp.MessageType.Warning, message });
    return { changes: Object.fromEntries(changes) };
  });
  connection.onRenameRequest((params) => {
    // A file that is missed would be left broken, and not every editor tells of new ones.
    workspace.lookAgain();
    return rename(params);
  });

  documents.listen(connection);
  connection.listen();
}
