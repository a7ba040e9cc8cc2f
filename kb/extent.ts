// How long before its end a match can start, taking inputs as points. Overestimates are safe.
import { stronglyConnected } from './digraph.ts';
import { memoised } from './memo.ts';
import type { Key, Pattern, Program } from './program.ts';
import { eventNeeds } from './ranks.ts';
import { subpatterns } from './walk.ts';

/** A match starts at most `ms` before its end, or else in a lifetime of one of `lifetimes` that lasts until then. */
export interface Extent {
  readonly ms: number;
  readonly lifetimes: readonly Key[];
}

const lasting = (ms: number): Extent => ({ ms, lifetimes: [] });
const POINT = lasting(0);
const UNBOUNDED = lasting(Infinity);

/** The bound without the help of lifetimes, which is all that is left once they have closed. */
const fixedLength = ({ ms, lifetimes }: Extent): number => (lifetimes.length === 0 ? ms : Infinity);

function longest(extents: readonly Extent[]): Extent {
  const ms = extents.reduce((most, extent) => Math.max(most, extent.ms), 0);
  return ms === Infinity ? UNBOUNDED : { ms, lifetimes: [...new Set(extents.flatMap(({ lifetimes }) => lifetimes))] };
}

const HOUR = 3_600_000;
const DAY = 24 * HOUR;

/** Judged by the coarsest field that is restricted, with room for a tick that a change of clocks skips. */
function longestGap(expression: string): number {
  if (expression.startsWith('@')) return 367 * DAY;
  const fields = expression.trim().split(/\s+/);
  const [hour, day, month, weekday] = fields.slice(-4);
  if (fields.length > 6 || month !== '*' || (day !== '*' && weekday !== '*')) return Infinity;
  if (day !== '*' || /[#l]/i.test(weekday!)) return 245 * DAY;
  if (weekday !== '*') return 15 * DAY;
  return hour === '*' ? 3 * HOUR : 2 * DAY + HOUR;
}

function measure(pattern: Pattern, types: ReadonlyMap<Key, Extent>): Extent {
  const of = (part: Pattern): Extent => measure(part, types);
  switch (pattern.kind) {
    case 'event':
      return types.get(pattern.event) ?? UNBOUNDED;
    case 'began':
      return POINT;
    case 'ended':
      return { ms: 0, lifetimes: [pattern.fluent] };
    case 'throughout':
      return { ms: 0, lifetimes: [pattern.context.fluent] };
    case 'every':
      return lasting(pattern.period);
    case 'cron':
      return lasting(longestGap(pattern.expression));
    case 'where':
    case 'at':
    case 'or':
      return longest(subpatterns(pattern).map(of));
    case 'any':
    case 'times':
      return pattern.count === 1 ? longest(subpatterns(pattern).map(of)) : UNBOUNDED;
    case 'within': {
      const inner = of(pattern.pattern);
      return typeof pattern.duration === 'number' ? lasting(Math.min(fixedLength(inner), pattern.duration)) : inner;
    }
    case 'inside': {
      const inner = of(pattern.pattern);
      return fixedLength(inner) < Infinity ? inner : { ms: 0, lifetimes: [pattern.context.fluent] };
    }
    case 'deadline':
      return typeof pattern.delay === 'number' ? lasting(fixedLength(of(pattern.left)) + pattern.delay) : UNBOUNDED;
    case 'lookback':
      return of(pattern.right);
    case 'relation':
      if (pattern.relation === 'causes') return UNBOUNDED;
      if (pattern.relation === 'during' || pattern.relation === 'starts') return of(pattern.right);
      // In the others the left side can be the later to arrive, or start first.
      return lasting(fixedLength(of(pattern.left)) + fixedLength(of(pattern.right)));
    default:
      return UNBOUNDED;
  }
}

/** Types are measured after those that they are built from; one that is met again in a cycle counts as unbounded. */
const extentsOfTypes = memoised(({ events }: Program) => {
  const spanning = (key: Key): Pattern[] =>
    events.get(key)!.rules.flatMap(({ time, pattern }) => (time === 'interval' ? [pattern] : []));
  const builtFrom = (key: Key): Key[] => spanning(key).flatMap((pattern) => eventNeeds(pattern).map(({ on }) => on));
  const extents = new Map<Key, Extent>();
  for (const key of stronglyConnected(events.keys(), builtFrom).flat()) {
    extents.set(key, longest(spanning(key).map((pattern) => measure(pattern, extents))));
  }
  return extents;
});

export const extentOf = (program: Program, pattern: Pattern): Extent => measure(pattern, extentsOfTypes(program));
