// A query of a run that is spread over partitions reads them all, and sees their rows in one order.
import { compareTuples } from '../../logic/order.ts';
import type { Term } from '../../logic/term.ts';
import { jsOf, local, type Operand, tupleOf } from '../codegen/operand.ts';
import type { Scope } from '../codegen/scope.ts';
import type { Visit } from './table.ts';

interface Found {
  readonly row: { readonly time?: number; readonly serial: number };
  readonly values: Term[];
}

const inStandardOrder = (a: Found, b: Found): number => compareTuples(a.values, b.values);
const oldestFirst = ({ row: a }: Found, { row: b }: Found): number =>
  (a.time ?? 0) - (b.time ?? 0) || a.serial - b.serial;

type Known = readonly (Operand | undefined)[];

export function scanAll(
  { code, setting }: Scope,
  known: Known,
  isStandard: boolean,
  scan: (known: Known, visit: Visit) => void,
  visit: Visit,
): void {
  if (!setting.spread) return scan(known, visit);
  const [found, peers, one] = [code.const('found', '[]'), code.const('peers', 'S.peers'), code.name('one')];
  code.block(`for (const S of ${peers})`, () => {
    // Fresh locals, as a local remembers its cell, and that differs between partitions.
    const own = known.map((value) => value && local(code, jsOf(code, value)));
    scan(own, (row, values) => code.line(`${found}.push({ row: ${row}, values: ${tupleOf(code, values)} });`));
  });
  code.leavable((stop) => {
    code.block(
      `for (const ${one} of ${found}.sort(${code.constant(isStandard ? inStandardOrder : oldestFirst)}))`,
      () => {
        visit(
          `${one}.row`,
          known.map((_, column) => local(code, `${one}.values[${column}]`)),
          stop,
        );
      },
    );
  });
}
