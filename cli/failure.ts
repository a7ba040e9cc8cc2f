import { InputError } from '../engine/input-error.ts';
import { OutputError } from '../io/output/outlet.ts';
import { MixedTableError } from '../io/output/table.ts';
import { SpoolError } from '../io/spool.ts';
import { CompileError } from '../kb/compile.ts';
import { Fault, LimitExceeded } from '../logic/fault.ts';
import { EXIT, type Status, type Terminal, UsageError } from './command.ts';
import { say } from './messages.ts';
import { renderDiagnostics } from './rules.ts';

/** Tells of an error that ended a command. One that is not listed here is a bug, and is thrown on. */
export function reportFailure(error: unknown, stderr: Terminal): Status {
  if (error instanceof OutputError && error.readerLeft) return EXIT.done;
  if (error instanceof CompileError) {
    stderr.write(renderDiagnostics(error.diagnostics, stderr));
    return EXIT.invalid;
  }
  const isInvalid = [UsageError, InputError, MixedTableError, SpoolError, OutputError].some(
    (kind) => error instanceof kind,
  );
  if (!isInvalid && !(error instanceof Fault || error instanceof LimitExceeded)) throw error;
  say(stderr, 'error', (error as Error).message);
  return isInvalid ? EXIT.invalid : EXIT.faults;
}
