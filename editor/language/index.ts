// What an editor needs to know of a text, by offsets and with no Node API. Survey it once, then ask at a cursor:
// `complete(survey({ file, text }), { file, offset })`.
export type { Cursor } from './clauses.ts';
export { complete, type Completion, type Completions } from './completion.ts';
export { survey, type Kind, type Survey } from './survey.ts';
export { hover, type Hover } from './hover.ts';
export { definitions, references, type Reference, type SurveysWith } from './navigation.ts';
export { outline, type OutlineItem } from './outline.ts';
export { rename, renameable, RenameRefused, type Renaming } from './rename.ts';
