import type { OutputRecord } from '../../engine/records.ts';
import { recordFormat } from '../../io/output/formats.ts';
import { Outlet } from '../../io/output/outlet.ts';
import type { Invocation, Status } from '../command.ts';
import { type FeedFlags, type FormatFlag, formatFor } from '../flags.ts';
import { say } from '../messages.ts';
import { compileFile } from '../rules.ts';
import { runEvents } from '../run-events.ts';
import { summarise } from '../summary.ts';

interface Flags extends FeedFlags, FormatFlag {
  readonly select?: string;
  readonly explain?: boolean;
}

/** `selected` is a name, or `name/arity`. */
function isOfType(record: OutputRecord, selected: string): boolean {
  if (record.kind === 'retracted') return isOfType(record.record, selected);
  if (!('type' in record)) return false;
  return record.type === selected || ('args' in record && `${record.type}/${record.args.length}` === selected);
}

export async function run(invocation: Invocation<Flags>): Promise<Status> {
  const { operands, flags, stdout, stderr } = invocation;
  const { select, explain } = flags;
  const program = compileFile(operands[0]!.text);
  const formatName = formatFor(invocation);
  let anySelected = false;
  const format = (): ((record: OutputRecord) => string) => {
    const textOf = recordFormat(formatName, program.zone);
    if (select === undefined) return textOf;
    anySelected = false;
    return (record) => {
      if (!isOfType(record, select)) return '';
      anySelected = true;
      return textOf(record);
    };
  };
  const tellsFaults = formatName === 'text' && stdout.isTTY === true && stderr.isTTY === true;
  const output = { outlet: new Outlet(stdout), format, tellsFaults };
  const result = await runEvents(program, invocation, { events: operands.slice(1), explain, output });
  summarise(result, program, stderr, stderr.isTTY === true || formatName === 'text');
  if (select !== undefined && !anySelected) say(stderr, 'note', `no record has the type ${select}`);
  return result.status;
}
