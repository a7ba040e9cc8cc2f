// A name of the program, in words.
import { quoted } from '../../kb/syntax.ts';
import { textAt } from '../../logic/source.ts';
import { indicator } from '../../logic/term.ts';
import { writeAtom } from '../../logic/write.ts';
import { commentAbove } from './clauses.ts';
import { definersOf, type Entity, type Kind } from './survey.ts';

const MAX_SIGNATURE = 300;

export const labelOf = ({ name, arity }: Pick<Entity, 'name' | 'arity'>): string => indicator(writeAtom(name), arity);

export const kindText = (kind: Kind): string => (kind === 'dynamic' ? 'dynamic fact' : kind);

/** The name with its fields, or else as in its first head. */
export function signatureOf(entity: Entity): string {
  const definers = definersOf(entity).map(({ use }) => use.syntax);
  const syntax = definers.find(({ args }) => args.length === entity.arity);
  if (!syntax) return labelOf(entity);
  return syntax.to - syntax.from > MAX_SIGNATURE ? quoted(syntax) : textAt(syntax);
}

/** The first comment above a clause that defines a name. */
export function commentOf(entity: Entity): string {
  for (const { clause } of definersOf(entity)) {
    const comment = commentAbove(clause);
    if (comment !== '') return comment;
  }
  return '';
}

/** A variable for each argument, called after its field where it has one. */
export function parametersOf(entity: Entity): string[] {
  const syntax = definersOf(entity).find(({ use }) => use.syntax.args.length === entity.arity)?.use;
  const taken = new Set<string>();
  return Array.from({ length: entity.arity }, (_, index) => {
    const arg = syntax?.syntax.args[index];
    const text = arg ? textAt(arg) : '';
    const isNamed = syntax?.slot === 'declaration' || /^\p{Lu}[\p{L}\p{N}_]*$/u.test(text);
    const words = (isNamed && text.replace(/:\s*\w+$/, '').match(/[\p{L}\p{N}]+/gu)) || [];
    const name = words.map((word) => word[0]!.toUpperCase() + word.slice(1)).join('');
    const free = /^\p{Lu}/u.test(name) && !taken.has(name) ? name : `X${index + 1}`;
    taken.add(free);
    return free;
  });
}
