// What the page needs to know of a program.
import type { Program } from '../../../kb/program.ts';
import { isFluent } from '../../../kb/walk.ts';
import { Var } from '../../../logic/term.ts';

export interface Signature {
  readonly name: string;
  readonly kind: string;
  /** A name for each argument. */
  readonly fields: readonly string[];
}

export interface Outline {
  readonly zone: string;
  /** Inputs first. */
  readonly events: readonly Signature[];
  readonly fluents: readonly Signature[];
  readonly others: readonly Signature[];
}

const namesOf = (arity: number, args: readonly unknown[] = []): string[] =>
  Array.from({ length: arity }, (_, index) => {
    const arg = args[index];
    return arg instanceof Var && arg.name !== '_' ? arg.name : `arg${index + 1}`;
  });

export function outlineOf({ zone, events, predicates }: Program): Outline {
  const types = [...events.values()].map(({ name, arity, input, rules }) => ({
    name,
    kind: input ? 'input' : 'event',
    fields: input?.fields.map((field) => field.name) ?? namesOf(arity, rules[0]?.args),
  }));
  const defined = [...predicates.values()].map(({ name, kind, arity, clauses }) => ({
    name,
    kind,
    fields: namesOf(arity, clauses[0]?.args),
  }));
  return {
    zone,
    events: types.sort((a, b) => Number(b.kind === 'input') - Number(a.kind === 'input')),
    fluents: defined.filter(isFluent),
    others: defined.filter((one) => !isFluent(one)),
  };
}
