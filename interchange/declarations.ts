// The directives that other rule languages do without, worked out from how their rules use each name.
import { entryOf } from '../kb/memo.ts';
import { builtinOf } from '../logic/builtins/index.ts';
import { type Term, Var } from '../logic/term.ts';
import { argsOf, conjunction, directiveOf, indicatorOf, keyOf, named, nameOf } from './phrases.ts';

export interface Use {
  /** `matched`: an event in a pattern. `changed`: a fact that a step changes. `asked`: a goal that may have no clause. */
  readonly as: 'matched' | 'changed' | 'asked' | 'reported';
  readonly call: Term;
  /** The names of an event's fields, where the source has them. */
  readonly fields?: readonly (string | undefined)[];
}

const RAISED = ['violated/1', 'rolled_back/2', 'retracted/1'];

/** These say what an input is and when it happened. */
const RESERVED_FIELDS = ['type', 'time', 'timestamp', 'ts'];

const snakeCase = (name: string): string =>
  name
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1_$2')
    .replace(/^_+/, '')
    .toLowerCase();

/** Each field is named after the first variable that stands for it. */
function inputOf(uses: readonly Use[]): Term {
  const { call } = uses[0]!;
  const plain = (name: string): string => name.replaceAll('_', '');
  const taken = new Set(RESERVED_FIELDS);
  const fields = argsOf(call).map((_, index) => {
    const names = uses.map((use) => {
      const arg = argsOf(use.call)[index];
      return use.fields?.[index] ?? (arg instanceof Var ? snakeCase(arg.name) : '');
    });
    let field = names.find((name) => name !== '' && !taken.has(plain(name))) ?? `arg${index + 1}`;
    while (taken.has(plain(field))) field += 'x';
    taken.add(plain(field));
    return field;
  });
  return named(nameOf(call), fields);
}

/** `declared` and `defined` hold the keys that the source has a declaration or a clause for. */
export function directivesFor(
  uses: readonly Use[],
  declared: ReadonlySet<string>,
  defined: ReadonlySet<string>,
): Term[] {
  const [inputs, dynamic, outputs] = [new Map<string, Use[]>(), new Map<string, Term>(), new Map<string, Term>()];
  for (const use of uses) {
    const { as, call } = use;
    const key = keyOf(call);
    if (as === 'reported') outputs.set(key, indicatorOf(call));
    else if (declared.has(key) || (as !== 'changed' && defined.has(key))) continue;
    else if (as === 'matched' && !RAISED.includes(key)) entryOf(inputs, key, () => []).push(use);
    else if (as === 'changed' || (as === 'asked' && !builtinOf(nameOf(call), argsOf(call).length)))
      dynamic.set(key, indicatorOf(call));
  }
  // An input has one number of fields. A rule that uses another is left with an unknown event, and is reported for that.
  const byName = new Map<string, Term>();
  for (const same of inputs.values()) entryOf(byName, nameOf(same[0]!.call), () => inputOf(same));
  const lists = { input: [...byName.values()], dynamic: [...dynamic.values()], output: [...outputs.values()] };
  return Object.entries(lists).flatMap(([name, items]) =>
    items.length > 0 ? directiveOf(name, conjunction(items)) : [],
  );
}
