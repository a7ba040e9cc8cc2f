// `concurrently`. Its parts run one after the other, with their reads and writes noted. If no part has written what
// another has read or written, each has seen just what it would have seen alone.
import type { Access } from '../engine/runtime/journal.ts';
import type { State } from '../engine/runtime/state.ts';
import { entryOf } from '../kb/memo.ts';
import { sameTerm, termKey } from '../logic/order.ts';
import { indicator, type Term, termOf } from '../logic/term.ts';

interface Noting {
  readonly on: boolean;
  readonly notesReads: boolean;
}

export function setNoting({ journal, trail }: State, noting: Noting): Noting {
  const before = { on: journal.on, notesReads: journal.notesReads };
  trail.onUndo(() => Object.assign(journal, before));
  Object.assign(journal, noting);
  return before;
}

export const beginConcurrently = (state: State): Noting => setNoting(state, { on: true, notesReads: true });

/** Says whether the parts, whose entries of the journal lie between these bounds, kept clear of one another. */
export function endConcurrently(state: State, outer: Noting, bounds: readonly number[]): boolean {
  setNoting(state, outer);
  const entries = state.journal.since(0);
  const parts = bounds.slice(1).map((end, index) => entries.slice(bounds[index], end));
  return parts.every((writer) => parts.every((other) => other === writer || !disturbs(writer, other)));
}

function disturbs(writer: readonly Access[], other: readonly Access[]): boolean {
  const changes = new Map<string, Access[]>();
  const keyOf = ({ name, args }: Access): string =>
    args.includes(undefined) ? indicator(name, args.length) : termKey(termOf(name, args as Term[]));
  for (const access of writer) {
    if (access.kind !== 'written' && access.kind !== 'added' && access.kind !== 'removed') continue;
    for (const key of [keyOf(access), indicator(access.name, access.args.length)])
      entryOf(changes, key, () => []).push(access);
  }
  const fits = (change: Access, { args }: Access): boolean =>
    args.every((arg, index) => arg === undefined || sameTerm(arg, change.args[index]!));
  return other.some(
    (access) =>
      (access.kind === 'read' || access.kind === 'written') &&
      changes.get(keyOf(access))?.some((change) => fits(change, access)),
  );
}
