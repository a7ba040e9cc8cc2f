// The ids of records and inputs. A record's is `#` and its number; an input's is its `$id`, or else its term and time.
import { writeTerm } from '../../logic/write.ts';
import type { OutputRecord } from '../../engine/records.ts';
import type { Reason } from '../../engine/runtime/reason.ts';
import { reasonsOfRecords } from '../../engine/runtime/reporting.ts';

export const idOf = ({ id, kind, term, time }: Reason): string | undefined =>
  id ?? (kind === 'input' ? `${writeTerm(term)}@${time}` : undefined);

/** The nearest inputs and records under a reason, from left to right. What asserted a fact is no part of them. */
function membersOf(why: Reason): string[] {
  const ids = new Set<string>();
  const seen = new Set<Reason>();
  const pending = why.members.toReversed();
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const id = idOf(next);
    if (id !== undefined) ids.add(id);
    else if (next.kind !== 'fact' && !seen.has(next)) {
      seen.add(next);
      for (let i = next.members.length - 1; i >= 0; i--) pending.push(next.members[i]!);
    }
  }
  return [...ids];
}

export class Labels {
  #count = 0;

  label(record: OutputRecord): void {
    if (record.kind === 'retracted' || record.kind === 'late' || record.kind === 'error') return;
    const why = reasonsOfRecords.get(record);
    record.id = `#${++this.#count}`;
    record.members = why === undefined ? [] : why.kind === 'input' ? [idOf(why)!] : membersOf(why);
    if (why === undefined || record.kind === 'rollback' || record.kind === 'refused') return;
    why.id = record.id;
    // What reads a fluent rests on the record of its beginning.
    if (record.kind === 'began') for (const opener of why.members) opener.id = record.id;
  }
}
