// Statements to rules. A clause with an error is left out, so that the later passes can still check the others.
import { termKey } from '../../logic/order.ts';
import type { Syntax } from '../../logic/source.ts';
import { Compound, variablesOf, type Term, type Var } from '../../logic/term.ts';
import type { Draft, Statement } from '../draft.ts';
import { lowerGoal, lowerGoals, truth } from '../lower/goals.ts';
import { lowerOptions, type Options } from '../lower/options.ts';
import { isPatternSyntax, lowerPattern } from '../lower/patterns.ts';
import { applyScopes, renamedApart } from '../lower/scope.ts';
import type { Site } from '../lower/site.ts';
import { entryOf } from '../memo.ts';
import type { Clause, Fact, Goal, Pattern, Reaction } from '../program.ts';
import { misuse } from '../report.ts';
import { joinsOf, markShared } from '../sharing.ts';
import { has, operandsOf, placeOf, quoted, through } from '../syntax.ts';
import type { Part } from '../walk.ts';

/** Applies the scope rule to a clause's parts, and finds how its variables tie them together. */
function tied<Parts extends Record<string, Part | undefined>>(
  site: Site,
  args: readonly Term[],
  lowered: Parts,
): Parts & { joins: Set<Var> } {
  const { parts: scoped } = applyScopes(args, lowered, site.report);
  const parts = Object.values(scoped).filter((part) => part !== undefined);
  markShared({ args, parts });
  return { ...scoped, joins: joinsOf(parts) };
}

/** `Pattern, Goals` */
function lowerTrigger(site: Site, syntax: Syntax): { pattern: Pattern; body: Goal } {
  const [after, ...goals] = operandsOf(syntax, ',') as [Syntax, ...Syntax[]];
  const pattern = lowerPattern(site, after);
  const place = through(goals[0] ?? after, goals.at(-1) ?? after);
  return {
    pattern,
    body: lowerGoals({ ...site, barsSteps: 'in the goals after a pattern', allowsMatch: true, after }, goals, place),
  };
}

function lowerReaction(site: Site, { head, call, whole }: Statement, body: Syntax, options: Options): Reaction {
  if (call.args.length > 0) throw misuse(head, "a reaction's name has no arguments", `write reaction ${call.name}`);
  let rest = body;
  const take = (word: string): Syntax | undefined => {
    if (!has(rest, word, 2)) return undefined;
    const [before, part] = rest.args as [Syntax, Syntax];
    rest = before;
    return part;
  };
  const [failure, ensured, action, test] = ['on_failure', 'ensure', 'do', 'if'].map(take);
  if (!has(rest, 'on', 1) || !action) {
    const hint = 'write on Pattern [if Goals] do Steps [ensure Goals] [on_failure Steps]';
    throw misuse(body, `a reaction needs ${action ? 'on' : 'do'}, with its parts in order`, hint);
  }
  const stepping: Site = { ...site, allowsMatch: true };
  const { pattern, body: filter } = lowerTrigger(site, rest.args[0]!);
  const condition = test ? lowerGoal({ ...stepping, barsSteps: 'after if' }, test) : truth(rest);
  const parts = tied(site, [], {
    pattern,
    filter,
    condition,
    steps: lowerGoal(stepping, action),
    ...(ensured && { ensure: lowerGoal({ ...stepping, barsSteps: 'after ensure' }, ensured) }),
    // What the steps had bound is undone by the time that `on_failure` runs.
    ...(failure && { onFailure: renamedApart(lowerGoal(stepping, failure), [pattern, filter, condition]) }),
  });
  return { name: call.name, place: placeOf(whole), priority: options.priority, coupling: options.coupling, ...parts };
}

function lowerClause(site: Site, { kind, whole, call: { key, args }, body }: Statement): Fact | Clause {
  const place = placeOf(whole);
  if (kind === 'plain' && !body && variablesOf(args).length === 0) return { args, place };
  if (site.program.predicates.get(key)!.kind === 'dynamic') {
    throw misuse(
      whole,
      `${key} is dynamic, so it has only facts, with no variables`,
      'give the rule a name of its own',
    );
  }
  const isFluent = kind === 'context' || kind === 'situation';
  const barsSteps = kind === 'action' ? undefined : `in a ${isFluent ? kind : 'condition'}`;
  const goal = body
    ? lowerGoal({ ...site, barsSteps, allowsSpans: isFluent, allowsCut: !isFluent }, body)
    : truth(whole);
  return { args, place, ...tied(site, args, { body: goal }) };
}

/** Lowers a statement, and gives the function that adds it to the program. */
function lowerStatement({ program, report, written }: Draft, statement: Statement): () => void {
  const { kind, whole, head, call, body, rows } = statement;
  const options = lowerOptions(statement, report);
  const site: Site = { program, report, policy: options.policy, depth: 0 };
  const rule = { args: call.args, place: placeOf(whole) };
  if (kind !== 'event' && kind !== 'never' && kind !== 'reaction') {
    const clauses = rows?.map((args) => ({ ...rule, args })) ?? [lowerClause(site, statement)];
    return () => clauses.forEach((clause) => entryOf(written, call.key, () => []).push(clause));
  }
  if (!body) {
    const declaration = kind === 'event' ? `, or declare an input: :- input ${quoted(head)}.` : '';
    throw misuse(whole, `${kind} ${quoted(head)} has no body`, `write ${kind} ${quoted(head)} :- ...${declaration}`);
  }
  if (kind === 'reaction') {
    const reaction = lowerReaction(site, statement, body, options);
    return () => program.reactions.push(reaction);
  }
  if (kind === 'event') {
    const parts = tied(site, call.args, lowerTrigger(site, body));
    return () => program.events.get(call.key)!.rules.push({ ...rule, ...parts, time: options.time });
  }
  const lowered = isPatternSyntax(program, operandsOf(body, ',')[0]!)
    ? lowerTrigger(site, body)
    : { body: lowerGoal({ ...site, barsSteps: 'in a never' }, body) };
  const parts = tied(site, call.args, lowered);
  // An event with no key must not slip past a constraint just because a window there would not match it.
  if ('pattern' in parts) parts.joins = joinsOf([parts.pattern]);
  return () => program.constraints.push({ ...rule, ...parts, name: call.name, identity: [] });
}

export const isClause = (written: Fact | Clause): written is Clause => 'body' in written;

export const factKey = ({ args }: Fact): string => termKey(new Compound('fact', args));

function distinct(facts: readonly Fact[]): Fact[] {
  const byKey = new Map<string, Fact>();
  for (const fact of facts) entryOf(byKey, factKey(fact), () => fact);
  return [...byKey.values()];
}

export function lowerClauses(draft: Draft): void {
  const { report, program, written, damaged } = draft;
  for (const statement of draft.statements) {
    const errors = report.errors;
    const add = report.attempt(() => lowerStatement(draft, statement));
    if (report.errors === errors) add?.();
    else damaged.add(statement.call.key);
  }
  for (const predicate of program.predicates.values()) {
    const all = written.get(predicate.key) ?? [];
    predicate.clauses = all.filter(isClause);
    predicate.facts = distinct(all.filter((clause) => !isClause(clause)));
    if (predicate.kind === 'condition' && predicate.clauses.length === 0) predicate.kind = 'facts';
  }
}
