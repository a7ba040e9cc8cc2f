// Entering names in the one namespace of events and predicates.
import { COMPARISONS } from '../../logic/arithmetic.ts';
import type { Place } from '../../logic/source.ts';
import type { Draft, DraftEvent } from '../draft.ts';
import { entryOf } from '../memo.ts';
import { definitionOf, ROLE_NAMES, roleOf, type Role } from '../names.ts';
import type { Definition, Key, PredicateKind } from '../program.ts';
import { misuse, Refusal } from '../report.ts';
import { placeOf } from '../syntax.ts';

export type Name = Pick<Definition, 'key' | 'name' | 'arity'>;

/** A clause for one of these is always a goal that a stray full stop has cut loose. */
const RESERVED: ReadonlySet<Key> = new Set([
  ...[',', ';', '->', '*->', ':-', '-->', '=', '\\=', '==', '\\==', 'is', ...COMPARISONS.keys()].map(
    (name) => `${name}/2`,
  ),
  '\\+/1',
  '?-/1',
  '!/0',
  'true/0',
]);

function claim({ program }: Draft, { key }: Name, role: Role, place: Place): void {
  if (RESERVED.has(key)) {
    throw misuse(
      place,
      `${key} is part of the language, and cannot be defined`,
      'is there a full stop too many before it?',
    );
  }
  const known = roleOf(program, key);
  if (known === undefined || known === role) return;
  const hint =
    role === 'condition' && known !== 'dynamic' ? `start the clause with ${known}, or rename it` : 'rename one of them';
  throw new Refusal('misuse', place, `${key} is ${ROLE_NAMES[known]}, so it cannot also be ${ROLE_NAMES[role]}`, hint, [
    { place: definitionOf(program, key)!.place, message: `it is ${ROLE_NAMES[known]} here` },
  ]);
}

export function defineEvent(draft: Draft, name: Name, place: Place): DraftEvent {
  claim(draft, name, 'event', place);
  const make = (): DraftEvent => ({ ...name, place: placeOf(place), reported: false, emitted: false, rules: [] });
  return entryOf(draft.program.events, name.key, make);
}

export function definePredicate(draft: Draft, name: Name, kind: PredicateKind, place: Place): void {
  claim(draft, name, kind, place);
  if (draft.program.predicates.has(name.key)) return;
  draft.program.predicates.set(name.key, {
    ...name,
    place: placeOf(place),
    reported: false,
    kind,
    facts: [],
    clauses: [],
  });
}
