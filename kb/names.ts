// What a name stands for.
import type { Definition, Key, PredicateKind, Program } from './program.ts';

export type Role = PredicateKind | 'event';

export const definitionOf = (program: Program, key: Key): Definition | undefined =>
  program.events.get(key) ?? program.predicates.get(key);

export const roleOf = (program: Program, key: Key): Role | undefined =>
  program.events.has(key) ? 'event' : program.predicates.get(key)?.kind;

export const keysOf = (program: Program): Key[] => [...program.events.keys(), ...program.predicates.keys()];

export const ROLE_NAMES: Readonly<Record<Role, string>> = {
  event: 'an event',
  facts: 'a condition',
  condition: 'a condition',
  helper: 'a condition',
  dynamic: 'a dynamic fact',
  context: 'a context',
  situation: 'a situation',
  action: 'an action',
};
