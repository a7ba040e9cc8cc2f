// ETALIS's consumption policies as ours.
//
// `chronological` is `chronicle`, and `unrestricted` is `all`. Its default, `recent`, takes the newest partner and uses it
// up, which none of ours does. So each rule gets the nearer of two:
// - `chronicle` gives as many matches, at the same times. It is taken unless the rule could tell which partner it got.
// - `recent`, with `P seq no Q seq Q` to use P up, takes the right partner, but never falls back to an older one.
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
const isOperator = (term: Term, ...names: string[]): term is Compound =>
  term instanceof Compound && !(term instanceof Named) && names.includes(term.functor);

const isEvent = (term: Term): boolean => typeof term === 'string' || term instanceof Named;

const partsOf = (pattern: Term): readonly Term[] =>
  isEvent(pattern) || isOperator(pattern, 'no', 'after')
    ? []
    : argsOf(pattern).slice(0, isOperator(pattern, 'where', 'at', 'within') ? 1 : 2);

/** Each `seq` and `and` at which a partner is chosen. */
export function joinsOf(pattern: Term): Compound[] {
  const isJoin = isOperator(pattern, 'seq', 'and') && !isOperator(pattern.args[1]!, 'no', 'after');
  return [...(isJoin ? [pattern as Compound] : []), ...partsOf(pattern).flatMap(joinsOf)];
}

function usedUp(pattern: Term, fresh: Variables): Term {
  const parts = partsOf(pattern);
  if (parts.length === 0) return pattern;
  const args = argsOf(pattern).map((arg, index) => (index < parts.length ? usedUp(arg, fresh) : arg));
  const [left, right] = args as [Term, Term];
  if (!isOperator(pattern, 'seq') || !isEvent(right)) return phrase(nameOf(pattern), ...args);
  const renamed = new Map(variablesOf([argsOf(pattern)[0]!]).map((variable) => [variable, variable]));
  const apart = (term: Term): Term => {
    if (term instanceof Var)
      return entryOf(renamed, term, () => (term.name === '_' ? new Var() : fresh.fresh(term.name)));
    return argsOf(term).length > 0 ? datum(nameOf(term), argsOf(term).map(apart)) : term;
  };
  return joined('seq', [left, phrase('no', named(nameOf(right), argsOf(right).map(apart))), right]);
}

/** `rest` are the rule's head and goals. */
export function underPolicy(
  { file, policy, fresh }: Setting,
  place: Place,
  pattern: Term,
  rest: readonly Term[],
): { pattern: Term; policy: Policy } {
  const joins = joinsOf(pattern);
  if (joins.length === 0 || policy === 'unrestricted') return { pattern, policy: 'all' };
  if (policy === 'chronological') return { pattern, policy: 'chronicle' };
  const seenLater = new Set(variablesOf([...rest, ...joins.map(({ args }) => args[1]!)]));
  const showsPartner = ({ args: [left, right] }: Compound): boolean => {
    const keys = variablesOf([right!]);
    return variablesOf([left!]).some((variable) => !keys.includes(variable) && seenLater.has(variable));
  };
  const canTell = isOperator(pattern, 'within', 'at') || joins.some(showsPartner);
  if (canTell && joins.every(({ functor, args }) => functor === 'seq' && isEvent(args[1]!))) {
    file.report(
      'changed',
      place,
      'once the newest partner is used up, ETALIS falls back to an older one, and this rule does not',
    );
    return { pattern: usedUp(pattern, fresh), policy: 'recent' };
  }
  const effect = canTell ? 'so its values can differ' : 'so a match can start earlier';
  file.report(
    'changed',
    place,
    `of several waiting partners, ETALIS takes the newest, and this rule the oldest, ${effect}`,
  );
  return { pattern, policy: 'chronicle' };
}
