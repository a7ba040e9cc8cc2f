// ETALIS's consumption policies as ours.
//
// `unrestricted` is `all`. Under `recent` and `chronological` a match uses its partner up, and a waiting event is replaced
// by a newer one with the same arguments. So where the arguments are all keys, at most one waits for each key, and:
// - `P seq Q` is exactly `P seq no Q seq Q` under our `recent`;
// - `P and Q` is `cumulative`, but for the start of the match.
// Where several can wait, ETALIS takes the newest or the oldest, and the nearest policy is reported as a change.
import { entryOf } from '../../kb/memo.ts';
import type { Policy } from '../../kb/program.ts';
import type { Place } from '../../logic/source.ts';
import { Compound, type Term, Var, variablesOf } from '../../logic/term.ts';
import { argsOf, datum, joined, Named, named, nameOf, phrase, type Variables } from '../phrases.ts';
import type { RuleFile } from '../rule-file.ts';

export const ETALIS_POLICIES = ['recent', 'chronological', 'unrestricted'] as const;
export type EtalisPolicy = (typeof ETALIS_POLICIES)[number];

export interface Setting {
  readonly file: RuleFile;
  readonly policy: EtalisPolicy;
  readonly fresh: Variables;
}

/** Events are atoms or Named, so all else in a pattern is an operator. */
export const isEvent = (term: Term): boolean => typeof term === 'string' || term instanceof Named;

const isOperator = (term: Term, ...names: string[]): boolean => !isEvent(term) && names.includes(nameOf(term));

function partsOf(pattern: Term): readonly Term[] {
  if (isEvent(pattern) || isOperator(pattern, 'no', 'after')) return [];
  return argsOf(pattern).slice(0, isOperator(pattern, 'where', 'at', 'within') ? 1 : 2);
}

const eventsOf = (pattern: Term): Term[] => (isEvent(pattern) ? [pattern] : partsOf(pattern).flatMap(eventsOf));

/** Each `seq` and `and` at which a partner is chosen. */
export function joinsOf(pattern: Term): Compound[] {
  const isJoin = isOperator(pattern, 'seq', 'and') && !isOperator(argsOf(pattern)[1]!, 'no', 'after');
  return [...(isJoin ? [pattern as Compound] : []), ...partsOf(pattern).flatMap(joinsOf)];
}

/** Whether what waits at a join has no variable but those that it is joined by. */
function isKeyed({ functor, args }: Compound): boolean {
  const [left, right] = args.map((side) => variablesOf(eventsOf(side))) as [Var[], Var[]];
  return left.every((variable) => right.includes(variable)) && (functor === 'seq' || left.length === right.length);
}

/** Turns each `P seq Q` into `P seq no Q seq Q`. */
function usedUp(pattern: Term, fresh: Variables): Term {
  const parts = partsOf(pattern);
  if (parts.length === 0) return pattern;
  const args = argsOf(pattern).map((arg, index) => (index < parts.length ? usedUp(arg, fresh) : arg));
  const [left, right] = args as [Term, Term];
  if (!isOperator(pattern, 'seq') || !isEvent(right)) return phrase(nameOf(pattern), ...args);
  const renamed = new Map(variablesOf(eventsOf(left)).map((variable) => [variable, variable]));
  const isRepeated = (variable: Var): boolean =>
    argsOf(right).filter((arg) => variablesOf([arg]).includes(variable)).length > 1 ||
    !argsOf(right).includes(variable);
  const apart = (term: Term): Term => {
    if (term instanceof Var)
      return entryOf(renamed, term, () => (term.name !== '_' && isRepeated(term) ? fresh.fresh(term.name) : new Var()));
    return argsOf(term).length > 0 ? datum(nameOf(term), argsOf(term).map(apart)) : term;
  };
  return joined('seq', [left, phrase('no', named(nameOf(right), argsOf(right).map(apart))), right]);
}

/** The pattern's joins must be all `and`, or all `seq` with a single event on the right. */
export function underPolicy(
  { file, policy, fresh }: Setting,
  place: Place,
  pattern: Term,
): { pattern: Term; policy: Policy } {
  const joins = joinsOf(pattern);
  if (joins.length === 0 || policy === 'unrestricted') return { pattern, policy: 'all' };
  const keyed = joins.every(isKeyed);
  const differs = (how: string): void => file.report('changed', place, how);
  if (joins[0]!.functor === 'seq' && (keyed || policy === 'recent')) {
    if (!keyed)
      differs(
        'once the newest partner is used up, ETALIS falls back to an older one with other arguments, and this rule does not',
      );
    return { pattern: usedUp(pattern, fresh), policy: 'recent' };
  }
  if (keyed) differs('if an event repeats while it waits, the match starts at the first, and in ETALIS at the last');
  else if (policy === 'recent')
    differs('of several waiting partners, ETALIS takes the newest, and this rule the oldest');
  else differs('if an event repeats while it waits, both are kept, and in ETALIS only the last');
  return { pattern, policy: keyed ? 'cumulative' : 'chronicle' };
}
