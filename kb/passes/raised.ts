// The events that the engine raises after its own records.
import { Compound, indicator, Var, type Atomic } from '../../logic/term.ts';
import { writeTerm } from '../../logic/write.ts';
import type { ClauseKind, Draft } from '../draft.ts';
import { definitionOf } from '../names.ts';
import type { GoalOf, Key, PatternOf } from '../program.ts';
import { misuse, Refusal } from '../report.ts';
import { suggestKey, suggestWord } from '../suggest.ts';
import { nodesIn, partsOf } from '../walk.ts';
import { defineEvent } from './define.ts';

const RAISED = [
  ['violated', 1],
  ['rolled_back', 2],
  ['retracted', 1],
] as const;
const REASONS = ['constraint', 'failed', 'nontermination', 'nonconfluence', 'error'];

export function offerRaised(draft: Draft): void {
  for (const [name, arity] of RAISED) {
    const key = indicator(name, arity);
    if (definitionOf(draft.program, key)) continue;
    defineEvent(draft, { key, name, arity }, { source: draft.source, from: 0, to: 0 }).raised = true;
  }
}

const keyOfTerm = (term: Atomic | Compound): Key =>
  term instanceof Compound ? indicator(term.functor, term.args.length) : indicator(String(term), 0);

/** Keeps the raised events that the program uses, and checks what they are said to be about. */
export function settleRaised({ program, report, statements }: Draft): void {
  const headsOf = (wanted: ClauseKind): Set<Key> =>
    new Set(statements.filter(({ kind }) => kind === wanted).map(({ call }) => call.key));
  const subjects = new Map([
    ['violated/1', { what: 'constraint', keys: headsOf('never') }],
    ['rolled_back/2', { what: 'reaction', keys: headsOf('reaction') }],
  ]);
  const check = ({ event, args: [subject, reason], place }: PatternOf<'event'> | GoalOf<'window'>): void => {
    const known = subjects.get(event);
    const key = subject instanceof Var ? undefined : keyOfTerm(subject!);
    if (known && key !== undefined && !known.keys.has(key)) {
      report.add(
        new Refusal('unknown-predicate', place, `no ${known.what} is called ${key}`, suggestKey(key, known.keys)),
      );
    }
    const word = reason === undefined || reason instanceof Var ? undefined : writeTerm(reason);
    if (word !== undefined && !REASONS.includes(word)) {
      report.add(misuse(place, `no reason for a rollback is called ${word}`, suggestWord(word, REASONS)));
    }
  };

  const unused = new Set([...program.events.values()].filter(({ raised }) => raised));
  for (const node of partsOf(program).flatMap(nodesIn)) {
    if (node.kind !== 'event' && node.kind !== 'window') continue;
    const type = program.events.get(node.event)!;
    if (unused.delete(type)) type.place = node.place;
    if (type.raised) check(node);
  }
  for (const { key } of unused) program.events.delete(key);
}
