import { positionOf, type Place } from '../logic/source.ts';

export interface Diagnostic {
  readonly severity: 'error' | 'warning';
  readonly code: string;
  readonly message: string;
  readonly place: Place;
  /** What to write instead; shown beside the place. */
  readonly hint?: string;
  readonly related?: readonly { readonly place: Place; readonly message: string }[];
}

export class CompileError extends Error {
  override readonly name = 'CompileError';
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[]) {
    super(diagnostics.map((diagnostic) => renderDiagnostic(diagnostic)).join('\n\n'));
    this.diagnostics = diagnostics;
  }
}

const STYLES = { error: '1;31', warning: '1;33', margin: '1;34', message: '1' } as const;
const SHOWN_BEFORE = 80;
const SHOWN_AFTER = 120;

/** Control characters could drive a terminal. One character stands for each, so that columns stay aligned. */
const printable = (text: string): string => text.replaceAll('\t', ' ').replace(/\p{Cc}/gu, '\uFFFD');

/** The line of a place, cut short if it is long, and the stretch of it to underline. */
function excerptAt(place: Place): { text: string; indent: number; width: number } {
  const { text } = place.source;
  const preceding = positionOf(place).column - 1;
  const before =
    (preceding > SHOWN_BEFORE ? '...' : '') + text.slice(place.from - Math.min(preceding, SHOWN_BEFORE), place.from);
  const [rest = ''] = text.slice(place.from, place.from + SHOWN_AFTER + 1).split(/[\r\n]/);
  const after = rest.length > SHOWN_AFTER ? `${rest.slice(0, SHOWN_AFTER)}...` : rest;
  const width = Math.max(1, Math.min(place.to - place.from, after.length));
  return { text: printable(before + after), indent: before.length, width };
}

export function renderDiagnostic(diagnostic: Diagnostic, { colour = false }: { colour?: boolean } = {}): string {
  const { severity, code, message, place, hint, related = [] } = diagnostic;
  const paint = (style: keyof typeof STYLES, text: string): string =>
    colour ? `\u001B[${STYLES[style]}m${text}\u001B[0m` : text;
  const marks = [{ place, message: hint }, ...related];
  const gutter = ' '.repeat(Math.max(...marks.map((mark) => String(positionOf(mark.place).line).length)));
  const excerpts = marks.flatMap((mark, index) => {
    const { file, line, column } = positionOf(mark.place);
    const { text, indent, width } = excerptAt(mark.place);
    const underline = (index === 0 ? '^' : '-').repeat(width) + (mark.message ? ` ${printable(mark.message)}` : '');
    return [
      `${gutter}${paint('margin', '-->')} ${printable(file)}:${line}:${column}`,
      `${gutter} ${paint('margin', '|')}`,
      `${paint('margin', `${String(line).padStart(gutter.length)} |`)} ${text}`,
      `${gutter} ${paint('margin', '|')} ${' '.repeat(indent)}${paint(index === 0 ? severity : 'margin', underline)}`,
    ];
  });
  return [`${paint(severity, `${severity}[${code}]`)}: ${paint('message', printable(message))}`, ...excerpts].join(
    '\n',
  );
}

export interface DiagnosticJson {
  readonly severity: Diagnostic['severity'];
  readonly code: string;
  readonly message: string;
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export function diagnosticJson({ severity, code, message, hint, place }: Diagnostic): DiagnosticJson {
  return { severity, code, message: hint === undefined ? message : `${message}; ${hint}`, ...positionOf(place) };
}
