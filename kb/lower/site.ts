// Where a goal or pattern stands, which decides what it may be.
import type { Syntax } from '../../logic/source.ts';
import type { Policy, Program } from '../program.ts';
import { Refusal, type Report } from '../report.ts';

export interface Site {
  /** Only its names and their roles are read: its clauses may be still to come. */
  readonly program: Program;
  readonly report: Report;
  readonly policy: Policy;
  readonly depth: number;
  /** Where this is, as in "a step cannot stand in a condition"; absent if steps can stand here. */
  readonly barsSteps?: string;
  readonly allowsCut?: boolean;
  readonly allowsMatch?: boolean;
  readonly allowsLatest?: boolean;
  readonly allowsSpans?: boolean;
  /** The pattern that these goals come after. */
  readonly after?: Syntax;
}

/** The same rule, with no goal allowed yet but those that are allowed everywhere. */
export const plainSite = ({ program, report, policy, depth }: Site, barsSteps: string): Site => ({
  program,
  report,
  policy,
  depth,
  barsSteps,
});

const MAX_DEPTH = 250;

export function deeper(site: Site, syntax: Syntax, levels = 1): Site {
  if (site.depth + levels <= MAX_DEPTH) return { ...site, depth: site.depth + levels };
  throw new Refusal(
    'limit',
    syntax,
    `goals and patterns nest at most ${MAX_DEPTH} deep`,
    'give a part a name of its own',
  );
}
