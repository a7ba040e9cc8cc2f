import { builtinOf } from '../../logic/builtins/index.ts';
import { regexProblem } from '../../logic/builtins/regex.ts';
import type { Syntax } from '../../logic/source.ts';
import { Var } from '../../logic/term.ts';
import { calleesOf } from '../graph.ts';
import type { Goal, GoalOf } from '../program.ts';
import { misuse, Refusal } from '../report.ts';
import { expectCall, has, placeOf, quoted, syntaxOf, type Call } from '../syntax.ts';
import { goalsIn, subtermsOf } from '../walk.ts';
import { lowerGoal } from './goals.ts';
import { unknownGoal } from './mistakes.ts';
import { plainSite, type Site } from './site.ts';

/** The goal that a closure makes with more arguments. */
const applied = (closure: Syntax, extra: readonly Syntax[]): Syntax =>
  extra.length === 0 ? closure : syntaxOf(closure, expectCall(closure, 'a goal').name, [...closure.args, ...extra]);

/** The goals in a closure, which the solver runs as plain Prolog. Undefined if it is known only at run time. */
function goalsOfClosure(site: Site, { key }: Call, closure: Syntax, extra: number): Goal[] | undefined {
  while (has(closure, '^', 2) && extra === 0) closure = closure.args[1]!;
  if (closure.term instanceof Var) return undefined;
  const blanks = Array.from({ length: extra }, (): Syntax => ({ ...closure, term: new Var(), args: [] }));
  const goals = goalsIn(lowerGoal({ ...plainSite(site, `inside ${key}`), allowsCut: true }, applied(closure, blanks)));
  const foreign = goals.find(({ kind }) => kind === 'window' || kind === 'aggregate' || kind === 'calendar');
  if (!foreign) return goals;
  throw misuse(
    foreign.place,
    `${key} cannot be handed ${quoted(foreign.place)}`,
    'use aggregate or findall, or hand it a condition that has this goal',
  );
}

export function lowerBuiltin(site: Site, syntax: Syntax, call: Call): Goal {
  const { name, args } = call;
  const builtin = builtinOf(name, args.length);
  if (!builtin) throw unknownGoal(site, syntax, call);
  const [first, ...rest] = syntax.args;
  if (name === 'call' && first && !(first.term instanceof Var) && !subtermsOf([first.term]).includes('!')) {
    return lowerGoal(site, applied(first, rest));
  }
  const problem = name === 'matches' && typeof args[1] === 'string' ? regexProblem(args[1]) : undefined;
  if (problem !== undefined) throw new Refusal('syntax', rest[0]!, problem);

  const handed = (builtin.closures ?? []).map(({ position, extra }) =>
    goalsOfClosure(site, call, syntax.args[position]!, extra),
  );
  const goals = handed.flatMap((closure) => closure ?? []);
  const goal: GoalOf<'builtin'> = {
    kind: 'builtin',
    name,
    args,
    calls: [...new Set(goals.flatMap(calleesOf))],
    place: placeOf(syntax),
  };
  const isOpaque = handed.includes(undefined) || goals.some((inner) => inner.kind === 'builtin' && inner.opaque);
  return isOpaque ? { ...goal, opaque: true } : goal;
}
