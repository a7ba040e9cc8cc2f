// Situlog's answers in the protocol's shapes. Offsets and the protocol's columns both count UTF-16 units.
import * as lsp from 'vscode-languageserver';
import type { Diagnostic } from '../../kb/diagnostic.ts';
import { positionOf, type Place } from '../../logic/source.ts';
import { kindText } from '../language/describe.ts';
import type { Completion, Hover, Kind, OutlineItem } from '../language/index.ts';
import type { Workspace } from './workspace.ts';

const { CompletionItemKind: Item, SymbolKind: Shown } = lsp;

const ICONS: Readonly<Record<Kind, readonly [lsp.CompletionItemKind, lsp.SymbolKind]>> = {
  input: [Item.Event, Shown.Event],
  request: [Item.Event, Shown.Event],
  event: [Item.Event, Shown.Event],
  facts: [Item.Function, Shown.Function],
  condition: [Item.Function, Shown.Function],
  helper: [Item.Function, Shown.Function],
  dynamic: [Item.Field, Shown.Field],
  context: [Item.Interface, Shown.Interface],
  situation: [Item.Class, Shown.Class],
  action: [Item.Method, Shown.Method],
  reaction: [Item.Constructor, Shown.Constructor],
  constraint: [Item.Operator, Shown.Operator],
};

export function rangeOf(place: Place): lsp.Range {
  const at = (from: number): lsp.Position => {
    const { line, column } = positionOf({ ...place, from });
    return { line: line - 1, character: column - 1 };
  };
  return { start: at(place.from), end: at(place.to) };
}

export const locationOf = (workspace: Workspace, place: Place): lsp.Location => ({
  uri: workspace.uriOf(place.source.file),
  range: rangeOf(place),
});

export function diagnosticOf(workspace: Workspace, diagnostic: Diagnostic): lsp.Diagnostic {
  const { severity, code, message, hint, place, related } = diagnostic;
  return {
    range: rangeOf(place),
    severity: severity === 'error' ? lsp.DiagnosticSeverity.Error : lsp.DiagnosticSeverity.Warning,
    code,
    source: 'situlog',
    message: hint === undefined ? message : `${message}\n${hint}`,
    relatedInformation: related?.map((one) => ({ location: locationOf(workspace, one.place), message: one.message })),
  };
}

const snippetText = (text: string): string => text.replace(/[$}\\]/g, '\\$&');

export function itemOf(completion: Completion, rank: number, range: lsp.Range, snippets: boolean): lsp.CompletionItem {
  const { label, kind, parameters, detail, documentation } = completion;
  const isSnippet = snippets && parameters.length > 0;
  const stops = parameters.map((name, index) => `\${${index + 1}:${snippetText(name)}}`);
  const others = { variable: Item.Variable, keyword: Item.Keyword, builtin: Item.Function };
  return {
    label,
    kind: kind === 'variable' || kind === 'keyword' || kind === 'builtin' ? others[kind] : ICONS[kind][0],
    detail,
    documentation: documentation || undefined,
    filterText: label.replace(/^'|'$/g, ''),
    sortText: String(rank).padStart(6, '0'),
    insertTextFormat: isSnippet ? lsp.InsertTextFormat.Snippet : lsp.InsertTextFormat.PlainText,
    textEdit: { range, newText: isSnippet ? `${snippetText(label)}(${stops.join(', ')})` : label },
  };
}

/** Names and comments are the user's text, and must not turn into links, pictures or markup. */
export function hoverOf({ place, code, paragraphs }: Hover, markdown: boolean): lsp.Hover {
  const range = rangeOf(place);
  if (!markdown) return { range, contents: { kind: 'plaintext', value: [code, ...paragraphs].join('\n\n') } };
  const fence = '`'.repeat((code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3));
  const escaped = paragraphs.map((text) => text.replace(/[\\`*_[\]<>#|~&]/g, '\\$&'));
  return {
    range,
    contents: { kind: 'markdown', value: [`${fence}situlog\n${code}\n${fence}`, ...escaped].join('\n\n') },
  };
}

export const symbolOf = ({ label, kind, place, namePlace }: OutlineItem): lsp.DocumentSymbol => ({
  name: label.trim() || "''",
  detail: kindText(kind),
  kind: ICONS[kind][1],
  range: rangeOf(place),
  selectionRange: rangeOf(namePlace),
});
