import fc from 'fast-check';
import { INFIX, PREFIX } from '../../logic/operators.ts';
import { Compound, listOf, NIL, Var, type Term } from '../../logic/term.ts';

const infix = fc.constantFrom(...INFIX.keys());
const prefix = fc.constantFrom(...PREFIX.keys());
const tricky = fc.constantFrom('-', '+', '^', '=', ',', 'within', 'seq', 'at', 'no', 'on', '\\+', '..', '/');
const odd = fc.constantFrom('a', 'é', '', '[]', '{}', '[|]', '|', '!', '.', '/*', '@@', '+.', 'A b', "'", '\ud800');
const name = fc.oneof(infix, prefix, tricky, odd, fc.string({ unit: 'binary', maxLength: 3 }));

const number = fc.oneof(
  fc.integer({ min: -2, max: 2 }),
  fc.double({ noNaN: true, noDefaultInfinity: true }),
  fc.bigInt(),
  fc.constantFrom(2 ** 60, 2n ** 60n, 2n ** 60n + 1n),
);

export const arbitraryTerm = fc.letrec<{ term: Term }>((tie) => {
  const compound = (functor: fc.Arbitrary<string>, minLength: number, maxLength = minLength) =>
    fc.tuple(functor, fc.array(tie('term'), { minLength, maxLength })).map(([f, args]) => new Compound(f, args));
  return {
    term: fc.oneof(
      { maxDepth: 4, depthSize: 'medium' },
      fc.oneof(name, number, fc.constantFrom<Term>(NIL, new Var('X'), new Var('X'), new Var(), new Var())),
      compound(fc.oneof(infix, tricky), 2),
      compound(prefix, 1),
      compound(name, 1, 3),
      fc.tuple(tie('term'), fc.option(tie('term'), { nil: NIL })).map(([item, tail]) => listOf([item], tail)),
    ),
  };
}).term;
