import type { Diagnostic } from '../../kb/diagnostic.ts';
import type { Place } from '../../logic/source.ts';

export type WarningCode =
  | 'unbounded'
  | 'redundant'
  | 'contradictory'
  | 'unreachable'
  | 'circular'
  | 'order-dependent'
  | 'type';

export type Remark = NonNullable<Diagnostic['related']>[number];

const MOST_REMARKS = 8;

export function warning(
  code: WarningCode,
  place: Place,
  message: string,
  hint: string,
  related: readonly Remark[] = [],
): Diagnostic {
  const shown = related.length > 0 && { related: related.slice(0, MOST_REMARKS) };
  return { severity: 'warning', code, message, place, hint, ...shown };
}
