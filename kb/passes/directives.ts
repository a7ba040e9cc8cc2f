import { DECLARATIONS } from '../../logic/operators.ts';
import type { Syntax } from '../../logic/source.ts';
import { indicator } from '../../logic/term.ts';
import type { Draft, Statement } from '../draft.ts';
import type { Field, FieldType } from '../program.ts';
import { misuse, Refusal } from '../report.ts';
import { suggestWord } from '../suggest.ts';
import { enumerationOf, expectCall, expectText, expectWord, has, placeOfName, quoted } from '../syntax.ts';
import { defineEvent, definePredicate, type Name } from './define.ts';
import { loadFile, reading } from './read-files.ts';

const FIELD_TYPES: readonly FieldType[] = ['text', 'number', 'integer', 'boolean', 'time'];

const SPELLINGS: ReadonlyMap<string, string> = new Map([
  ['input', 'input trade(symbol, price: number)'],
  ['request', 'request book(room, guest)'],
  ['dynamic', 'dynamic balance/2'],
  ['output', 'output late/1'],
  ['facts', "facts(watched(symbol), 'watched.csv')"],
  ['include', "include('more.situ')"],
  ['zone', "zone('Europe/Berlin')"],
]);

function fieldOf(draft: Draft, syntax: Syntax): Field {
  if (has(syntax, '/', 2) || has(syntax, ':', 2)) {
    const [left, right] = syntax.args as [Syntax, Syntax];
    const { name, type: misplaced } = fieldOf(draft, left);
    if (misplaced !== undefined) throw misuse(left, 'a type comes last in a field', 'write it as in user/name: text');
    if (has(syntax, ':', 2))
      return { name, type: draft.report.attempt(() => expectWord(right, FIELD_TYPES, 'field type')) };
    const inner = fieldOf(draft, right);
    return { ...inner, name: `${name}/${inner.name}` };
  }
  if (typeof syntax.term === 'string') return { name: syntax.term };
  throw misuse(
    syntax,
    `${quoted(syntax)} cannot name a field`,
    "write it with a small first letter, or in quotes: 'Case ID'",
  );
}

export const fieldsOf = (draft: Draft, head: Syntax): Field[] =>
  head.args.map((arg) => draft.report.attempt(() => fieldOf(draft, arg)) ?? { name: quoted(arg) });

/** `name/arity` */
export function indicatorOf(syntax: Syntax): Name | undefined {
  const [name, arity] = has(syntax, '/', 2) ? syntax.args.map(({ term }) => term) : [];
  if (typeof name !== 'string' || typeof arity !== 'number' || !Number.isInteger(arity) || arity < 0) return undefined;
  return { key: indicator(name, arity), name, arity };
}

function declareInput(draft: Draft, item: Syntax, role: 'observation' | 'request', inputs: Map<string, Syntax>): void {
  const counted = indicatorOf(item);
  if (counted) {
    defineEvent(draft, counted, item);
    throw misuse(item, 'an input is declared by the names of its fields', `write ${counted.name}(field, ...)`);
  }
  const { key, name, args } = expectCall(item, 'an input');
  const type = defineEvent(draft, { key, name, arity: args.length }, item);
  const input = { role, fields: fieldsOf(draft, item) };
  const earlier = inputs.get(name);
  if (earlier && JSON.stringify(type.input) !== JSON.stringify(input)) {
    throw new Refusal('misuse', item, `the input ${name} is declared in two ways`, 'keep one of them', [
      { place: earlier, message: 'it is first declared here' },
    ]);
  }
  inputs.set(name, item);
  type.input = input;
}

function declareDynamic(draft: Draft, item: Syntax): void {
  const name = indicatorOf(item);
  if (name) return definePredicate(draft, name, 'dynamic', item);
  const meant = has(item, '/', 2) ? 'balance/2' : expectCall(item, 'declared dynamic').key;
  throw misuse(item, 'dynamic takes names with their numbers of arguments', `write it as in ${meant}`);
}

/** For a declaration that changes nothing: clauses may stand anywhere, and conditions are tabled. */
function expectIndicator(item: Syntax, directive: string): void {
  if (indicatorOf(item)) return;
  throw misuse(
    item,
    `${directive} takes names with their numbers of arguments`,
    'write it as in path/2; for a least or greatest answer, use aggregate',
  );
}

function zoneOf(syntax: Syntax): string {
  const timeZone = expectText(syntax, 'a zone', "'Europe/Berlin'");
  try {
    new Intl.DateTimeFormat('en', { timeZone }).format(0);
    return timeZone;
  } catch {
    throw misuse(syntax, `no time zone is called ${timeZone}`, "use a name such as 'Europe/Berlin' or 'UTC'");
  }
}

/** All directives but `facts`, which takes its turn among the clauses. */
export function readDirectives(draft: Draft): void {
  const { report, program } = draft;
  const inputs = new Map<string, Syntax>();
  let zoned = false;
  const obey = (directive: Syntax): void => {
    const { name, key } = expectCall(directive, 'a directive');
    const forEachItem = (declare: (item: Syntax) => unknown): void => {
      for (const item of directive.args.flatMap(enumerationOf)) report.attempt(() => declare(item));
    };
    if (directive.args.length > 0) {
      if (name === 'input') return forEachItem((item) => declareInput(draft, item, 'observation', inputs));
      if (name === 'request') return forEachItem((item) => declareInput(draft, item, 'request', inputs));
      if (name === 'dynamic') return forEachItem((item) => declareDynamic(draft, item));
      if (DECLARATIONS.has(name)) return forEachItem((item) => expectIndicator(item, name));
      if (name === 'output') return forEachItem((item) => draft.outputs.push(item));
    }
    if (key === 'zone/1') {
      const zone = zoneOf(directive.args[0]!);
      if (zoned && zone !== program.zone)
        throw misuse(directive, `the zone is already ${program.zone}`, 'keep one of them');
      [program.zone, zoned] = [zone, true];
    } else if (key !== 'facts/2') {
      const spelling = SPELLINGS.get(name);
      const hint = spelling === undefined ? suggestWord(name, [...SPELLINGS.keys()]) : `write it as in :- ${spelling}.`;
      throw misuse(placeOfName(directive), `no directive is called ${key}`, hint);
    }
  };
  for (const term of draft.terms) if (has(term, ':-', 1)) report.attempt(() => obey(term.args[0]!));
}

/** `:- facts(Head, Path)` */
export function tableOf(draft: Draft, directive: Syntax): Statement {
  const [head, path] = directive.args as [Syntax, Syntax];
  if (head.args.length === 0 || has(head, '/', 2)) {
    throw misuse(head, "facts takes the names of the table's columns", `write it as in :- ${SPELLINGS.get('facts')}.`);
  }
  const call = expectCall(head, 'a table of facts');
  const fields = fieldsOf(draft, head);
  const rows = draft.report.attempt(() => {
    const source = loadFile(draft, path);
    const { readTable } = draft.options;
    if (!readTable) throw misuse(path, 'these rules were given with no way to read tables', 'write the facts here');
    return reading(path, () => readTable(source, fields, draft.program.zone));
  });
  return { kind: 'plain', whole: directive, head, call, options: [], rows: rows ?? [] };
}
