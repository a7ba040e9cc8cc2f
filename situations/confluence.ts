// Reactions that are ready together, and not known to commute, are tried in both orders.
import { knownToCommute } from '../kb/commutation.ts';
import type { Program } from '../kb/program.ts';
import { type Term, termOf } from '../logic/term.ts';
import { writeTerm } from '../logic/write.ts';
import type { State } from '../engine/runtime/state.ts';
import { setNoting } from './concurrency.ts';
import type { Turn } from './turns.ts';

/** Runs two turns, and says whether they succeeded. */
type Run = (first: Turn, second: Turn) => boolean;

const MOST_SHOWN = 5;

/** The net effects of running, as a set of phrases. Nothing is left changed. */
function outcomeOf(state: State, run: () => boolean): Set<string> {
  const { trail, journal } = state;
  const [mark, start] = [trail.size, journal.size];
  setNoting(state, { on: true, notesReads: false });
  const effects = new Set<string>();
  if (!run()) effects.add('fails');
  else {
    for (const { kind, name, args } of journal.since(start)) {
      if (kind === 'read' || kind === 'written') continue;
      const term = writeTerm(termOf(name, args as Term[]));
      if (kind === 'emitted' || kind === 'sent') effects.add(kind === 'sent' ? term : `emit(${term})`);
      else if (!effects.delete(kind === 'added' ? `no ${term}` : term))
        effects.add(kind === 'added' ? term : `no ${term}`);
    }
  }
  trail.undo(mark);
  return effects;
}

function onlyIn(outcome: Set<string>, other: Set<string>): string {
  const own = [...outcome].filter((effect) => !other.has(effect));
  const shown =
    own.length > 0
      ? own
      : [...other].filter((effect) => !outcome.has(effect)).map((effect) => `not ${effect}`.replace(/^not no /, ''));
  return (
    shown.slice(0, MOST_SHOWN).join(', ') + (shown.length > MOST_SHOWN ? ` and ${shown.length - MOST_SHOWN} more` : '')
  );
}

/** The turns whose order matters, each with what the two orders give. */
export function racesIn(
  state: State,
  program: Program,
  group: readonly Turn[],
  run: Run,
): Map<Turn, string> | undefined {
  let races: Map<Turn, string> | undefined;
  for (const one of group) {
    if (!one.reaction.hasEffects) continue;
    for (const other of group) {
      if (other === one || (other.reaction.hasEffects && other.reaction.index < one.reaction.index)) continue;
      const [a, b] = one.reaction.index < other.reaction.index ? [one, other] : [other, one];
      if (knownToCommute(program, a.reaction.reaction, b.reaction.reaction)) continue;
      const [forward, backward] = [outcomeOf(state, () => run(a, b)), outcomeOf(state, () => run(b, a))];
      if (forward.size === backward.size && [...forward].every((effect) => backward.has(effect))) continue;
      const [first, second] = [a.reaction.reaction.name, b.reaction.reaction.name];
      const detail = `the order matters: ${first} then ${second} gives ${onlyIn(forward, backward)}; ${second} then ${first} gives ${onlyIn(backward, forward)}. Give one a higher priority`;
      races ??= new Map();
      for (const turn of [a, b]) if (!races.has(turn)) races.set(turn, detail);
    }
  }
  return races;
}
