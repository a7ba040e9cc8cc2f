import { Outlet } from '../../io/output/outlet.ts';
import { load, readTable } from '../../io/sources.ts';
import { diagnosticJson } from '../../kb/diagnostic.ts';
import { check } from '../../verify/check.ts';
import { EXIT, type Invocation, type Status } from '../command.ts';
import { counted } from '../messages.ts';
import { renderDiagnostics } from '../rules.ts';

export async function run({ operands, flags, stdout }: Invocation<{ json?: boolean }>): Promise<Status> {
  const file = operands[0]!.text;
  const { diagnostics } = check(load(file).text, { file, load, readTable });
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
