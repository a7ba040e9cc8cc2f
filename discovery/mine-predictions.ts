// Candidates that predict a target. Each starts from one type, and takes on the condition that helps most for as long
// as one helps by more than luck. The time within which the target is due is chosen along with each condition.
import { type Condition, type Feature, fieldFeatures, gaps, LAST_BIN, leadFeatures } from './features.ts';
import type { Field } from './fields.ts';
import { Followers } from './followers.ts';
import type { Candidate, Fold, Study } from './pattern.ts';
import { barFor, binOf, divergence, isNotable, rateOf, type Share, surprise } from './statistics.ts';
import { isIn } from './view.ts';

const MOST_CONDITIONS = 3;
const RULES_OF_A_TYPE = 3;
const MOST_LEADS = 40;
const STEPS = 8_000_000;
const SMALLEST_SAMPLE = 2000;
const BAR = 6;

interface Rule {
  readonly steps: readonly (readonly [Feature, Condition])[];
  /** The index of the window within which the target is due. */
  readonly horizon: number;
  readonly score: number;
}

const holds = ([{ bins }, { lowest, highest }]: readonly [Feature, Condition], example: number): boolean =>
  bins[example]! >= lowest && bins[example]! <= highest;

/** An example is the index of an event among those that the features describe. */
class Learner {
  readonly #windows: readonly number[];
  readonly #features: readonly Feature[];
  /** For each example, the first window that reaches the target. */
  readonly #due: Uint8Array;
  readonly #chance: readonly number[];
  readonly #bar: number;

  constructor(windows: readonly number[], features: readonly Feature[], due: Uint8Array, chance: readonly number[]) {
    this.#windows = windows;
    this.#features = features;
    this.#due = due;
    this.#chance = chance;
    this.#bar = barFor(features.length * 10);
  }

  /** Each further rule is learned from the examples that those before it do not cover. */
  rules(): Rule[] {
    const rules: Rule[] = [];
    let left = [...this.#due.keys()];
    while (rules.length < RULES_OF_A_TYPE) {
      const rule = this.#grow(left);
      if (rule.score < BAR || (rules.length > 0 && rule.steps.length === 0)) break;
      rules.push(rule);
      left = left.filter((example) => !rule.steps.every((step) => holds(step, example)));
    }
    return rules;
  }

  #grow(examples: readonly number[]): Rule {
    let rule = this.#scored([], examples);
    while (rule.steps.length < MOST_CONDITIONS) {
      const better = this.#refined(rule, examples);
      if (better === rule) break;
      rule = better;
    }
    // A condition that was chosen early may be set better, or not be needed, once the others are there.
    for (const step of rule.steps.length > 1 ? rule.steps : []) {
      const without = rule.steps.filter((other) => other !== step);
      const again = this.#refined(this.#scored(without, examples), examples);
      if (again.score >= 0.98 * rule.score) rule = again;
    }
    return rule;
  }

  #scored(steps: Rule['steps'], examples: readonly number[]): Rule {
    const share = this.#tabulate(new Uint8Array(this.#due.length), this.#covered(steps, examples));
    const scores = this.#windows.map((_, horizon) => this.#score(share(0, 0, horizon, this.#wait(steps)), horizon));
    const score = Math.max(...scores);
    return { steps, score, horizon: scores.indexOf(score) };
  }

  #refined(rule: Rule, examples: readonly number[]): Rule {
    const covered = this.#covered(rule.steps, examples);
    const hasLead = rule.steps.some(([, { lead }]) => lead !== undefined);
    let found = rule;
    for (const feature of this.#features) {
      if (hasLead && feature.conditions[0]?.lead !== undefined) continue;
      const share = this.#tabulate(feature.bins, covered);
      for (const condition of feature.conditions) {
        const steps = [...rule.steps, [feature, condition] as const];
        const wait = this.#wait(steps);
        for (let horizon = 0; horizon < this.#windows.length; horizon++) {
          const kept = share(condition.lowest, condition.highest, horizon, wait);
          const score = this.#score(kept, horizon) * condition.appeal;
          if (score <= found.score || score < 1.05 * rule.score) continue;
          const all = share(0, LAST_BIN, horizon, wait);
          const dropped = { hits: all.hits - kept.hits, trials: all.trials - kept.trials };
          if (surprise(kept, dropped) >= this.#bar) found = { steps, horizon, score };
        }
      }
    }
    return found;
  }

  #covered(steps: Rule['steps'], examples: readonly number[]): number[] {
    return examples.filter((example) => steps.every((step) => holds(step, example)));
  }

  /** A rule that waits out an absence predicts only the targets that come after that window. */
  #wait(steps: Rule['steps']): number {
    const lead = steps.find(([, condition]) => condition.lead?.kind === 'not before')?.[1].lead;
    return lead === undefined ? -1 : binOf(this.#windows, lead.window);
  }

  #score(share: Share, horizon: number): number {
    const chance = this.#chance[horizon]!;
    return isNotable(rateOf(share), chance) ? divergence(share, chance) : 0;
  }

  /** Sums over a table of bins by windows, from which the share of any range is read at once. */
  #tabulate(
    bins: Uint8Array,
    examples: readonly number[],
  ): (lowest: number, highest: number, horizon: number, wait: number) => Share {
    const width = this.#windows.length + 2;
    const sums = new Int32Array((LAST_BIN + 2) * width);
    for (const example of examples) sums[(bins[example]! + 1) * width + this.#due[example]! + 1]!++;
    for (let cell = width; cell < sums.length; cell++)
      if (cell % width > 0) sums[cell]! += sums[cell - 1]! + sums[cell - width]! - sums[cell - width - 1]!;
    const upTo = (lowest: number, highest: number, window: number): number =>
      sums[(highest + 1) * width + window + 1]! - sums[lowest * width + window + 1]!;
    return (lowest, highest, horizon, wait) => ({
      hits: Math.max(0, upTo(lowest, highest, horizon) - upTo(lowest, highest, wait)),
      trials: upTo(lowest, highest, width - 2),
    });
  }
}

export function minePredictions(study: Study, fold: Fold, target: number, fields: readonly Field[]): Candidate[] {
  const { view, windows, key } = study;
  const byChance = new Followers(study.chance.copies('order'), fold.learn, windows);
  const types = study.types.filter((type) => type !== target);
  const sample = Math.max(SMALLEST_SAMPLE, STEPS / types.length / (Math.min(types.length, MOST_LEADS) + 10));
  return types.flatMap((type) => {
    const all = [...view.ofType[type]!].filter((position) => isIn(fold.learn, position));
    const events = all.filter((_, index) => index % Math.ceil(all.length / sample) === 0);
    const others = types.filter((other) => other !== type).slice(0, MOST_LEADS);
    const features = [
      ...fields
        .filter((field) => field !== key && field.types.has(type))
        .flatMap((field) => fieldFeatures(study, field, type, events)),
      ...leadFeatures(study, type, others, events),
    ];
    const chance = windows.map((_, bin) => {
      const { hits, trials } = byChance.within(type, target, bin);
      return (hits + 1) / (trials + 2);
    });
    return new Learner(windows, features, gaps(study, events, target, 1), chance)
      .rules()
      .map(({ steps, horizon }): Candidate => {
        const tests = steps.flatMap(([, { test }]) => test ?? []);
        const [lead] = steps.flatMap(([, condition]) => condition.lead ?? []);
        const window = windows[horizon]!;
        return {
          pattern: { kind: 'prediction', key, types: [type, target], window, tests, lead },
          fold,
          shuffles: ['order'],
        };
      });
  });
}
