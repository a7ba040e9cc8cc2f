// Type tests, comparison, and taking terms apart.
import { isInteger } from '../numbers.ts';
import { compareTerms } from '../order.ts';
import { Compound, isNil, isNumber, termOf, Var, variablesOf, type Term } from '../term.ts';
import { typeFault, Unbound } from '../thrown.ts';
import { bindingsToUnify, copyTerm, isGround, resolve, unify } from '../unify.ts';
import { asCompound, asCount, asInteger, asItems, newList, newVariables, walkList } from './arguments.ts';
import { functional, relational, reversible, type Definitions } from './definition.ts';

const hasArguments = (term: Term): term is Compound => term instanceof Compound && term.args.length > 0;
const isAtom = (term: Term): term is string => typeof term === 'string';

const TYPE_TESTS: Record<string, (term: Term) => boolean> = {
  var: (term) => term instanceof Var,
  nonvar: (term) => !(term instanceof Var),
  atom: (term) => isAtom(term) || isNil(term),
  string: isAtom,
  number: isNumber,
  integer: isInteger,
  float: (term) => isNumber(term) && !isInteger(term),
  atomic: (term) => typeof term !== 'object' || isNil(term),
  compound: hasArguments,
  callable: (term) => isAtom(term) || hasArguments(term),
  is_list: (term) => isNil(walkList(term, () => false)!),
  ground: isGround,
};

/** Only a comparison of two cyclic terms could go on for ever, and `resolve` refuses the first. */
function order(a: Term, b: Term): number {
  const alike = a instanceof Compound && b instanceof Compound && a.functor === b.functor;
  return compareTerms(alike ? resolve(a) : a, b);
}

const TERM_TESTS: Record<string, (a: Term, b: Term) => boolean> = {
  '==': (a, b) => bindingsToUnify(a, b) === 0,
  '\\==': (a, b) => bindingsToUnify(a, b) !== 0,
  '\\=': (a, b) => bindingsToUnify(a, b) < 0,
  '@<': (a, b) => order(a, b) < 0,
  '@=<': (a, b) => order(a, b) <= 0,
  '@>': (a, b) => order(a, b) > 0,
  '@>=': (a, b) => order(a, b) >= 0,
};

/** The solver cannot wait for a variable, so the answer must be certain already. */
function differ(a: Term, b: Term): boolean {
  const bindings = bindingsToUnify(a, b);
  if (bindings > 0) throw new Unbound('terms that dif/2 can tell apart');
  return bindings < 0;
}

function construct(name: Term, args: readonly Term[]): Term {
  if (isAtom(name)) return termOf(name, args);
  if (args.length === 0 && (isNumber(name) || isNil(name))) return name;
  throw typeFault('atom', name);
}

function toParts(term: Term): Term {
  return newList(hasArguments(term) ? [term.functor, ...term.args] : [term]);
}

function fromParts(list: Term): Term {
  const [name, ...args] = asItems(list);
  if (name === undefined) throw typeFault('compound', list);
  return construct(name, args);
}

export const TERMS: Definitions = [
  ...Object.entries(TYPE_TESTS).map(([name, test]) => [name, functional('?', test)] as const),
  ...Object.entries(TERM_TESTS).map(([name, test]) => [name, functional('??', test)] as const),
  ['dif', functional('++', differ)],
  ['compare', functional('-++', (a, b) => ['<', '=', '>'][Math.sign(order(a, b)) + 1])],
  [
    'functor',
    relational('+-- ?++', (args, trail) => {
      const term = args[0]!;
      if (term instanceof Var) return unify(term, construct(args[1]!, newVariables(asCount(args[2]!))), trail);
      return [hasArguments(term) ? [term, term.functor, term.args.length] : [term, term, 0]];
    }),
  ],
  [
    'arg',
    functional(
      '++- -+-',
      (position, term) => asCompound(term).args[Number(asInteger(position)) - 1],
      function* ([, term]) {
        for (const [index, arg] of asCompound(term!).args.entries()) yield [index + 1, term!, arg];
      },
    ),
  ],
  ['=..', reversible(toParts, fromParts)],
  ['copy_term', functional('+- ??', copyTerm)],
  ['term_variables', functional('+- ??', (term) => newList(variablesOf([resolve(term)])))],
];
