// A rule's evidence in words. The log's text appears only as quoted atoms, which hold no line break.
import { writeAtom } from '../logic/write.ts';
import { roughDuration, writeDuration } from './durations.ts';
import type { Finding, Trend } from './pattern.ts';
import type { RuleFile } from './rule-file.ts';

/** Up to a line's width of whole words, or else one long word. */
const LINE = /\S.{0,108}(?= |$)|[^ ]+/gu;

export const commented = (paragraphs: readonly string[]): string =>
  paragraphs.flatMap((paragraph) => paragraph.match(LINE)!.map((line) => `% ${line}\n`)).join('');

export const grouped = (count: number): string => count.toLocaleString('en');

/** Never 100% for less than all. */
const percent = (part: number): string =>
  `${part < 0.1 || part > 0.99 ? Math.floor(part * 1000) / 10 : Math.round(part * 100)}%`;

const listed = (names: readonly string[]): string => new Intl.ListFormat('en-GB').format(names);

/** As exact as a log of this length calls for. */
export function dateWriter(span: number): (time: number) => string {
  const dropped = span > 30 * 86_400_000 ? /T.*/ : span > 3_600_000 ? /:\d\d\.\d+(?=Z)/ : /\.\d+(?=Z)/;
  return (time) => new Date(time).toISOString().replace(dropped, '');
}

function claimOf({ pattern, evidence, delay }: Finding, file: RuleFile): string {
  const [first, ...rest] = pattern.types.map((type) => file.typeName(type));
  const [often, window] = [percent(evidence.confidence), writeDuration(pattern.window)];
  const usually = delay > 0 ? ` (median ${roughDuration(delay)})` : '';
  switch (pattern.kind) {
    case 'sequence':
      return `${often} of ${first} are followed by ${rest.join(', then ')} within ${window}${usually}.`;
    case 'conjunction':
      return `${often} of ${first} come with ${listed(rest)} within ${window}, in any order.`;
    case 'expectation':
      return `${rest[0]} follows ${first} within ${window} in ${often} of cases. This reports the others.`;
    case 'burst':
      return `${often} of ${first} come in bursts of ${pattern.count} within ${window}.`;
    case 'situation':
      return `${often} of ${first} are closed by ${rest[0]} before the next one${usually}.`;
    case 'conflict':
      return `${listed(pattern.between.map((side) => writeAtom(file.nameOf(side))))} never hold together.`;
    case 'prediction':
      return `When this fires, ${rest[0]} follows within ${window} in ${often} of cases${usually}.`;
  }
}

function changeOf(trend: Trend, date: (time: number) => string): string {
  if (trend.kind === 'stable') return 'Stable.';
  if (trend.kind !== 'shifting')
    return `${trend.kind === 'emerging' ? 'Emerging' : 'Fading'} from about ${date(trend.at)}.`;
  return `Shifting at about ${date(trend.at)}, from a median of ${roughDuration(trend.before)} to ${roughDuration(trend.after)}.`;
}

export function evidenceOf(
  finding: Finding & { readonly measured: readonly [number, number] },
  file: RuleFile,
  date: (time: number) => string,
): string[] {
  const { support, confidence, chance, lift } = finding.evidence;
  return [
    claimOf(finding, file),
    `Support ${grouped(support)}, confidence ${percent(confidence)} (${percent(chance)} by chance), ` +
      `lift ${lift.toFixed(lift < 10 ? 1 : 0)}, measured from ${finding.measured.map(date).join(' to ')}.`,
    changeOf(finding.trend, date),
  ];
}
