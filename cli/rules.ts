import { load, readTable } from '../io/sources.ts';
import { compile } from '../kb/compile.ts';
import { type Diagnostic, renderDiagnostic } from '../kb/diagnostic.ts';
import type { Program } from '../kb/program.ts';
import type { Terminal } from './command.ts';
import { hasColour } from './messages.ts';

export const compileFile = (file: string): Program => compile(load(file).text, { file, load, readTable });

export const renderDiagnostics = (diagnostics: readonly Diagnostic[], stream: Terminal): string =>
  diagnostics
    .map((diagnostic) => `${renderDiagnostic(diagnostic, { colour: hasColour(stream) }).trimEnd()}\n\n`)
    .join('');
