// One study from start to end: learn candidates, test them, drop what is implied, and build on the rest.
import { candidateFor, chainsOf } from './chains.ts';
import type { Field } from './fields.ts';
import { judge } from './judge.ts';
import { mineBursts } from './mine-bursts.ts';
import { minePairs } from './mine-pairs.ts';
import { minePredictions } from './mine-predictions.ts';
import type { Candidate, Finding, Fold, Pattern, Study } from './pattern.ts';
import { independentLinks, independentPredictions, ofKind, oneOfEach } from './prune.ts';
import { conflictsAmong, distinctSituations } from './situations.ts';

/** Where learning starts, where it gives way to measuring, and where that ends, as parts of the log. */
const FOLDS = [
  [0, 0.6, 1],
  [0, 0.22, 0.45],
  [0.55, 0.82, 1],
] as const;

export interface Search {
  readonly target: number | undefined;
  readonly fields: readonly Field[];
  readonly isWanted: (pattern: Pattern) => boolean;
  readonly onProgress: (part: number) => void;
}

function foldsOf({ view }: Study): Fold[] {
  return FOLDS.map((parts, index) => {
    const [from, cut, to] = parts.map((part) => Math.round(part * view.size)) as [number, number, number];
    return { learn: { from, to: cut }, test: { from: cut, to }, isMain: index === 0 };
  });
}

const expectationFor = ({ pattern, fold, shuffles }: Finding, window: number): Candidate => ({
  pattern: { ...pattern, kind: 'expectation', window },
  fold,
  shuffles,
});

function describe(study: Study, findings: readonly Finding[]): Finding[] {
  const { view } = study;
  const allLinks = independentLinks(view, findings);
  const situations = distinctSituations(view, ofKind(findings, 'situation'), allLinks);
  const conflicts = conflictsAmong(study, situations);
  // That a situation opens again some time after it has closed, or after a rival has, says nothing new.
  const isTakingTurns = ({ pattern: { kind, types } }: Finding): boolean =>
    [...situations, ...conflicts].some(({ pattern }) => types.every((type) => pattern.types.includes(type))) &&
    !(kind === 'sequence' && situations.some(({ pattern }) => pattern.types.join() === types.join()));
  const links = allLinks.filter((link) => !isTakingTurns(link));

  const chains = chainsOf(view, links).map((chain) => ({ ...chain, candidate: candidateFor(study, chain) }));
  const expectations = new Map(
    links.flatMap((link) =>
      link.deadline === undefined ? [] : [[expectationFor(link, link.deadline), link] as const],
    ),
  );
  const built = judge(study, [...chains.map(({ candidate }) => candidate), ...expectations.keys()]);
  const passed = new Map(built.map((finding) => [finding.pattern, finding]));
  const joined = chains.filter(({ candidate }) => passed.has(candidate.pattern));
  const isInChain = ({ pattern }: Finding): boolean =>
    joined.some(({ types }) => pattern.types.every((type) => types.includes(type)));
  const inConflict = ({ pattern }: Finding): boolean =>
    conflicts.some((conflict) => conflict.pattern.types.includes(pattern.types[0]!));
  return [
    ...joined.map(({ candidate }) => passed.get(candidate.pattern)!),
    ...links.filter((link) => !joined.some((chain) => chain.links.includes(link))),
    ...[...expectations].flatMap(([{ pattern }, { trend, delay }]) =>
      passed.has(pattern) ? [{ ...passed.get(pattern)!, trend, delay }] : [],
    ),
    ...ofKind(findings, 'burst'),
    ...situations.filter((situation) => !isInChain(situation) || inConflict(situation)),
    ...conflicts,
  ];
}

export function search(study: Study, { target, fields, isWanted, onProgress }: Search): Finding[] {
  const candidates = foldsOf(study).flatMap((fold, index) => {
    onProgress(0.15 * index);
    return target === undefined
      ? [...minePairs(study, fold), ...mineBursts(study, fold)]
      : minePredictions(study, fold, target, fields);
  });
  onProgress(0.45);
  const wanted = candidates.filter(({ pattern }) => isWanted(pattern));
  const findings = oneOfEach(judge(study, wanted));
  onProgress(0.8);
  return target === undefined ? describe(study, findings) : independentPredictions(findings);
}
