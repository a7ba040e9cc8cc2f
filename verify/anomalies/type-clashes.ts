// `type`: text and numbers that meet after passing through variables, heads, facts and calls.
import type { Diagnostic } from '../../kb/diagnostic.ts';
import { expressionsOf } from '../../kb/passes/types.ts';
import type { Program } from '../../kb/program.ts';
import { placeOfVariable } from '../../kb/syntax.ts';
import { childrenOf, goalsIn, type Part, termsOf } from '../../kb/walk.ts';
import { type Term, Var, variablesOf } from '../../logic/term.ts';
import { writeTerm } from '../../logic/write.ts';
import { type AnyRule, rulesOf } from './rules.ts';
import { type Environment, type Sort, sortOfTerm, Sorts, tupleOf } from './sorts.ts';
import { type Remark, warning } from './warning.ts';

const TYPE_TESTS: ReadonlySet<string> = new Set(['number', 'integer', 'float', 'atom']);
const EQUALITIES: ReadonlySet<string> = new Set(['==', '\\==', '\\=']);

const nameOf = (term: Term): string => (term instanceof Var ? term.name : writeTerm(term));
const origin = ({ place, why }: Sort): Remark => ({ place, message: why });

function* clashesAt(sorts: Sorts, node: Part, known: Environment): Generator<[Term, Diagnostic]> {
  const { place } = node;
  function* meeting(term: Term, other: Sort | undefined, what: string): Generator<[Term, Diagnostic]> {
    const own = sortOfTerm(term, known, place);
    if (!own || !other || own.name === other.name || !(own.isDeclared || other.isDeclared)) return;
    const message = `${nameOf(term)} is ${own.name}, but ${what} is always ${other.name}, so they never match`;
    const related = [own, other].filter((sort) => sort.place !== place).map(origin);
    const at = term instanceof Var ? placeOfVariable(place, term) : place;
    yield [term, warning('type', at, message, 'give both the same type, or convert one with atom_number/2', related)];
  }
  const tuple = tupleOf(node);
  for (const [at, arg] of tuple?.args.entries() ?? [])
    yield* meeting(arg, sorts.at(tuple!.key, at), `argument ${at + 1} of ${tuple!.key}`);
  if (node.kind === 'unify' || (node.kind === 'builtin' && EQUALITIES.has(node.name))) {
    const [left, right] = termsOf(node) as [Term, Term];
    yield* meeting(left, sortOfTerm(right, known, place), nameOf(right));
  }
  for (const variable of variablesOf(expressionsOf(node))) {
    const sort = known.get(variable);
    if (sort?.name !== 'text') continue;
    const message = `${variable.name} is text, but arithmetic needs a number`;
    const hint = 'make it a number where it comes from, or compare it with == or @<';
    yield [variable, warning('type', placeOfVariable(place, variable), message, hint, [origin(sort)])];
  }
}

function clashesIn(sorts: Sorts, rule: AnyRule): Diagnostic[] {
  const found: Diagnostic[] = [];
  // A rule that tests a variable's type expects more than one.
  const passed = new Set<Term>(
    rule.parts
      .flatMap(goalsIn)
      .flatMap((goal) => (goal.kind === 'builtin' && TYPE_TESTS.has(goal.name) ? goal.args : [])),
  );
  const visit = (node: Part, known: Environment): void => {
    const clashes = clashesAt(sorts, node, node.kind === 'aggregate' ? sorts.within(node.goal, known) : known);
    for (const [term, clash] of clashes) if (passed.size < passed.add(term).size) found.push(clash);
    for (const child of childrenOf(node)) visit(child, node.kind === 'and' ? known : sorts.within(child, known));
  };
  const known = sorts.of(rule);
  for (const part of rule.parts) visit(part, known);
  return found;
}

export function typeClashes(program: Program): ReadonlyMap<AnyRule, readonly Diagnostic[]> {
  const sorts = new Sorts(program);
  return new Map(rulesOf(program).map((rule) => [rule, rule.kind === 'helper' ? [] : clashesIn(sorts, rule)]));
}
