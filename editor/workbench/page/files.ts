// Opening rules and logs, and saving. An example is never saved over the user's file.
import { batch, computed } from '@preact/signals';
import type { Source } from '../../../logic/source.ts';
import type { Session } from '../protocol.ts';
import { open } from './editor.ts';
import { ask, request } from './http.ts';
import { isLive, log, outcome, type RuleDocument, rules, session, trace } from './state.ts';
import type { Log } from './worker.ts';

const FIRST_EXAMPLE = 'rescue.situ';

/** Each document as it was last left, with its log. */
const shelf = new Map<string, { document: RuleDocument; log: Log | undefined }>();

export const canSave = computed(() => rules.value.id === 'own' && (isLive || session.value.rules !== undefined));

export const isChanged = ({ text, saved }: RuleDocument): boolean => text !== saved;

export const hasUnsaved = (): boolean =>
  isChanged(rules.value) || [...shelf].some(([id, { document }]) => id !== rules.value.id && isChanged(document));

export function choose(id: string): void {
  shelf.set(rules.value.id, { document: rules.value, log: log.value });
  const chosen = shelf.get(id)!;
  batch(() => {
    open(chosen.document);
    log.value = chosen.log;
    trace.value = outcome.value = undefined;
  });
}

export async function openSession(): Promise<void> {
  const { rules: own, logs, examples } = (session.value = await request<Session>('GET', '/workbench/session'));
  const shelve = (id: string, source: Source, events: Log | undefined): void =>
    void shelf.set(id, { document: { ...source, id, saved: source.text }, log: events });
  shelve('own', own ?? { file: 'untitled.situ', text: '' }, logs.length > 0 ? { kind: 'given' } : undefined);
  for (const example of examples) shelve(example.file, example, { kind: 'example', name: example.file });
  choose(own ? 'own' : FIRST_EXAMPLE);
}

export async function openLog(file: File): Promise<void> {
  const { id } = await request<{ id: number }>('POST', '/workbench/logs', new Blob([file]));
  batch(() => ([log.value, trace.value] = [{ kind: 'dropped', name: file.name, id, options: {} }, undefined]));
}

export async function save(): Promise<void> {
  const { id, text, saved } = rules.value;
  await (isLive ? request('PUT', '/rules', text) : ask('save', { text, base: saved }));
  if (rules.value.id === id) rules.value = { ...rules.value, saved: text };
  else shelf.get(id)!.document = { ...shelf.get(id)!.document, saved: text };
}

export function download(): void {
  const { file, text } = rules.value;
  const href = URL.createObjectURL(new Blob([text]));
  Object.assign(document.createElement('a'), {
    href,
    download: isLive ? 'rules.situ' : file.split(/[\\/]/).at(-1),
  }).click();
  URL.revokeObjectURL(href);
}
