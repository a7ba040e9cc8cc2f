// The ids of records and inputs. A record's is `#` and its number; an input's is its `$id`, or else its term and time.
import { writeTerm } from '../../logic/write.ts';
import type { OutputRecord } from '../../engine/records.ts';
import type { Reason } from '../../engine/runtime/reason.ts';
import { reasonsOfRecords } from '../../engine/runtime/reporting.ts';

/** The members of a match that occurred, as opposed to those that its goals read. */
export const eventsOf = (members: readonly Reason[]): Reason[] =>
  members.filter(
    ({ kind, start }) => start !== undefined && !['absence', 'fluent', 'condition', 'fact'].includes(kind),
  );

export const idOf = ({ id, kind, term, time }: Reason): string | undefined =>
  id ?? (kind === 'input' ? `${writeTerm(term)}@${time}` : undefined);

/** The events that set off the reaction which asserted a fact. What that read may go back through the whole run. */
const triggersOf = ({ members }: Reason): Reason[] =>
  members.flatMap((member) => (member.kind === 'reaction' ? eventsOf(member.members) : []));

/** The nearest inputs and records under a reason, from left to right. */
function membersOf(why: Reason): string[] {
  const ids = new Set<string>();
  const seen = new Set<Reason>();
  const pending = why.members.toReversed();
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const id = idOf(next);
    if (id !== undefined) ids.add(id);
    else if (!seen.has(next)) {
      seen.add(next);
      const members = next.kind === 'fact' ? triggersOf(next) : next.members;
      for (let i = members.length - 1; i >= 0; i--) pending.push(members[i]!);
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
    // What reads a fluent rests on the record of its beginning. One that rests on no input is older than any undo.
    if (record.kind === 'began' && record.members.length > 0) for (const opener of why.members) opener.id = record.id;
  }
}
