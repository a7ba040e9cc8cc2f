import type { Program } from '../../kb/program.ts';

/** Whether the program's results can depend on the year of its inputs. */
export function readsCalendar({ events, predicates, reactions, constraints }: Program): boolean {
  const pending: unknown[] = [reactions, constraints];
  for (const { rules } of events.values()) pending.push(rules);
  for (const { clauses } of predicates.values()) pending.push(clauses);
  while (pending.length > 0) {
    const node = pending.pop();
    if (typeof node !== 'object' || node === null) continue;
    const { kind, name } = node as { kind?: string; name?: string };
    if (kind === 'weekly' || kind === 'cron' || (kind === 'calendar' && name !== 'now')) return true;
    for (const [key, part] of Object.entries(node)) if (key !== 'place') pending.push(part);
  }
  return false;
}
