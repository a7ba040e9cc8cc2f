// Right of a `seq`, a part is matched once and then joined with the partners, unless it needs a partner to be matched.
import { boundByMatch } from '../../kb/modes.ts';
import type { Pattern } from '../../kb/program.ts';
import { subpatterns, termsOf, variablesIn } from '../../kb/walk.ts';
import { type Var, variablesOf } from '../../logic/term.ts';
import { type Anchor, givenIn, type Surroundings } from './surroundings.ts';

type Beside = Omit<Surroundings, 'partner'> & { readonly partner: Pick<Anchor, 'variables' | 'counts'> | undefined };

/** Whether a pattern counts, or reads a variable that only its partner gives a value. */
export function needsPartner(whole: Pattern, around: Beside): boolean {
  const { program } = around.rule.plan;
  const needs = (pattern: Pattern, bound: ReadonlySet<Var>): boolean => {
    const after = (part: Pattern): ReadonlySet<Var> => boundByMatch(program, part, bound);
    const reads = (variables: readonly Var[], own: ReadonlySet<Var>): boolean =>
      variables.some((variable) => around.partner!.variables.has(variable) && !own.has(variable));
    const absent = (parts: readonly Pattern[], own: ReadonlySet<Var>): boolean =>
      reads([...parts.flatMap((part) => variablesIn(part)), ...variablesOf(termsOf(pattern))], own);
    switch (pattern.kind) {
      case 'times':
        return (pattern.count > 1 && around.partner!.counts) || needs(pattern.pattern, bound);
      case 'where':
        return needs(pattern.pattern, bound) || reads(variablesIn(pattern.goal), after(pattern.pattern));
      case 'within':
        return needs(pattern.pattern, bound) || absent([], after(pattern.pattern));
      case 'inside':
        return needs(pattern.pattern, new Set([...bound, ...variablesOf(pattern.context.args)]));
      case 'seq':
        return (
          needs(pattern.left, bound) ||
          needs(pattern.right, after(pattern.left)) ||
          absent(pattern.without, after(pattern)) ||
          pattern.without.some((part) => reads(variablesIn(part), boundByMatch(program, part, after(pattern.left))))
        );
      case 'deadline':
        return needs(pattern.left, bound) || absent(pattern.without, after(pattern));
      case 'lookback':
        return needs(pattern.right, bound) || absent([pattern.absent], after(pattern));
      case 'throughout':
        return false;
      default:
        return subpatterns(pattern).some((part) => needs(part, bound));
    }
  };
  return needs(whole, givenIn({ ...around, partner: undefined }));
}

/** Such a `where` is part of its operator. */
const isOnAPair = (pattern: Pattern): boolean =>
  pattern.kind === 'where' ? isOnAPair(pattern.pattern) : pattern.kind === 'seq' || pattern.kind === 'and';

/** Whether each match of a right side is found while its partners are being gone through, so that a policy can choose on the way. */
export function isDirect(pattern: Pattern, around: Beside): boolean {
  switch (pattern.kind) {
    case 'where':
      return isOnAPair(pattern) ? !needsPartner(pattern, around) : isDirect(pattern.pattern, around);
    case 'at':
    case 'within':
    case 'inside':
    case 'or':
      return subpatterns(pattern).every((part) => isDirect(part, around));
    case 'lookback':
      return isDirect(pattern.right, around);
    default:
      return !needsPartner(pattern, around);
  }
}
