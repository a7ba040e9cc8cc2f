// `unbounded`: state that can grow without bound for one key, or wait for ever.
import type { Diagnostic } from '../../kb/diagnostic.ts';
import { extentOf } from '../../kb/extent.ts';
import { dependencies } from '../../kb/graph.ts';
import { memoised } from '../../kb/memo.ts';
import type { Goal, Key, Pattern, Program } from '../../kb/program.ts';
import { childrenOf, goalsIn, isPattern, type Part, partsOf } from '../../kb/walk.ts';
import type { Place } from '../../logic/source.ts';
import { type AnyRule, titleOf } from './rules.ts';
import { warning } from './warning.ts';

interface Leak {
  readonly place: Place;
  readonly what: string;
  readonly hint: string;
}

const BOUND_IT = 'add within D, or inside a context that ends';

/** The predicates that can stop holding. */
const mortals = memoised((program: Program): ReadonlySet<Key> => {
  const removals = partsOf(program)
    .flatMap(goalsIn)
    .filter((goal) => goal.kind === 'retract' || goal.kind === 'retractall');
  const retracted = new Set(removals.flatMap((goal) => ('predicate' in goal ? [goal.predicate] : [])));
  const graph = dependencies(program);
  return graph.reaching((goal: Goal) => {
    if (goal.kind === 'span') return goal.until !== undefined || goal.lasting !== undefined;
    if (goal.kind === 'call') return retracted.has(goal.predicate);
    return (
      goal.kind === 'window' ||
      goal.kind === 'weekly' ||
      (goal.kind !== 'and' && goal.kind !== 'or' && graph.reads(goal).size > 0)
    );
  });
});

const isTick = (pattern: Pattern): boolean =>
  pattern.kind === 'at' ? isTick(pattern.pattern) : pattern.kind === 'every' || pattern.kind === 'cron';

/** What an operator keeps waiting, if nothing around it sets a limit. */
function waitingIn(pattern: Pattern): Leak | undefined {
  const leak = (place: Place, what: string): Leak => ({ place, what, hint: BOUND_IT });
  switch (pattern.kind) {
    case 'seq': {
      const isSwept = isTick(pattern.right) && (pattern.policy === 'continuous' || pattern.policy === 'cumulative');
      if (isSwept || pattern.without.some(isTick)) return undefined;
      return leak(pattern.left.place, 'this can wait for ever for what follows it');
    }
    case 'and':
    case 'relation':
      return leak(pattern.place, 'each side of this can wait for ever for the other');
    case 'any':
      return pattern.count > 1 ? leak(pattern.place, 'each part of this can wait for ever for the others') : undefined;
    case 'times':
      return pattern.count > 1 && !isTick(pattern.pattern)
        ? leak(pattern.place, 'this can wait for ever to fill its count')
        : undefined;
    default:
      return undefined;
  }
}

function leaksOf(program: Program, rule: AnyRule): Leak[] {
  const leaks: Leak[] = [];
  const isEndless = (pattern: Pattern): boolean => {
    const { ms, lifetimes } = extentOf(program, pattern);
    return ms === Infinity || lifetimes.some((key) => !mortals(program).has(key));
  };
  const visit = (node: Part, isLimited: boolean, match: Pattern | undefined): void => {
    const { place } = node;
    const waiting = isPattern(node) && !isLimited ? waitingIn(node) : undefined;
    if (waiting) leaks.push(waiting);
    if (node.kind === 'window' && node.window.kind === 'match' && isEndless(match!)) {
      leaks.push({
        place,
        what: 'all of these are kept, as a match can be of any length',
        hint: 'put the pattern within a constant duration',
      });
    }
    if (node.kind === 'lookback' && (typeof node.duration !== 'number' || isEndless(node.right))) {
      const hint = 'look back by a constant duration, from a pattern of bounded length';
      leaks.push({
        place: node.absent.place,
        what: 'all of these are kept, as the rule can look back any distance',
        hint,
      });
    }
    const limits = node.kind === 'within' || (node.kind === 'inside' && mortals(program).has(node.context.fluent));
    for (const child of childrenOf(node)) {
      // What a rule looks back for is matched before anything that could limit it has started.
      const isFree = node.kind === 'lookback' && child === node.absent;
      const isScoped = node.kind === 'throughout' && mortals(program).has(node.context.fluent);
      visit(child, (isLimited || limits || isScoped) && !isFree, node.kind === 'where' ? node.pattern : match);
    }
  };
  for (const part of rule.parts) visit(part, false, rule.pattern);
  return leaks;
}

export function unboundedRules(program: Program, rules: readonly AnyRule[]): Diagnostic[] {
  return rules.flatMap((rule) => {
    const [first, ...others] = leaksOf(program, rule);
    if (!first) return [];
    const related = others.map(({ place, what }) => ({ place, message: what }));
    const message = `${titleOf(rule)} keeps state with no bound`;
    return [warning('unbounded', first.place, message, `${first.what}: ${first.hint}`, related)];
  });
}
