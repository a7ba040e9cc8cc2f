// One group of an aggregate: an object with `size`, its number of solutions, and an accumulator for each Spec.
import type { AggregateSpec, GoalOf } from '../../kb/program.ts';
import { CONS, NIL, type Term } from '../../logic/term.ts';
import { allOf, type Code } from '../codegen/code.ts';
import { constant, jsOf, named, notNull, type Operand, structure } from '../codegen/operand.ts';
import type { Next, Scope } from '../codegen/scope.ts';
import { Average, Deviation, Distinct, Extreme, Percentile, Series, Sum } from '../runtime/accumulators.ts';
import { caught } from '../runtime/faults.ts';
import { evaluate } from './arithmetic.ts';

type Aggregate = GoalOf<'aggregate'>;

/** Whether a Spec depends on the order of solutions. */
export const isOrdered = (spec: AggregateSpec): boolean =>
  spec.kind === 'first' ||
  spec.kind === 'last' ||
  spec.kind === 'list' ||
  ('witness' in spec && spec.witness !== undefined);

function accumulator(code: Code, spec: AggregateSpec, leavesInOrder: boolean): string {
  switch (spec.kind) {
    case 'count':
      return 'null';
    case 'sum':
      return code.create(Sum);
    case 'avg':
      return code.create(Average);
    case 'stddev':
      return code.create(Deviation);
    case 'percentile':
      return code.create(Percentile, String(spec.percent));
    case 'min':
    case 'max':
      return leavesInOrder
        ? code.create(Extreme, code.constant(spec.kind))
        : code.create(Percentile, spec.kind === 'min' ? '0' : '100');
    case 'count_distinct':
    case 'set':
      return code.create(Distinct, code.constant(spec.kind));
    case 'first':
    case 'last':
    case 'list':
      return code.create(Series, code.constant(spec.kind));
  }
}

export const newGroup = (code: Code, { specs }: Aggregate, leavesInOrder: boolean): Record<string, string> =>
  Object.fromEntries([
    ['size', '0'],
    ...specs.map((spec, index) => [`of${index}`, accumulator(code, spec, leavesInOrder)] as const),
  ]);

const OVER_TERMS = new Set<AggregateSpec['kind']>(['count_distinct', 'set', 'first', 'last', 'list']);

/** Adds the scope's solution to a group's accumulators, or takes it away. */
export function feed(goal: Aggregate, scope: Scope, group: string, sign: string, trail: string): void {
  const { code } = scope;
  goal.specs.forEach((spec, index) => {
    if (spec.kind === 'count') return;
    const witness = 'witness' in spec && spec.witness !== undefined ? [scope.js(spec.witness)] : [];
    const change = (value: Operand): void =>
      code.line(`${group}.of${index}.change(${[trail, sign, jsOf(code, value), ...witness].join(', ')});`);
    const term = scope.valueOf(spec.of)!;
    if (OVER_TERMS.has(spec.kind)) code.if(notNull(code, term), () => change(term));
    else evaluate(scope, goal, spec.of, change, true);
  });
}

const WHEN_EMPTY: Partial<Record<AggregateSpec['kind'], Term>> = {
  count: 0,
  count_distinct: 0,
  sum: 0,
  list: NIL,
  set: NIL,
};

/** Unifies the aggregate's result with that of a group, which is null if it is empty. */
export function conclude(goal: Aggregate, scope: Scope, group: string, next: Next): void {
  const { code } = scope;
  const results = goal.specs.map((spec) => named(code, code.let('v', code.constant(WHEN_EMPTY[spec.kind]))));
  code.block(`if (${group} !== null) try`, () => {
    goal.specs.forEach(({ kind }, index) =>
      code.line(`${results[index]!.js} = ${group}.${kind === 'count' ? 'size' : `of${index}.result()`};`),
    );
  });
  code.line(`catch (error) { ${results[0]!.js} = ${code.call(caught, 'S', scope.site(goal), 'error')}; }`);
  const result = goal.listed
    ? results.reduceRight((rest: Operand, item) => structure(CONS, [item, rest]), constant(NIL))
    : results[0]!;
  code.if(allOf(results.map(({ js }) => `${js} !== undefined`)), () => scope.match(goal.result, result, next));
}
