import type { Place } from '../../logic/source.ts';
import { clausesIn } from './clauses.ts';
import { labelOf } from './describe.ts';
import type { Entity, Kind, Survey } from './survey.ts';

export interface OutlineItem {
  /** `name/arity`, or a reaction's name. */
  readonly label: string;
  readonly kind: Kind;
  /** An item of a directive, or clauses of one name that follow each other. */
  readonly place: Place;
  readonly namePlace: Place;
}

/** What a file declares and defines, in order. */
export function outline(survey: Survey, file: string): OutlineItem[] {
  const items: OutlineItem[] = [];
  let previous: Entity | undefined;
  for (const clause of clausesIn(survey.sources.get(file)!)) {
    for (const { entity, use, place: namePlace } of survey.clauses.get(clause)!.mentions) {
      const isHead = use.slot === 'head';
      if (entity.kind === undefined || (!isHead && use.slot !== 'declaration')) continue;
      const { source, from, to } = isHead ? clause : use.syntax;
      if (isHead && entity === previous) {
        const last = items.pop()!;
        items.push({ ...last, place: { ...last.place, to } });
      } else {
        const label = entity.kind === 'reaction' ? entity.name : labelOf(entity);
        items.push({ label, kind: entity.kind, place: { source, from, to: Math.max(to, namePlace.to) }, namePlace });
      }
      previous = isHead ? entity : undefined;
    }
  }
  return items;
}
