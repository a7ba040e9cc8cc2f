// The steps and cascades in which a reaction can become ready, found by following its trigger back to where they start.
import { entryOf, memoised } from '../../kb/memo.ts';
import type { Goal, Key, Pattern, Program } from '../../kb/program.ts';
import { TermIndex } from '../../kb/term-index.ts';
import { goalsIn, subgoals, subpatterns, variablesIn } from '../../kb/walk.ts';
import { type Term, variablesOf } from '../../logic/term.ts';
import { casesOf } from './cases.ts';
import { isImpossible } from './decide.ts';
import { type Case, equations, mapTerms, renaming } from './literals.ts';
import { type AnyRule, rulesOf } from './rules.ts';

type Edge = 'began' | 'ended';

/** Something that happens in a step. Two routes meet if they start from the same. */
export interface Happening {
  /** An event type, a predicate or a kind of step; a deadline; or the reaction whose cascade it is. */
  readonly source: Key | Pattern | AnyRule;
  readonly args: readonly Term[];
  /** Which way a predicate changes. */
  readonly edge?: Edge;
}

export interface Route extends Happening {
  /** What holds if the reaction is ready by this route. */
  readonly literals: Case;
}

/** One way in which something can be made to happen. */
interface Cause {
  readonly rule: AnyRule;
  readonly gives: readonly Term[];
  readonly after: readonly Happening[];
  /** Whether the rule's cases hold then. They need not when a fluent ends. */
  readonly applies: boolean;
}

/** A trigger is followed through this many rules in all. */
const MOST_UNFOLDED = 48;
const EDGES = ['began', 'ended'] as const;
const EXPIRY: Happening = { source: 'expiry', args: [] };

/** What can be the last thing of a match. */
export function endsOf(pattern: Pattern): Happening[] {
  switch (pattern.kind) {
    case 'event':
      return [{ source: pattern.event, args: pattern.args }];
    case 'began':
    case 'ended':
      return [{ source: pattern.fluent, args: pattern.args, edge: pattern.kind }];
    case 'throughout':
      return [{ source: pattern.context.fluent, args: pattern.context.args, edge: 'ended' }];
    case 'every':
      return [{ source: `every ${pattern.period}`, args: [] }];
    case 'cron':
      return [{ source: `cron ${pattern.expression}`, args: [] }];
    case 'deadline':
      return [{ source: pattern, args: variablesIn(pattern.left) }];
    case 'seq':
    case 'lookback':
      return endsOf(pattern.right);
    default:
      return subpatterns(pattern).flatMap(endsOf);
  }
}

/** What can make a goal begin, or cease, to hold. */
function changersOf(program: Program, goal: Goal, edge: Edge): Happening[] {
  const below = (...edges: readonly Edge[]): Happening[] =>
    edges.flatMap((way) => subgoals(goal).flatMap((part) => changersOf(program, part, way)));
  switch (goal.kind) {
    case 'weekly':
      return [{ source: 'weekly', args: [] }];
    case 'window':
      if (edge === 'began') return [{ source: goal.event, args: goal.args }];
      return goal.window.kind === 'last' ? [EXPIRY] : [];
    case 'call':
      return program.predicates.get(goal.predicate)!.kind === 'facts'
        ? []
        : [{ source: goal.predicate, args: goal.args, edge }];
    case 'span':
      if (edge === 'began') return endsOf(goal.from);
      return [...(goal.until ? endsOf(goal.until) : []), ...(goal.lasting === undefined ? [] : [EXPIRY])];
    case 'and':
    case 'or':
      return below(edge);
    case 'not':
      return below(edge === 'began' ? 'ended' : 'began');
    default:
      return below(...EDGES);
  }
}

const nameOf = (key: Key, edge: Edge | undefined): string => `${edge} ${key}`;

const variablesOfRule = ({ parts }: AnyRule): Term[] => variablesOf(parts.flatMap((part) => variablesIn(part)));

const causesOf = memoised((program: Program) => {
  const causes = new Map<string, TermIndex<Cause>>();
  const add = (key: Key, edge: Edge | undefined, cause: Cause): void =>
    entryOf(causes, nameOf(key, edge), () => new TermIndex()).add(cause.gives, cause);
  for (const rule of rulesOf(program)) {
    const { kind, key, args, pattern, tests } = rule;
    if (kind === 'event') add(key, undefined, { rule, gives: args, after: endsOf(pattern!), applies: true });
    else if (kind === 'reaction' || kind === 'action') {
      const after = [kind === 'action' ? { source: key, args } : { source: rule, args: variablesOfRule(rule) }];
      for (const goal of rule.parts.flatMap(goalsIn)) {
        if (!('args' in goal)) continue;
        const cause = { rule, gives: goal.args, after, applies: kind === 'reaction' };
        if (goal.kind === 'emit') add(goal.event, undefined, cause);
        else if (goal.kind === 'assert') add(goal.predicate, 'began', cause);
        else if (goal.kind === 'retract' || goal.kind === 'retractall') add(goal.predicate, 'ended', cause);
        else if (goal.kind === 'call' && program.predicates.get(goal.predicate)!.kind === 'action') {
          add(goal.predicate, undefined, cause);
        }
      }
    } else if (kind !== 'never') {
      for (const edge of EDGES) {
        add(key, edge, { rule, gives: args, after: changersOf(program, tests[0]!, edge), applies: edge === 'began' });
      }
    }
  }
  return causes;
});

/** Deferred reactions wait for the whole step, so a cascade is not where their routes start. */
function causesFor(
  program: Program,
  { source, args, edge }: Happening,
  isDeferred: boolean,
): Iterable<Cause> | undefined {
  if (typeof source === 'string') return causesOf(program).get(nameOf(source, edge))?.candidates(args);
  if (!isDeferred || !('tests' in source) || source.reaction!.coupling === 'decoupled') return undefined;
  return [{ rule: source, gives: variablesOfRule(source), after: endsOf(source.pattern!), applies: false }];
}

const STEP = {};

/** One tuple does not both begin and end. */
function edgeLiterals({ source, args, edge }: Happening, { place }: AnyRule): Case {
  if (edge === undefined) return [];
  const claim = { key: nameOf(source as Key, 'began'), terms: args, moment: STEP, place };
  return [edge === 'began' ? { ...claim, kind: 'atom' } : { ...claim, kind: 'absent', open: [] }];
}

export function routesOf(program: Program, rule: AnyRule): Route[] {
  const routes: Route[] = [];
  const from = (ends: readonly Happening[], literals: Case): Route[] =>
    ends.map((end) => ({ ...end, literals: [...literals, ...edgeLiterals(end, rule)] }));
  const pending = casesOf(program, rule).flatMap((literals) => from(endsOf(rule.pattern!), literals));
  let unfolded = 0;
  for (const route of pending) {
    if (isImpossible(route.literals)) continue;
    const causes =
      unfolded < MOST_UNFOLDED ? causesFor(program, route, rule.reaction!.coupling === 'deferred') : undefined;
    if (!causes || program.events.get(route.source as Key)?.input) routes.push(route);
    for (const cause of causes ?? []) {
      if (++unfolded > MOST_UNFOLDED) break;
      const rename = renaming();
      const link = equations(route.args, cause.gives.map(rename), cause.rule.place);
      const ends = cause.after.map((end) => ({ ...end, args: end.args.map(rename) }));
      for (const known of cause.applies ? casesOf(program, cause.rule) : [[]]) {
        pending.push(...from(ends, [...route.literals, ...link, ...mapTerms(known, rename)]));
      }
    }
  }
  return routes;
}
