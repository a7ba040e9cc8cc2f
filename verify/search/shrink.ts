// Makes a history that breaks a property as short and as plain as it can.
import { type Budget, within } from '../budget.ts';
import type { Property } from '../report.ts';
import type { Alphabet } from './alphabet.ts';
import type { Move, Runner } from './runner.ts';

/** The history without a stretch of moves: with the later ones at the times that they had, and moved up. */
function without(moves: readonly Move[], from: number, count: number): Move[][] {
  const [before, gone, [next, ...rest]] = [
    moves.slice(0, from),
    moves.slice(from, from + count),
    moves.slice(from + count),
  ];
  if (!next) return [before];
  const gap = gone.reduce((sum, move) => sum + move.gap, next.gap);
  return [
    [...before, next, ...rest],
    [...before, { ...next, gap }, ...rest],
  ];
}

export function shrink(
  runner: Runner,
  alphabet: Alphabet,
  property: Property,
  history: readonly Move[],
  budget: Budget,
): Move[] {
  let best = [...history];
  /** Plays the moves as a file of them would run, and keeps them, up to the fault, if there is one. */
  const accept = (moves: readonly Move[]): boolean => {
    if (moves.length === 0 || moves.some(({ gap }, index) => gap === 0 && index > 0 && !moves[index - 1]!.event))
      return false;
    runner.back(runner.start);
    const end = [...moves, { gap: 0 }].findIndex((move) => runner.play(move).includes(property));
    if (end >= 0) best = moves.slice(0, end + 1);
    return end >= 0;
  };
  const shorten = (): void => {
    for (let count = Math.ceil(best.length / 2); count >= 1; count = count > 3 ? Math.ceil(count / 2) : count - 1)
      for (
        let from = best.length - count;
        from >= 0;
        from = Math.min(from - (count > 3 ? count : 1), best.length - count)
      )
        without(best, from, count).some(accept);
  };
  const replace = (index: number, change: Partial<Move>): boolean =>
    index < best.length && accept(best.with(index, { ...best[index]!, ...change }));
  const simplify = (): void => {
    for (let index = 0; index < best.length; index++) {
      const { gap, event } = best[index]!;
      const gaps = index === 0 ? [0] : alphabet.gaps.filter((other) => other < gap || other === alphabet.gaps[0]);
      gaps.some((other) => other === gap || replace(index, { gap: other }));
      if (!event || (index === best.length - 1 && replace(index, { event: undefined }))) continue;
      if (event.length) replace(index, { event: { ...event, length: undefined } });
    }
  };
  /** Two inputs can often be one with another value, as when amounts add up. */
  const merge = (): boolean =>
    best.some(({ event }, index) =>
      [...alphabet.events.filter(({ type }) => type === event?.type), ...(event ? alphabet.variants(event) : [])].some(
        (other) =>
          index > 0 &&
          [index, 1].some((count) =>
            accept(best.with(index, { ...best[index]!, event: other }).toSpliced(index - count, count)),
          ),
      ),
    );
  runner.budget = budget;
  within(
    () => {
      for (let length = Infinity; best.length < length; shorten()) ({ length } = best);
      simplify();
      while (merge()) shorten();
    },
    () => {},
  );
  return best;
}
