// The order of the rules, and where the list ends.
import type { Finding } from './pattern.ts';

/** Past this many patterns, one is listed only if it is worth a fair part of the best. */
const ALWAYS_LISTED = 10;
const FAIR_PART = 0.2;

function worthOf({ pattern: { kind, types }, evidence: { support, confidence, chance } }: Finding): number {
  const gain = kind === 'burst' ? 1 - chance / confidence : Math.sqrt(confidence * (confidence - chance));
  const length = kind === 'conflict' ? 0.25 : Math.max(1, types.length - 1);
  return gain * Math.log(1 + support) * Math.sqrt(length);
}

/** Whether it only puts a sequence that was found in another form. */
const restates = ({ pattern }: Finding, findings: readonly Finding[]): boolean =>
  pattern.kind === 'expectation' ||
  (pattern.kind === 'situation' &&
    findings.some((other) => other.pattern.kind === 'sequence' && other.pattern.types.join() === pattern.types.join()));

/** Best first. If there are too many, each pattern gets one rule before any gets a second. */
export function ranked<Item extends Finding>(findings: readonly Item[], limit: number): Item[] {
  const seconds = new Set(findings.filter((finding) => restates(finding, findings)));
  const worth = (finding: Item): number => worthOf(finding) * (seconds.has(finding) ? 0.7 : 1);
  const sorted = findings.toSorted((a, b) => worth(b) - worth(a));
  const firsts = sorted
    .filter((finding) => !seconds.has(finding))
    .filter((finding, index) => index < ALWAYS_LISTED || worth(finding) >= FAIR_PART * worth(sorted[0]!));
  const needs = ({ pattern }: Item): Item[] =>
    pattern.kind === 'conflict' ? sorted.filter((other) => pattern.between.includes(other.pattern)) : [];
  const chosen = new Set<Item>();
  for (const finding of [...firsts, ...sorted.filter((other) => seconds.has(other))]) {
    const added = [finding, ...needs(finding)].filter((other) => !chosen.has(other));
    if (chosen.size + added.length <= limit) for (const other of added) chosen.add(other);
  }
  return sorted.filter((finding) => chosen.has(finding));
}
