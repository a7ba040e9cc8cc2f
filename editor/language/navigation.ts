// From a name or a variable to the other places that have it.
import type { Place } from '../../logic/source.ts';
import { placeOfToken, touches, type Cursor, type Written } from './clauses.ts';
import { clauseAt, definersOf, idOf, type Entity, type Mention, type Survey } from './survey.ts';

/** The surveys of all rule bases that a file is part of. */
export type SurveysWith = (file: string) => readonly Survey[];

export interface Variable {
  readonly name: string;
  readonly place: Place;
  readonly clause: Written;
  /** Where its clause has it. */
  readonly places: readonly Place[];
}

export interface Reference {
  readonly place: Place;
  readonly defines: boolean;
}

export function variableAt(survey: Survey, cursor: Cursor): Variable | undefined {
  const clause = clauseAt(survey, cursor);
  const variables = clause?.tokens.filter(({ type }) => type === 'variable') ?? [];
  const token = variables.find((candidate) => touches(placeOfToken(clause!.source, candidate), cursor));
  if (!clause || !token) return undefined;
  const same = token.text === '_' ? [token] : variables.filter(({ text }) => text === token.text);
  const places = same.map((one) => placeOfToken(clause.source, one));
  return { name: token.text, place: placeOfToken(clause.source, token), clause, places };
}

export function mentionAt(survey: Survey, cursor: Cursor): Mention | undefined {
  const clause = clauseAt(survey, cursor);
  const near = clause ? survey.clauses.get(clause)!.mentions.filter(({ place }) => touches(place, cursor)) : [];
  return near.find(({ entity }) => entity.kind !== undefined) ?? near[0];
}

/** One of each place, for a file may be part of several rule bases. */
export const distinct = <Item extends { place: Place }>(items: readonly Item[]): Item[] => [
  ...new Map(items.map((item) => [`${item.place.from} ${item.place.source.file}`, item])).values(),
];

/** A name in its own rule base, and in every other that shares a file which mentions it. */
export function reachOf(survey: Survey, entity: Entity, surveysWith?: SurveysWith): Map<Survey, Entity> {
  const reach = new Map([[survey, entity]]);
  const seen = new Set<string>();
  for (const { mentions } of reach.values()) {
    for (const { file } of mentions.map(({ place }) => place.source)) {
      if (seen.has(file)) continue;
      seen.add(file);
      for (const other of surveysWith?.(file) ?? []) {
        const same = other.entities.get(idOf(entity));
        if (same) reach.set(other, same);
      }
    }
  }
  return reach;
}

/** A name's declaration and clauses, a variable's first place, or the start of an included file. */
export function definitions(survey: Survey, cursor: Cursor): Place[] {
  const inclusion = survey.inclusions.find(({ place }) => touches(place, cursor));
  if (inclusion) return [{ source: inclusion.target, from: 0, to: 0 }];
  const variable = variableAt(survey, cursor);
  if (variable) return [variable.places[0]!];
  const mention = mentionAt(survey, cursor);
  return mention ? definersOf(mention.entity).map(({ place }) => place) : [];
}

export function references(survey: Survey, cursor: Cursor, surveysWith?: SurveysWith): Reference[] {
  const variable = variableAt(survey, cursor);
  if (variable) return variable.places.map((place, index) => ({ place, defines: index === 0 }));
  const mention = mentionAt(survey, cursor);
  const entities = mention ? [...reachOf(survey, mention.entity, surveysWith).values()] : [];
  return distinct(entities.flatMap(({ mentions }) => mentions));
}
