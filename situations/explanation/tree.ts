// From the engine's reasons, which share their parts and may be of any depth, to trees of a size that can be read.
import { fromValue, type Value } from '../../logic/json.ts';
import { termKey } from '../../logic/order.ts';
import { placeText } from '../../logic/source.ts';
import { Compound, itemsOf, type Term, termOf } from '../../logic/term.ts';
import { writeAtom } from '../../logic/write.ts';
import type { OutputRecord } from '../../engine/records.ts';
import type { Reason } from '../../engine/runtime/reason.ts';
import { reasonsOfRecords } from '../../engine/runtime/reporting.ts';
import type { Explanation } from './answers.ts';
import { idOf } from './labels.ts';
import { type Named, sourceText, termText, valuesAt } from './wording.ts';

const MOST = { depth: 20, members: 20, nodes: 500 };

export const termOfRecord = ({ type, args }: { type: string; args: Value[] }): Term =>
  termOf(type, args.map(fromValue));

/** The same for an event in any replay of a history. */
export const signatureOf = ({ kind, term, time }: Reason): string => `${kind} ${time} ${termKey(term)}`;

const namedIn = (equations: Term): Named =>
  itemsOf(equations)!.map((equation) => (equation as Compound).args as [string, Term]);

function wordsFor({ kind, term, start, place }: Reason): Pick<Explanation, 'text' | 'values'> {
  switch (kind) {
    case 'goal':
    case 'aggregate':
      return { text: sourceText(place!), values: valuesAt(place!, namedIn(term)) };
    case 'absence':
      return { text: `${start === undefined ? '\\+' : 'no'} ${sourceText(place!, namedIn(term))}` };
    case 'alternative':
      return { text: term as string };
    case 'fluent': {
      // A `from` or a `weekly` among other goals is a fluent of its own, named after its operator.
      const name = term instanceof Compound ? term.functor : term;
      return { text: (name === 'from' || name === 'weekly') && place ? sourceText(place) : termText(term) };
    }
    default:
      return { text: termText(term) };
  }
}

/** A window says nothing that its event does not. */
const distinct = (reasons: readonly Reason[]): Reason[] => [
  ...new Set(reasons.flatMap((why) => (why.kind === 'window' ? why.members : why))),
];

export const defined = <Fields extends object>(fields: Fields): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields;

class Trees {
  readonly #seen = new Set<Reason>();
  #nodes = 0;

  under(reasons: readonly Reason[], depth: number): Pick<Explanation, 'members' | 'omitted'> {
    const all = distinct(reasons);
    const room = depth > MOST.depth || this.#nodes > MOST.nodes ? 0 : MOST.members;
    // The last member is the one that completed the match.
    const shown = all.length <= room ? all : room === 0 ? [] : [...all.slice(0, room - 1), all.at(-1)!];
    const members = shown.map((why) => this.node(why, depth));
    return defined({ members, omitted: all.length - shown.length || undefined });
  }

  node(why: Reason, depth: number): Explanation {
    const { kind, start, time, place, members } = why;
    const isRepeated = members.length > 0 && this.#seen.has(why);
    this.#seen.add(why);
    this.#nodes++;
    return defined({
      kind,
      ...wordsFor(why),
      id: idOf(why),
      start,
      time,
      place: place && placeText(place),
      ...(isRepeated ? { members: [], repeated: true as const } : this.under(members, depth + 1)),
    });
  }
}

export const treeOf = (why: Reason): Explanation => new Trees().node(why, 0);

export const membersOf = (reasons: readonly Reason[]): Pick<Explanation, 'members' | 'omitted'> =>
  new Trees().under(reasons, 1);

/** Undefined for a record that rests on nothing: an error, or a late input. */
export function treeOfRecord(record: OutputRecord): Explanation | undefined {
  if (record.kind === 'retracted') return treeOfRecord(record.record);
  if (record.kind === 'error' || record.kind === 'late') return undefined;
  const why = reasonsOfRecords.get(record);
  if (!('detail' in record)) return why && treeOf(why);
  const { kind, id, time, detail } = record;
  return defined({
    kind,
    text: record.kind === 'rollback' ? writeAtom(record.type) : termText(termOfRecord(record)),
    detail,
    id,
    time,
    place: why?.place && placeText(why.place),
    ...membersOf(why?.kind === 'input' ? [why] : (why?.members ?? [])),
  });
}
