// `contradictory`, `circular` and `unreachable`: the three reasons why a rule can never apply.
import type { Diagnostic } from '../../kb/diagnostic.ts';
import { stronglyConnected } from '../../kb/digraph.ts';
import { entryOf } from '../../kb/memo.ts';
import { onlyFails } from '../../kb/modes.ts';
import type { Key, Program } from '../../kb/program.ts';
import { mayUnify } from '../../kb/term-index.ts';
import { sameTerm } from '../../logic/order.ts';
import { type Place, textAt } from '../../logic/source.ts';
import { casesOf } from './cases.ts';
import { coreOf } from './decide.ts';
import { type AnyRule, calledKey, titleOf } from './rules.ts';
import { type Need, type Product, productsOf, type Way, waysOf } from './support.ts';
import { type Remark, warning } from './warning.ts';

const MOST_GIVERS = 64;

function contradictory(program: Program, rule: AnyRule): Diagnostic {
  const core = casesOf(program, rule).flatMap(coreOf);
  const places = [...new Set(core.map(({ place }) => place))].toSorted((a, b) => a.from - b.from);
  const last = places.pop()!;
  const related = [
    ...places.map((place) => ({ place, message: 'it cannot hold together with this' })),
    ...core.flatMap((literal) => (literal.kind === 'false' && literal.because ? [literal.because] : [])),
  ];
  const hint =
    related.length > 0 ? 'change one of these, or remove the rule' : 'this never holds: change it, or remove the rule';
  return warning('contradictory', last, `${titleOf(rule)} can never ${rule.reaction ? 'run' : 'hold'}`, hint, related);
}

function unreachable(program: Program, rule: AnyRule, need: Need, dead: readonly Place[]): Diagnostic {
  const { key, place, misfits } = need;
  if (key === calledKey(rule.key)) {
    const callers = dead.map((at) => ({ place: at, message: 'this call never runs' }));
    return warning(
      'unreachable',
      place,
      `no reaction can run ${titleOf(rule)}`,
      'call it from a reaction, or remove it',
      callers,
    );
  }
  const related: Remark[] = [
    ...misfits.map((at) => ({ place: at, message: 'what this gives does not fit' })),
    ...dead.map((at) => ({ place: at, message: 'this never applies' })),
  ];
  const declaration = program.predicates.get(key) ?? program.events.get(key)!;
  if (related.length === 0) related.push({ place: declaration.place, message: `${key} is defined here` });
  const hint =
    dead.length > 0 && misfits.length === 0
      ? 'nothing can give this: mend what should, or remove the rule'
      : 'nothing fits this: check its constants and the tests on it';
  return warning('unreachable', place, `no input can lead to ${titleOf(rule)}`, hint, related);
}

function circular([rule, ...others]: readonly AnyRule[], need: Need): Diagnostic {
  const related = others.map(({ place }) => ({ place, message: 'this is part of the circle' }));
  const hint = 'add a clause that starts from an input or a fact';
  return warning('circular', need.place, `${titleOf(rule!)} only supports itself`, hint, related);
}

/** A clause that asks for its own head gives nothing new. */
function tautologies(rule: AnyRule, ways: readonly Way[]): Diagnostic[] {
  if (rule.kind !== 'condition' && rule.kind !== 'context' && rule.kind !== 'situation') return [];
  const heads = ways.map(({ literals }) =>
    literals.find(
      (literal) =>
        literal.kind === 'atom' &&
        literal.key === rule.key &&
        literal.moment === rule.tests[0] &&
        literal.terms.every((term, at) => sameTerm(term, rule.args[at]!)),
    ),
  );
  if (heads.includes(undefined)) return [];
  const { place } = heads[0]!;
  const hint = `it gives ${textAt(place)} only where that already holds: change the arguments, or remove the clause`;
  return [warning('circular', place, `${titleOf(rule)} only supports itself`, hint)];
}

function neverAsserted(program: Program, rules: Iterable<AnyRule>): Diagnostic[] {
  const given = new Set([...rules].flatMap((rule) => productsOf(program, rule).map(({ key }) => key)));
  return [...program.predicates.values()]
    .filter(({ kind, key, facts }) => kind === 'dynamic' && facts.length === 0 && !given.has(key))
    .map(({ key, place }) =>
      warning(
        'unreachable',
        place,
        `${key} has no facts, and nothing asserts one`,
        'give it facts, assert it in a step, or remove it',
      ),
    );
}

/** The warnings, and the rules that can never apply. Of those that are explained already, no more is said. */
export function deadRules(
  program: Program,
  isExplained: (rule: AnyRule) => boolean,
): { warnings: Diagnostic[]; dead: ReadonlySet<AnyRule> } {
  const ways = waysOf(program);
  const warnings = neverAsserted(program, ways.keys());
  const blocked = new Map<AnyRule, Need[]>();
  const wouldGive = new Map<Key, (Product & { rule: AnyRule })[]>();
  for (const [rule, own] of ways) {
    if (own.some(({ unmet }) => unmet.size === 0)) {
      warnings.push(...tautologies(rule, own));
      continue;
    }
    blocked.set(
      rule,
      own.flatMap(({ unmet }) => [...unmet]),
    );
    for (const product of productsOf(program, rule))
      entryOf(wouldGive, product.key, () => []).push({ ...product, rule });
    // An action may fail on purpose, so that its reaction is undone.
    if (own.length === 0 && !isExplained(rule) && !(rule.kind === 'action' && onlyFails(rule.tests[0]!)))
      warnings.push(contradictory(program, rule));
  }

  const giversOf = ({ key, args }: Need): (Product & { rule: AnyRule })[] =>
    (wouldGive.get(key) ?? []).slice(0, MOST_GIVERS).filter((giver) => mayUnify(giver.args, args));
  // Rules wait for keys, and keys for rules.
  const waitsFor = (node: AnyRule | Key): (AnyRule | Key)[] =>
    typeof node === 'string'
      ? (wouldGive.get(node) ?? []).map(({ rule }) => rule)
      : blocked.get(node)!.map(({ key }) => key);
  for (const component of stronglyConnected<AnyRule | Key>(blocked.keys(), waitsFor)) {
    const members = new Set(component);
    const circle: AnyRule[] = [];
    const hasBase = component.some(
      (node) => typeof node === 'string' && waitsFor(node).some((rule) => !members.has(rule)),
    );
    for (const rule of component.filter((node) => typeof node !== 'string')) {
      const needs = blocked.get(rule)!;
      const cause =
        needs.find((need) => !members.has(need.key) || giversOf(need).length === 0) ?? (hasBase ? needs[0] : undefined);
      if (isExplained(rule)) continue;
      if (cause) {
        const givers = giversOf(cause).filter((giver) => giver.rule !== rule);
        warnings.push(
          unreachable(
            program,
            rule,
            cause,
            givers.map(({ place }) => place),
          ),
        );
      } else if (needs.length > 0) circle.push(rule);
    }
    circle.sort((a, b) => a.place.from - b.place.from);
    if (circle.length > 0) warnings.push(circular(circle, blocked.get(circle[0]!)![0]!));
  }
  return { warnings, dead: new Set(blocked.keys()) };
}
