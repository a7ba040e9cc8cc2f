// A part of a pattern in its setting: the bounds, contexts and partners around it.
//
// A part is joined to its partners under the policy `all`. Only a join that has been relaxed takes the `recent` partner:
// that is the nearest miss, and keeps the search linear.
import { boundByMatch, isGround } from '../../kb/modes.ts';
import type { Pattern, PatternOf, Policy } from '../../kb/program.ts';
import { evaluate } from '../../logic/arithmetic.ts';
import { Fault } from '../../logic/fault.ts';
import { type Term, Var } from '../../logic/term.ts';
import { NotReady } from '../../engine/goals/control.ts';
import { allOf, applied, type Bindings, specialised } from './bindings.ts';
import type { Match } from './history.ts';
import type { Inquiry } from './inquiry.ts';
import { byName, sourceText } from './wording.ts';

export interface Bound {
  readonly kind: 'bound';
  readonly node: PatternOf<'within'>;
  /** Where a relaxed bound leaves the interval that it would have limited. */
  readonly start: Var;
  readonly end: Var;
}

export interface Partner {
  readonly kind: 'seq' | 'and';
  readonly left: Pattern;
  /** Its newest match. */
  readonly match: Match;
}

export type Frame = Bound | Partner | { readonly kind: 'context'; readonly node: PatternOf<'inside'> };

export interface Relaxation {
  readonly bounds?: true;
  readonly contexts?: true;
}

/** In milliseconds; undefined if it is no number. */
export function lengthOf(duration: Term, values: Bindings): number | undefined {
  try {
    const length = evaluate(applied(duration, values));
    return length === undefined ? undefined : Math.max(0, Math.floor(Number(length)));
  } catch (error) {
    if (error instanceof Fault) return undefined;
    throw error;
  }
}

export const sequenceOf = (left: Pattern, right: Pattern, policy: Policy): Pattern => ({
  kind: 'seq',
  left,
  without: [],
  right,
  policy,
  place: right.place,
});

export const timed = (pattern: Pattern, start: Var, end: Var): Pattern => ({
  kind: 'at',
  pattern,
  start,
  end,
  place: pattern.place,
});

export class Setting {
  readonly inquiry: Inquiry;
  readonly given: Bindings;
  /** Innermost first. */
  readonly frames: readonly Frame[];

  constructor(inquiry: Inquiry, given: Bindings, frames: readonly Frame[] = []) {
    this.inquiry = inquiry;
    this.given = given;
    this.frames = frames;
  }

  get partner(): Partner | undefined {
    return this.frames.find((frame) => 'left' in frame);
  }

  get bounds(): Bound[] {
    return this.frames.filter((frame) => frame.kind === 'bound');
  }

  /** What the best attempt knows so far. */
  get values(): Bindings {
    return this.partner?.match.values ?? this.given;
  }

  under(frame: Frame): Setting {
    return new Setting(this.inquiry, this.given, [frame, ...this.frames]);
  }

  within(node: PatternOf<'within'>): Setting {
    return this.under({ kind: 'bound', node, start: new Var('the start'), end: new Var('the end') });
  }

  /** With nothing around it. */
  alone(values: Bindings = this.values): Setting {
    return new Setting(this.inquiry, values);
  }

  text({ place }: Pick<Pattern, 'place'>, values: Bindings = this.values): string {
    return sourceText(place, byName(values));
  }

  /** The variables that have values once a pattern has matched here. */
  boundBy(pattern: Pattern): ReadonlySet<Var> {
    return boundByMatch(this.inquiry.history.program, this.#around(pattern, {}), new Set(this.given.keys()));
  }

  /** Oldest first. */
  matches(pattern: Pattern, relaxed: Relaxation = {}): Match[] {
    const { history, joins } = this.inquiry;
    const whole = specialised(this.#around(pattern, relaxed), this.given);
    try {
      return history.matches({ pattern: whole, filter: allOf([], pattern.place), joins }, this.given);
    } catch (error) {
      // A part that reads a variable of what has been left out cannot match by itself.
      if (error instanceof NotReady) return [];
      throw error;
    }
  }

  #around(pattern: Pattern, relaxed: Relaxation, frames = this.frames): Pattern {
    const policy = relaxed.bounds || relaxed.contexts ? 'recent' : 'all';
    return frames.reduce((inner, frame, index): Pattern => {
      const outer = frames.slice(index + 1);
      switch (frame.kind) {
        case 'context':
          return relaxed.contexts ? inner : { ...frame.node, pattern: inner };
        case 'bound':
          if (relaxed.bounds) return timed(inner, frame.start, frame.end);
          return this.#canMeasure(frame, inner, outer) ? { ...frame.node, pattern: inner } : inner;
        default: {
          // The partner did match within its bounds, and without them could match far more often.
          const own = relaxed.bounds ? outer.filter(({ kind }) => kind === 'bound') : [];
          const left = this.#around(frame.left, {}, own);
          if (frame.kind === 'seq') return sequenceOf(left, inner, policy);
          return { kind: 'and', left, right: inner, policy, place: inner.place };
        }
      }
    }, pattern);
  }

  #canMeasure({ node }: Bound, inner: Pattern, outer: readonly Frame[]): boolean {
    const earlier = outer.flatMap((frame) => (frame.kind === 'seq' ? [...frame.match.values.keys()] : []));
    const known = boundByMatch(this.inquiry.history.program, inner, new Set([...this.given.keys(), ...earlier]));
    return isGround([node.duration], known);
  }
}
