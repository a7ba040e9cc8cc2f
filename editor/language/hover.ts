import { builtinOf } from '../../logic/builtins/index.ts';
import { numberOf } from '../../logic/reader/literals.ts';
import { ReadError } from '../../logic/reader/read.ts';
import { textAt, type Place } from '../../logic/source.ts';
import { nameToken, placeOfToken, touches, type Cursor, type Written } from './clauses.ts';
import { commentOf, kindText, labelOf, signatureOf } from './describe.ts';
import { mentionAt, variableAt, type Variable } from './navigation.ts';
import { clauseAt, definersOf, type Entity, type Survey } from './survey.ts';

export interface Hover {
  readonly place: Place;
  /** In the language. */
  readonly code: string;
  /** Plain text, which may be the user's own. */
  readonly paragraphs: readonly string[];
}

type Content = Omit<Hover, 'place'>;

function ofEntity(entity: Entity): Content | undefined {
  const { name, arity, kind } = entity;
  if (kind === undefined) {
    const modes = builtinOf(name, arity)?.modes.map((mode) =>
      arity > 0 ? `${name}(${mode.split('').join(', ')})` : name,
    );
    const legend = 'An argument marked + must be known, - is known afterwards, and ? may be anything.';
    return (
      modes && { code: modes.join('\n'), paragraphs: [`${labelOf(entity)}: built-in`, ...(arity > 0 ? [legend] : [])] }
    );
  }
  const definers = definersOf(entity);
  if (definers.length === 0) return undefined;
  const clauses = definers.filter(({ use }) => use.slot === 'head').length;
  const facts = [
    kindText(kind),
    ...(clauses > 0 ? [clauses === 1 ? '1 clause' : `${clauses} clauses`] : []),
    ...(definers.some(({ use }) => use.slot === 'event') ? ['emitted'] : []),
  ];
  const paragraphs = [`${labelOf(entity)}: ${facts.join(', ')}`, commentOf(entity)];
  return { code: signatureOf(entity), paragraphs: paragraphs.filter((text) => text !== '') };
}

/** The declared fields that a variable stands in. */
function ofVariable(survey: Survey, { name, clause, places }: Variable): Content {
  const starts = new Set(places.map(({ from }) => from));
  const fields = survey.clauses.get(clause)!.mentions.flatMap(({ entity, use }) => {
    const declared = definersOf(entity).find((one) => one.use.slot === 'declaration');
    return use.syntax.args.flatMap((arg, index) => {
      const field = arg.args.length === 0 && starts.has(arg.from) && declared?.use.syntax.args[index];
      return field ? [`${textAt(field)}, a field of ${labelOf(entity)}`] : [];
    });
  });
  return { code: name, paragraphs: fields.length > 0 ? [...new Set(fields)] : ['variable'] };
}

function ofDuration({ source, tokens }: Written, cursor: Cursor): Hover | undefined {
  const token = tokens.find((one) => one.type === 'number' && touches(placeOfToken(source, one), cursor));
  if (!token || !/^[\d._]+[a-z]+$/.test(token.text)) return undefined;
  try {
    const paragraphs = [`${numberOf(token, source).toLocaleString('en')} ms`];
    return { place: placeOfToken(source, token), code: token.text, paragraphs };
  } catch (error) {
    if (error instanceof ReadError) return undefined;
    throw error;
  }
}

function ofWord(survey: Survey, clause: Written, cursor: Cursor): Hover | undefined {
  for (const { syntax, word } of survey.clauses.get(clause)!.uses) {
    const token = word && word.name !== ',' && touches(syntax, cursor) && nameToken(clause, syntax);
    const place = token && placeOfToken(clause.source, token);
    if (place && touches(place, cursor)) return { place, code: word.usage, paragraphs: [word.meaning] };
  }
  return undefined;
}

/** What the name, variable, word or duration at a cursor is. */
export function hover(survey: Survey, cursor: Cursor): Hover | undefined {
  const variable = variableAt(survey, cursor);
  if (variable) return { place: variable.place, ...ofVariable(survey, variable) };
  const mention = mentionAt(survey, cursor);
  const content = mention && ofEntity(mention.entity);
  if (content) return { place: mention.place, ...content };
  const clause = clauseAt(survey, cursor);
  return clause && (ofDuration(clause, cursor) ?? ofWord(survey, clause, cursor));
}
