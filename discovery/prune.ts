// Leaves out what better rules imply. That is judged by the events that rules match, not by their types.
import { entryOf } from '../kb/memo.ts';
import { type Finding, hitsOf, MISS, type Pattern, typesIn } from './pattern.ts';
import { best } from './statistics.ts';
import { allPositions, type View } from './view.ts';

/** A rule is implied if this part of its hits beyond chance are accounted for. */
const IMPLIED = 0.7;
/** To be dropped for the two steps that it spans, it must go through them nearly always. */
const SPANNED = 0.85;
/** Of the first type's events, for each event that they lead to. */
const ONGOING = 1.5;

export const ofKind = (findings: readonly Finding[], ...kinds: Pattern['kind'][]): Finding[] =>
  findings.filter(({ pattern }) => kinds.includes(pattern.kind));

/** One finding for each form. The main fold's stands, unless another has followed a change that it misses. */
export function oneOfEach(findings: readonly Finding[]): Finding[] {
  const forms = new Map<unknown, Finding[]>();
  for (const finding of findings) {
    const { pattern, fold, trend } = finding;
    const form = pattern.kind === 'prediction' ? pattern : `${pattern.kind} ${pattern.types.join()}`;
    if (fold.isMain || trend.kind !== 'stable') entryOf(forms, form, () => []).push(finding);
  }
  return [...forms.values()].map((rivals) =>
    best(rivals, ({ excess, fold, evidence }) => excess * (fold.isMain ? 1.1 : 1) * evidence.confidence ** 0.2)!,
  );
}

/** Without `a seq c` where it is only `a seq b` and then `b seq c`. */
function withoutShortcuts(sequences: readonly Finding[]): Finding[] {
  const steps = new Map(sequences.map((finding) => [finding.pattern.types.join(), finding]));
  return sequences.filter(({ pattern, outcome, excess }) => {
    const [first, last] = pattern.types;
    return !sequences.some((firstStep) => {
      const [start, middle] = firstStep.pattern.types;
      const secondStep = start === first ? steps.get([middle, last].join()) : undefined;
      if (secondStep === undefined) return false;
      const onward = new Map(hitsOf(secondStep.outcome));
      const middles = firstStep.outcome.partners;
      const passing = outcome.partners.filter((end, index) => middles[index] !== MISS && middles[index]! < end);
      const matched = outcome.partners.filter((end, index) => onward.get(middles[index]!) === end);
      return passing.length >= SPANNED * excess && matched.length >= IMPLIED * excess;
    });
  });
}

/** Keeps a sequence or conjunction if it ties together events that stronger ones have not, as in a spanning forest. */
export function independentLinks(view: View, findings: readonly Finding[]): Finding[] {
  const parents = allPositions(view.size);
  const rootOf = (position: number): number => {
    while (parents[position] !== position) position = parents[position] = parents[parents[position]!]!;
    return position;
  };
  const explained = new Set<number>();
  return [...withoutShortcuts(ofKind(findings, 'sequence')), ...ofKind(findings, 'conjunction')]
    .map((link) => {
      const hits = hitsOf(link.outcome);
      const ends = [...new Set(hits.map(([, end]) => end))];
      const fanIn = hits.length / ends.length;
      return { link, hits, ends, fanIn, strength: link.excess / fanIn ** 2 / (1 + link.delay) ** 0.02 };
    })
    .sort((a, b) => b.strength - a.strength)
    .filter(({ link, hits, ends, fanIn }) => {
      if (hits.filter(([a, b]) => rootOf(a) === rootOf(b)).length >= IMPLIED * link.excess) return false;
      // What goes on all the time until some event is not its cause, if that event already has one.
      if (fanIn >= ONGOING && ends.filter((end) => explained.has(end)).length >= IMPLIED * ends.length) return false;
      for (const [a, b] of hits) parents[rootOf(a)] = rootOf(b);
      for (const end of ends) explained.add(end);
      return true;
    })
    .map(({ link }) => link);
}

/** Keeps a prediction if it foresees targets that better ones do not. */
export function independentPredictions(findings: readonly Finding[]): Finding[] {
  const foreseen = new Set<number>();
  const rated = findings.map((finding) => {
    const { confidence, chance } = finding.evidence;
    const targets = new Set(hitsOf(finding.outcome).map(([, target]) => target));
    const brevity = 0.98 ** typesIn(finding.pattern).length * (finding.fold.isMain ? 1.1 : 1);
    return { finding, targets, worth: targets.size * (confidence - chance) * brevity };
  });
  return rated
    .sort((a, b) => b.worth - a.worth)
    .filter(({ finding, targets }) => {
      const known = [...targets].filter((target) => foreseen.has(target)).length;
      if (known >= IMPLIED * targets.size * (1 - 1 / finding.evidence.lift)) return false;
      for (const target of targets) foreseen.add(target);
      return true;
    })
    .map(({ finding }) => finding);
}
