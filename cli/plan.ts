// How a cluster would divide a program, for `graph --partitions`.
import { obstacleIn, partsOfProgram, type ProgramPart } from '../kb/parts.ts';
import type { Program } from '../kb/program.ts';
import { placeText, textAt } from '../logic/source.ts';

export interface PlannedPart {
  readonly spread: boolean;
  /** Each input's key, by the input's name and arity. It is null for one that is not spread. */
  readonly inputs: Record<string, string | null>;
  readonly others: readonly string[];
  readonly obstacle?: { readonly place: string; readonly clause: string };
}

function planned(program: Program, part: ProgramPart): PlannedPart {
  const inputs = part.keys.flatMap((key) => {
    const fields = program.events.get(key)?.input?.fields;
    return fields ? [[key, fields[part.columns?.get(key) ?? -1]?.name ?? null] as const] : [];
  });
  const place = part.columns ? undefined : obstacleIn(program, part)?.place;
  return {
    spread: part.columns !== undefined,
    inputs: Object.fromEntries(inputs),
    others: part.keys.slice(inputs.length),
    ...(place && { obstacle: { place: placeText(place), clause: textAt(place) } }),
  };
}

export const planOf = (program: Program): PlannedPart[] =>
  partsOfProgram(program)
    .filter(({ rules }) => rules.length > 0)
    .map((part) => planned(program, part));

export function planText(plan: readonly PlannedPart[]): string[] {
  return plan.flatMap(({ spread, inputs, others, obstacle }, index) => [
    `part ${index + 1}: ${spread ? 'spread by key' : 'in one partition'}`,
    ...Object.entries(inputs).map(([key, field]) => `  input ${key}${field === null ? '' : ` by ${field}`}`),
    ...(others.length > 0 ? [`  with ${others.join(', ')}`] : []),
    ...(obstacle ? [`  no key splits it because of ${obstacle.place}`, `    ${obstacle.clause}`] : []),
  ]);
}
