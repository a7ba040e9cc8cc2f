// A rename changes every use or none: it is refused where the rules would come to mean something else.
import { builtinOf } from '../../logic/builtins/index.ts';
import { looseName } from '../../logic/loose-name.ts';
import { isOperator } from '../../logic/operators.ts';
import { atomOf } from '../../logic/reader/literals.ts';
import { ReadError, tokensOf } from '../../logic/reader/read.ts';
import { placeText, type Place } from '../../logic/source.ts';
import { writeAtom } from '../../logic/write.ts';
import type { Cursor } from './clauses.ts';
import { kindText, labelOf } from './describe.ts';
import { distinct, mentionAt, reachOf, variableAt, type SurveysWith, type Variable } from './navigation.ts';
import { definersOf, idOf, type Entity, type Mention, type Survey } from './survey.ts';
import { wordsOf } from './vocabulary.ts';

/** Its message is for the user. */
export class RenameRefused extends Error {}

export interface Renaming {
  /** Each of the places gets this text. */
  readonly text: string;
  readonly places: readonly Place[];
  /** What changes, or stays, outside the rules' own names. Show these to the user. */
  readonly notes: readonly string[];
}

const isInput = ({ kind }: Entity): boolean => kind === 'input' || kind === 'request';

function targetAt(survey: Survey, cursor: Cursor): Variable | Mention {
  const variable = variableAt(survey, cursor);
  if (variable) return variable;
  const mention = mentionAt(survey, cursor);
  if (!mention) throw new RenameRefused('only a variable, or a name that the rules define, can be renamed');
  const { entity } = mention;
  if (definersOf(entity).length === 0) throw new RenameRefused(`the rules do not define ${labelOf(entity)}`);
  if (idOf(entity) === 'constraint conflict/2') throw new RenameRefused('conflict/2 is part of the language');
  return mention;
}

/** The name or variable that `rename` would change. Throws RenameRefused. */
export const renameable = (survey: Survey, cursor: Cursor): Place => targetAt(survey, cursor).place;

function renameVariable({ name, clause, places }: Variable, text: string): Renaming {
  const [token, extra] = tokensOf(text);
  if (token?.type !== 'variable' || extra)
    throw new RenameRefused(`"${text}" is not a variable: write one word that starts with a capital letter`);
  if (text === '_' && places.length > 1)
    throw new RenameRefused(`each _ is a variable of its own, and ${name} is shared`);
  if (text !== name && text !== '_' && clause.tokens.some((other) => other.text === text))
    throw new RenameRefused(`this clause already has a variable ${text}`);
  return { text, places, notes: [] };
}

function nameIn(text: string): string {
  const [token, extra] = tokensOf(text);
  try {
    if (!extra && token?.type === 'name') return text;
    if (!extra && token?.type === 'quoted') return atomOf(token, { file: '', text });
  } catch (error) {
    if (!(error instanceof ReadError)) throw error;
  }
  throw new RenameRefused(`"${text}" is not a name: write one word that starts with a small letter, or use quotes`);
}

function refuseReserved({ space, arity }: Entity, name: string): void {
  const label = labelOf({ name, arity });
  if (isOperator(name)) throw new RenameRefused(`${name} is an operator of the language`);
  const words = space === 'predicate' ? (['clause', 'pattern', 'step'] as const) : (['clause'] as const);
  if (words.flatMap(wordsOf).some((word) => word.name === name && word.args.length === arity))
    throw new RenameRefused(`${label} is part of the language`);
  if (space === 'predicate' && builtinOf(name, arity)) throw new RenameRefused(`${label} would hide the built-in`);
}

function refuseClash({ entities }: Survey, entity: Entity, name: string): void {
  const taken = entities.get(idOf({ ...entity, name }));
  if (taken) {
    const [definer] = definersOf(taken);
    const what = definer && taken.kind ? `the name of the ${kindText(taken.kind)}` : 'used';
    throw new RenameRefused(
      `${labelOf(taken)} is already ${what} at ${placeText((definer ?? taken.mentions[0]!).place)}`,
    );
  }
  const rivals = isInput(entity) ? [...entities.values()].filter((other) => other !== entity && isInput(other)) : [];
  const alike = rivals.find((other) => looseName(other.name) === looseName(name));
  if (alike) throw new RenameRefused(`the data's type ${name} already belongs to the input ${labelOf(alike)}`);
}

/** In a clause that cannot be read, it is only a guess which words are uses. */
function refuseDoubt({ clauses }: Survey, { name, mentions }: Entity): void {
  for (const clause of clauses.keys()) {
    const hasName = clause.damaged && clause.tokens.some(({ text }) => text === name || text.slice(1, -1) === name);
    if (hasName) throw new RenameRefused(`first mend the clause at ${placeText(clause)}, which has a syntax error`);
  }
  const operator = mentions.find(({ use, place }) => use.syntax.args.length > 0 && place.source.text[place.to] !== '(');
  if (operator) throw new RenameRefused(`${name} is written as an operator at ${placeText(operator.place)}`);
}

function notesOn(reach: ReadonlyMap<Survey, Entity>, entity: Entity, name: string): string[] {
  const notes: string[] = [];
  const [before, after] = [writeAtom(entity.name), writeAtom(name)];
  if ([...reach.values()].some(isInput) && looseName(name) !== looseName(entity.name)) {
    notes.push(
      `${labelOf(entity)} is an input, so the data's type name changes with it: ` +
        `events must now have the type ${after}, and those of type ${before} will be skipped.`,
    );
  }
  const data = distinct(
    [...reach.keys()]
      .flatMap(({ clauses }) => [...clauses.values()].flatMap(({ uses }) => uses))
      .filter(({ slot, call }) => slot === 'term' && call?.name === entity.name && call.arity === entity.arity)
      .map(({ syntax }) => ({ place: syntax })),
  );
  if (data.length > 0) {
    const more = data.length > 1 ? ` and ${data.length - 1} more` : '';
    notes.push(`${before} stays as it is where it is data: at ${placeText(data[0]!.place)}${more}.`);
  }
  return notes;
}

/** Renames the variable, event, predicate, reaction or constraint at a cursor. Throws RenameRefused. */
export function rename(survey: Survey, cursor: Cursor, wanted: string, surveysWith?: SurveysWith): Renaming {
  const target = targetAt(survey, cursor);
  if (!('entity' in target)) return renameVariable(target, wanted.trim());
  const { entity } = target;
  const name = nameIn(wanted.trim());
  const text = writeAtom(name);
  if (name === entity.name) return { text, places: [], notes: [] };
  refuseReserved(entity, name);
  const reach = reachOf(survey, entity, surveysWith);
  for (const [other, same] of reach) {
    refuseClash(other, same, name);
    refuseDoubt(other, same);
  }
  const places = distinct([...reach.values()].flatMap(({ mentions }) => mentions)).map(({ place }) => place);
  return { text, places, notes: notesOn(reach, entity, name) };
}
