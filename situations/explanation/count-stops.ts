// Why `any` or `times` did not reach its count. Each gives undefined if there were enough matches to count.
import { entryOf } from '../../kb/memo.ts';
import type { PatternOf } from '../../kb/program.ts';
import { termKey } from '../../logic/order.ts';
import { listOf } from '../../logic/term.ts';
import type { Reason } from '../../engine/runtime/reason.ts';
import type { Match } from './history.ts';
import type { Stop } from './inquiry.ts';
import { patience, stopInSetting } from './setting-stops.ts';
import { lengthOf, type Setting } from './setting.ts';
import { signatureOf } from './tree.ts';
import { durationText } from './wording.ts';

export function tooFewOf({ patterns, count, place }: PatternOf<'any'>, setting: Setting): Stop | undefined {
  const found = patterns.map((part) => setting.matches(part).at(-1));
  const lacking = patterns.filter((_, index) => found[index] === undefined);
  const came = patterns.length - lacking.length;
  if (came >= count) return undefined;
  return {
    reason: came === 0 ? 'never-came' : 'too-few',
    detail: `${came === 0 ? 'none' : `only ${came}`} of the ${count} needed came; missing: ${lacking.map((part) => setting.text(part)).join(', ')}`,
    at: place,
    reached: [
      ...new Map(found.flatMap((match) => match?.members ?? []).map((why) => [signatureOf(why), why])).values(),
    ],
  };
}

export function tooFewTimes(
  pattern: PatternOf<'times'>,
  matches: readonly Match[],
  setting: Setting,
): Stop | undefined {
  const { count, keys, place } = pattern;
  const groups = new Map<string, Map<string, Match>>();
  for (const match of matches) {
    const key = termKey(listOf(keys.map((variable) => match.values.get(variable) ?? 0)));
    // Each partner counts for itself.
    const owner = setting.partner ? match.start : '';
    entryOf(groups, `${owner} ${key}`, () => new Map()).set(`${match.move} ${match.time} ${match.start}`, match);
  }
  const runs = Array.from(groups.values(), (group) => [...group.values()]);
  const membersIn = (run: readonly Match[]): Reason[] => [...new Set(run.flatMap(({ members }) => members))];
  const longest = runs.reduce((best, run) => (run.length >= best.length ? run : best));
  const textOf = ([first]: readonly Match[]): string =>
    setting.text(
      pattern.pattern,
      new Map([...first!.values].filter(([one]) => keys.includes(one) || setting.given.has(one))),
    );
  if (longest.length < count) {
    const detail = `${textOf(longest)} came only ${longest.length} of the ${count} times needed${patience(setting)}`;
    return stopInSetting(pattern, setting) ?? { reason: 'too-few', detail, at: place, reached: membersIn(longest) };
  }
  const bound = setting.partner ? undefined : setting.bounds[0];
  if (bound === undefined) return undefined;
  let nearest = { run: longest, from: 0, length: Infinity };
  for (const run of runs) {
    for (let from = 0; from + count <= run.length; from++) {
      const length = run[from + count - 1]!.time - run[from]!.start;
      if (length <= nearest.length) nearest = { run, from, length };
    }
  }
  const run = nearest.run.slice(nearest.from, nearest.from + count);
  const limit = lengthOf(bound.node.duration, run.at(-1)!.values);
  if (limit === undefined || nearest.length <= limit) return undefined;
  const detail = `the closest ${count} of ${textOf(run)} took ${durationText(nearest.length)}, and must be within ${durationText(limit)}`;
  return { reason: 'too-late', detail, at: bound.node.place, reached: membersIn(run) };
}
