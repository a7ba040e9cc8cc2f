// Inputs and records, as the things that a timeline shows.
import type { OutputRecord } from '../../../engine/records.ts';
import type { CanonicalEvent } from '../../../io/event.ts';
import { valueText } from '../../../io/output/text.ts';
import { entryOf } from '../../../kb/memo.ts';
import type { Program } from '../../../kb/program.ts';
import { stringifyJson, type Value } from '../../../logic/json.ts';
import { indicator } from '../../../logic/term.ts';
import { writeAtom } from '../../../logic/write.ts';

/** In the order of their lanes. */
export const MARK_KINDS = [
  'input',
  'context',
  'situation',
  'event',
  'send',
  'rollback',
  'refused',
  'violation',
  'error',
] as const;

export type MarkKind = (typeof MARK_KINDS)[number];

export interface Mark {
  readonly kind: MarkKind;
  readonly type: string;
  /** The first argument, or that argument's own first; or else empty. */
  readonly key: string;
  readonly text: string;
  readonly start: number;
  /** Infinity for a fluent that still holds. */
  end: number;
  /** Its node in the network. */
  readonly node?: string;
  readonly detail?: string;
  /** The number of its record, and for a fluent that of its end. */
  readonly seq?: number;
  endSeq?: number;
}

export type Numbered = OutputRecord & { readonly seq: number };

export const isFluentMark = ({ kind }: Mark): boolean => kind === 'context' || kind === 'situation';

export const isFault = ({ kind }: Mark): boolean => MARK_KINDS.indexOf(kind) >= MARK_KINDS.indexOf('rollback');

/** When it came to be known: a fluent at its beginning, all else at its end. */
export const timeOf = (mark: Mark): number => (isFluentMark(mark) ? mark.start : mark.end);

export const holdsAt = (mark: Mark, time: number): boolean =>
  isFluentMark(mark) && mark.start <= time && time < mark.end;

function keyOf([first]: readonly Value[]): string {
  if (first === undefined) return '';
  const inner = (first as { args?: unknown } | null)?.args;
  return Array.isArray(inner) ? keyOf(inner) : valueText(first);
}

function markOf(kind: MarkKind, type: string, args: readonly Value[], start: number, end: number): Mark {
  const texts = args.map(valueText);
  const text = texts.length === 0 ? writeAtom(type) : `${writeAtom(type)}(${texts.join(', ')})`;
  return { kind, type, key: keyOf(args), text, start, end, node: indicator(type, args.length) };
}

export function marksOfInputs(events: readonly CanonicalEvent[], program: Program | undefined): Mark[] {
  const inputs = [...(program?.events.values() ?? [])].filter(({ input }) => input);
  const fields = new Map(inputs.map(({ name, input }) => [name, input!.fields]));
  return events.flatMap((event) => {
    if (event.type === undefined) return [];
    const args = fields.get(event.type)?.map(({ name }) => (event[name] ?? null) as Value) ?? [];
    return markOf('input', event.type, args, event.$start ?? event.time, event.time);
  });
}

/** Without those that were retracted. */
function standing(records: readonly Numbered[]): readonly Numbered[] {
  if (!records.some(({ kind }) => kind === 'retracted')) return records;
  const signatureOf = (record: OutputRecord): string =>
    stringifyJson([record.kind, record.time ?? null, 'type' in record && record.type, 'args' in record && record.args]);
  const alike = new Map<string, Numbered[]>();
  for (const record of records) {
    if (record.kind === 'retracted') alike.get(signatureOf(record.record))?.pop();
    else entryOf(alike, signatureOf(record), () => []).push(record);
  }
  return [...alike.values()].flat().sort((a, b) => a.seq - b.seq);
}

/** A fluent's two edges make one mark. */
export function marksOfRecords(records: readonly Numbered[], program: Program | undefined): Mark[] {
  const marks: Mark[] = [];
  const open = new Map<string, Mark>();
  let now = records.find(({ time }) => time !== undefined)?.time ?? 0;
  for (const record of standing(records)) {
    const { kind, seq } = record;
    now = record.time ?? now;
    if (kind === 'began' || kind === 'ended') {
      const isContext = program?.predicates.get(indicator(record.type, record.args.length))?.kind === 'context';
      const start = kind === 'ended' ? record.start : now;
      const made = { ...markOf(isContext ? 'context' : 'situation', record.type, record.args, start, Infinity), seq };
      const mark = open.get(made.text) ?? made;
      if (mark === made) marks.push(mark);
      if (kind === 'began') open.set(mark.text, mark);
      else {
        Object.assign(mark, { end: now, endSeq: seq });
        open.delete(mark.text);
      }
    } else if (kind === 'event') marks.push({ ...markOf(kind, record.type, record.args, record.start, now), seq });
    else if (kind === 'send') {
      const channel = valueText(record.channel);
      const mark = markOf(kind, record.type, record.args, now, now);
      marks.push({ ...mark, seq, node: `channel ${channel}`, detail: `to ${channel}` });
    } else if (kind !== 'retracted') {
      const mark =
        kind === 'error' || kind === 'late'
          ? markOf('error', kind, [], now, now)
          : markOf(kind, record.type, kind === 'rollback' ? [] : record.args, now, now);
      const place = kind === 'error' && record.place !== undefined ? `${record.place}: ` : '';
      marks.push({ ...mark, seq, node: undefined, detail: place + record.detail });
    }
  }
  return marks;
}

/** Inputs stay before the records of their millisecond. */
export const inOrder = (inputs: readonly Mark[], records: readonly Mark[]): Mark[] =>
  inputs.concat(records).sort((a, b) => timeOf(a) - timeOf(b));
