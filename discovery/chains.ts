// Joins pairs that match the same events into longer sequences and conjunctions.
import { type Candidate, type Finding, hitsOf, type Study } from './pattern.ts';
import { best, binOf, quantile } from './statistics.ts';
import { isIn, type View } from './view.ts';

const LONGEST = 8;
/** A chain stops growing before it would keep less than this part of its strongest link's matches. */
const KEPT = 0.65;
const COVERED = 0.95;

export interface Chain {
  readonly links: readonly Finding[];
  readonly types: readonly number[];
  /** The positions of each match, in the order of `types`. */
  readonly matches: readonly (readonly number[])[];
}

/** The key's next event of a type, or its last one before, if that is within a window. */
function neighbour(view: View, position: number, type: number, step: 0 | -1, window: number): number | undefined {
  const key = view.key[position]!;
  const other = view.at(type, key, view.seek(type, key, position) + step);
  return other >= 0 && Math.abs(view.time[other]! - view.time[position]!) <= window ? other : undefined;
}

function extended(view: View, chain: Chain, link: Finding): Chain | undefined {
  const { kind, types } = link.pattern;
  const side = types.findIndex((type) => chain.types.includes(type));
  if (kind !== chain.links[0]!.pattern.kind || side < 0 || chain.types.includes(types[1 - side]!)) return undefined;
  const joint = chain.types.indexOf(types[side]!);
  if (kind === 'sequence' && joint !== (side === 0 ? chain.types.length - 1 : 0)) return undefined;
  const across = new Map(hitsOf(link.outcome).map((hit) => [hit[side]!, hit[1 - side]!]));
  const add = (to: readonly number[], item: number): number[] => (side === 0 ? [...to, item] : [item, ...to]);
  // One bound covers a whole sequence, so a quick step may take as long as the slowest.
  const widest = Math.max(...chain.links.map(({ pattern }) => pattern.window));
  const matches = chain.matches.flatMap((match) => {
    const other =
      across.get(match[joint]!) ??
      (kind === 'sequence' ? neighbour(view, match[joint]!, types[1 - side]!, side === 0 ? 0 : -1, widest) : undefined);
    return other === undefined ? [] : [add(match, other)];
  });
  const links = [...chain.links, link];
  if (matches.length < KEPT * Math.max(...links.map(({ excess }) => excess))) return undefined;
  return { links, types: add(chain.types, types[1 - side]!), matches };
}

/** `links` are the strongest first. Where a path forks, each branch gets the steps that lead up to the fork. */
export function chainsOf(view: View, links: readonly Finding[]): Chain[] {
  const free = new Set(links);
  const chains: Chain[] = [];
  for (const seed of free) {
    let chain: Chain = { links: [seed], types: seed.pattern.types, matches: hitsOf(seed.outcome) };
    while (chain.types.length < LONGEST) {
      const leadsUp = ({ pattern }: Finding): boolean =>
        pattern.kind === 'sequence' && pattern.types[1] === chain.types[0];
      const options = links
        .filter((link) => free.has(link) || leadsUp(link))
        .flatMap((link) => extended(view, chain, link) ?? []);
      if (options.length === 0) break;
      chain = best(options, ({ matches }) => matches.length)!;
    }
    if (chain.links.length === 1) continue;
    for (const link of chain.links) free.delete(link);
    chains.push(chain);
  }
  return chains;
}

/** Its bound is learned on the same stretch as its first link's. */
export function candidateFor({ view, windows }: Study, { links, types, matches }: Chain): Candidate {
  const { pattern, fold, shuffles } = links[0]!;
  const spans = matches
    .filter((match) => match.every((position) => isIn(fold.learn, position)))
    .map((match) => view.time[Math.max(...match)]! - view.time[Math.min(...match)]!);
  const window = windows[binOf(windows, quantile(spans, COVERED))] ?? windows.at(-1)!;
  return { pattern: { ...pattern, types, window }, fold, shuffles };
}
