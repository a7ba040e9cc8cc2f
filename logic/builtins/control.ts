// The modes of control constructs and of built-ins that take goals. The solver or the library defines them.
import { COMPARISONS } from '../arithmetic.ts';
import { Var } from '../term.ts';
import { quote, Thrown, Unbound } from '../thrown.ts';
import { copyTerm } from '../unify.ts';
import { relational, type Definition, type Definitions } from './definition.ts';

const calling = (modes: string, positions: readonly number[], extra = 0): Definition => ({
  ...relational(modes),
  closures: positions.map((position) => ({ position, extra })),
});

/** For a goal over lists: any one list that is known gives the others. */
const anyList = (count: number): string[] =>
  Array.from({ length: count }, (_, known) => `${'-'.repeat(known)}+${'-'.repeat(count - known - 1)}`);

export const MAX_CALL_ARITY = 8;

export const CONTROL: Definitions = [
  ...['true', 'otherwise', 'fail', 'false', '!', 'repeat'].map((name) => [name, relational('')] as const),
  ...[',', ';', '->', '*->'].map((name) => [name, calling('??', [0, 1])] as const),
  ...['\\+', 'not', 'ignore'].map((name) => [name, calling('?', [0])] as const),
  ...[...COMPARISONS.keys()].map((name) => [name, relational('++')] as const),
  ['=', relational('+- -+')],
  ['is', relational('-+')],
  ['once', calling('-', [0])],
  ...Array.from(
    { length: MAX_CALL_ARITY },
    (_, extra) => ['call', calling('-'.repeat(extra + 1), [0], extra)] as const,
  ),
  ['forall', calling('??', [0, 1])],
  ['catch', calling('-??', [0, 2])],
  [
    'throw',
    relational('?', ([ball]) => {
      if (ball instanceof Var) throw new Unbound('a term to throw');
      throw new Thrown(`nothing caught ${quote(ball!)}`, copyTerm(ball!));
    }),
  ],
  ...['findall', 'bagof', 'setof', 'aggregate_all'].map((name) => [name, calling('??-', [1])] as const),
  ['findall', calling('??-+', [1])],
  ['^', calling('??', [1])],
  ['include', calling('?+-', [0], 1)],
  ['exclude', calling('?+-', [0], 1)],
  ['partition', calling('?+--', [0], 1)],
  ['predsort', calling('?+-', [0], 3)],
  ...[1, 2, 3, 4].map(
    (lists) =>
      [
        'maplist',
        calling(
          anyList(lists)
            .map((mode) => `?${mode}`)
            .join(' '),
          [0],
          lists,
        ),
      ] as const,
  ),
  ...[1, 2, 3].map(
    (lists) =>
      [
        'foldl',
        calling(
          anyList(lists)
            .map((mode) => `?${mode}+-`)
            .join(' '),
          [0],
          lists + 2,
        ),
      ] as const,
  ),
];
