// The value of an aggregate over one group of solutions.
import type { AggregateSpec } from '../../kb/program.ts';
import { compareTerms, termKey } from '../../logic/order.ts';
import { Compound, listOf, NULL, type Term } from '../../logic/term.ts';
import { calculate } from './arithmetic.ts';
import { type Bindings, distinct, resolve } from './bindings.ts';

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export function aggregateOf(spec: AggregateSpec, group: readonly Bindings[]): Term | undefined {
  if (spec.kind === 'count') return group.length;
  const terms = () => group.map((solution) => resolve(spec.of, solution)).filter((term) => term !== NULL);
  const numbers = () => group.flatMap((solution) => calculate(spec.of, solution) ?? []);
  switch (spec.kind) {
    case 'count_distinct':
      return distinct(terms(), termKey).length;
    case 'first':
      return terms()[0];
    case 'last':
      return terms().at(-1);
    case 'list':
      return listOf(terms());
    case 'set':
      return listOf(distinct(terms(), termKey).toSorted(compareTerms));
    case 'sum':
      return sum(numbers());
    case 'avg':
      return numbers().length > 0 ? sum(numbers()) / numbers().length : undefined;
    case 'stddev': {
      const values = numbers();
      const mean = sum(values) / values.length;
      if (values.length < 2) return undefined;
      return Math.sqrt(sum(values.map((value) => (value - mean) ** 2)) / (values.length - 1));
    }
    case 'percentile': {
      const values = numbers().toSorted((a, b) => a - b);
      return values[Math.max(1, Math.ceil((spec.percent * values.length) / 100)) - 1];
    }
    case 'min':
    case 'max': {
      if (numbers().length === 0) return undefined;
      const best = Math[spec.kind](...numbers());
      const earliest = group.find((solution) => calculate(spec.of, solution) === best)!;
      return spec.witness === undefined ? best : new Compound(spec.kind, [best, resolve(spec.witness, earliest)]);
    }
  }
}
