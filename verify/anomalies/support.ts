// Which rules can ever apply: a least fixpoint, from the inputs and the facts.
//
// A case of a rule needs each of its atoms. A need is met once something that can apply gives a tuple that fits it,
// going by the guards of both rules. Each need is tried a few times and then taken as met, so the cost is linear.
import { dependencies } from '../../kb/graph.ts';
import { entryOf } from '../../kb/memo.ts';
import type { Key, Program } from '../../kb/program.ts';
import { TermIndex } from '../../kb/term-index.ts';
import { goalsIn } from '../../kb/walk.ts';
import type { Place } from '../../logic/source.ts';
import { type Term, termOf, Var } from '../../logic/term.ts';
import { casesOf } from './cases.ts';
import { isImpossible } from './decide.ts';
import { type Case, equations } from './literals.ts';
import { type AnyRule, calledKey, rulesOf } from './rules.ts';

export interface Product {
  readonly key: Key;
  readonly args: readonly Term[];
  readonly place: Place;
}

export interface Need extends Product {
  readonly of: Way;
  /** What could apply, and did not fit. */
  readonly misfits: Place[];
}

/** A case of a rule that is not impossible by itself. */
export interface Way {
  readonly rule: AnyRule;
  readonly literals: Case;
  readonly unmet: Set<Need>;
}

const MOST_TRIES = 16;

/** What a rule may give when it applies. */
export function productsOf(program: Program, rule: AnyRule): Product[] {
  const { kind, name, key, args, place } = rule;
  const raised = (type: Key, ...terms: Term[]): Product[] =>
    program.events.get(type)?.raised ? [{ key: type, args: terms, place }] : [];
  if (kind === 'never') return raised('violated/1', termOf(name, args));
  if (kind !== 'reaction' && kind !== 'action') return [{ key, args, place }];
  const effects = rule.parts.flatMap(goalsIn).flatMap((goal): Product[] => {
    if (goal.kind === 'emit') return [{ key: goal.event, args: goal.args, place: goal.place }];
    if (goal.kind === 'assert') return [{ key: goal.predicate, args: goal.args, place: goal.place }];
    const actions = dependencies(program)
      .mayCall(goal)
      .filter((callee) => program.predicates.get(callee)!.kind === 'action');
    return actions.map((action) => ({ key: calledKey(action), args: [], place: goal.place }));
  });
  return kind === 'reaction' ? [...effects, ...raised('rolled_back/2', name, new Var())] : effects;
}

/** An action's steps can give what its later steps need. A constraint that nothing can break is doing its job. */
function needsOf(program: Program, { kind, key, place }: AnyRule, literals: Case): Product[] {
  if (kind === 'never') return [];
  if (kind === 'action') return program.reactions.length > 0 ? [{ key: calledKey(key), args: [], place }] : [];
  const isGiven = (atom: Key): boolean => {
    const type = program.events.get(atom);
    return type
      ? type.input !== undefined || (type.raised === true && type.name === 'retracted')
      : program.predicates.get(atom)!.kind === 'helper';
  };
  return literals.flatMap((literal) =>
    literal.kind === 'atom' && !isGiven(literal.key)
      ? [{ key: literal.key, args: literal.terms, place: literal.place }]
      : [],
  );
}

/** The ways of each rule. A rule can apply only if one of them has no need that is unmet. */
export function waysOf(program: Program): ReadonlyMap<AnyRule, readonly Way[]> {
  const waiting = new Map<Key, TermIndex<Need>>();
  const ways = new Map<AnyRule, Way[]>();
  for (const rule of rulesOf(program)) {
    const possible = casesOf(program, rule).filter((literals) => !isImpossible(literals));
    const own = possible.map((literals): Way => ({ rule, literals, unmet: new Set() }));
    ways.set(rule, own);
    for (const way of own) {
      for (const atom of needsOf(program, rule, way.literals)) {
        const need = { ...atom, of: way, misfits: [] };
        way.unmet.add(need);
        entryOf(waiting, need.key, () => new TermIndex()).add(need.args, need);
      }
    }
  }

  const ready = [...ways.values()].flat().filter(({ unmet }) => unmet.size === 0);
  const offer = ({ key, args, place }: Product, given: Case, from?: AnyRule): void => {
    const needs = waiting.get(key);
    for (const need of needs?.candidates(args) ?? []) {
      const { rule, literals, unmet } = need.of;
      // Two uses of one rule would share its variables.
      const isTried = rule !== from && need.misfits.length < MOST_TRIES;
      if (isTried && isImpossible([...literals, ...given, ...equations(need.args, args, place)])) {
        need.misfits.push(place);
        continue;
      }
      needs!.delete(need.args, need);
      if (unmet.delete(need) && unmet.size === 0) ready.push(need.of);
    }
  };
  for (const { key, facts } of program.predicates.values()) {
    if (waiting.has(key)) for (const { args, place } of facts) offer({ key, args, place }, []);
  }
  for (const { rule, literals } of ready) {
    for (const product of productsOf(program, rule)) offer(product, rule.kind === 'action' ? [] : literals, rule);
  }
  return ways;
}
