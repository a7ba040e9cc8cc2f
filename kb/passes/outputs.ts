import type { Syntax } from '../../logic/source.ts';
import type { Draft } from '../draft.ts';
import { keysOf, ROLE_NAMES, roleOf } from '../names.ts';
import { misuse, Refusal } from '../report.ts';
import { suggestKey } from '../suggest.ts';
import { expectCall, placeOfName } from '../syntax.ts';
import { isFluent } from '../walk.ts';
import { fieldsOf, indicatorOf } from './directives.ts';

function fieldNames(draft: Draft, item: Syntax): string[] {
  const names = fieldsOf(draft, item).map(({ name }) => name);
  const repeat = names.findIndex((name, index) => names.indexOf(name) < index);
  if (repeat >= 0) throw misuse(item.args[repeat]!, `two fields are called ${names[repeat]}`, 'rename one of them');
  return names;
}

/** Marks what is reported: what `:- output` names, or else all derived and emitted events and all situations. */
export function chooseOutputs(draft: Draft): void {
  const { program, outputs, statements, report } = draft;
  const derived = new Set(statements.filter(({ kind }) => kind === 'event').map(({ call }) => call.key));
  const events = [...program.events.values()].filter(({ key, emitted }) => emitted || derived.has(key));
  const fluents = [...program.predicates.values()].filter(isFluent);
  if (outputs.length === 0) {
    for (const definition of [...events, ...fluents.filter(({ kind }) => kind === 'situation')])
      definition.reported = true;
  }
  const reportable = new Map([...events, ...fluents].map((definition) => [definition.key, definition]));
  const choose = (item: Syntax): void => {
    const counted = indicatorOf(item);
    const { key } = counted ?? expectCall(item, 'an output');
    const definition = reportable.get(key);
    const role = roleOf(program, key);
    if (role === undefined) {
      const hint = suggestKey(key, keysOf(program));
      throw new Refusal(
        'unknown-predicate',
        placeOfName(item),
        `no event, situation or context is called ${key}`,
        hint,
      );
    }
    if (!definition) {
      const what = role === 'event' ? 'not derived or emitted' : ROLE_NAMES[role];
      throw misuse(
        item,
        `${key} is ${what}, so it has no records`,
        'derive an event or a situation from it, and name that',
      );
    }
    definition.reported = true;
    if (!counted && item.args.length > 0) definition.outputFields = fieldNames(draft, item);
  };
  for (const item of outputs) report.attempt(() => choose(item));
}
