import { Engine } from '../../api/engine.ts';
import { Outlet } from '../../io/output/outlet.ts';
import { CompileError } from '../../kb/compile.ts';
import { type Diagnostic, diagnosticJson } from '../../kb/diagnostic.ts';
import type { Program } from '../../kb/program.ts';
import { EXIT, type Invocation, type Status } from '../command.ts';
import { counted } from '../messages.ts';
import { analyseFile, renderDiagnostics } from '../rules.ts';

/** Only an engine can tell whether the starting state is legal. */
function startingErrors(program: Program): readonly Diagnostic[] {
  try {
    new Engine(program, { onRecord() {} });
    return [];
  } catch (error) {
    if (error instanceof CompileError) return error.diagnostics;
    throw error;
  }
}

export async function run({ operands, flags, stdout }: Invocation<{ json?: boolean }>): Promise<Status> {
  const analysis = analyseFile(operands[0]!.text);
  const diagnostics = [...(analysis.program ? startingErrors(analysis.program) : []), ...analysis.diagnostics];
  const errors = diagnostics.filter(({ severity }) => severity === 'error').length;
  const outlet = new Outlet(stdout);
  if (flags.json) outlet.write(`${JSON.stringify({ diagnostics: diagnostics.map(diagnosticJson) })}\n`);
  else {
    outlet.write(renderDiagnostics(diagnostics, stdout));
    outlet.write(`${counted(errors, 'error')}, ${counted(diagnostics.length - errors, 'warning')}\n`);
  }
  await outlet.release();
  return errors > 0 ? EXIT.invalid : EXIT.done;
}
