// `:- input` directives for the types of a log that a program lacks.
import { fieldsIn } from '../../discovery/fields.ts';
import { type LogEvent, logOf } from '../../discovery/log.ts';
import { declaredNames, RuleFile } from '../../discovery/rule-file.ts';
import { looseName } from '../../logic/loose-name.ts';
import type { Program } from '../../kb/program.ts';

const MOST = { types: 100, fields: 6 };

export function declarationsFor(events: readonly LogEvent[], program: Program): string {
  const log = logOf(events);
  const known = new Set([...program.events.values()].flatMap(({ name, input }) => (input ? looseName(name) : [])));
  const names = declaredNames(log.typeNames, MOST.types);
  const fields = fieldsIn(log);
  const inputs = names.flatMap((name, type) =>
    name === undefined || known.has(looseName(name))
      ? []
      : [[type, [undefined, ...fields.filter(({ types }) => types.has(type)).slice(0, MOST.fields)]] as const],
  );
  return new RuleFile(names, [], new Map(inputs)).declarations();
}
