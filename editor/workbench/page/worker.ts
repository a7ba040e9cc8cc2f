// The compiler and the engine, off the page's thread. It keeps the last run, to answer questions about it.
import { Engine } from '../../../api/engine.ts';
import { InputError } from '../../../engine/input-error.ts';
import { layOut } from '../../../interchange/graph/layout.ts';
import { networkOf, type NetworkEdge } from '../../../interchange/graph/network.ts';
import { svgOf } from '../../../interchange/graph/svg.ts';
import type { CanonicalEvent } from '../../../io/event.ts';
import { ObjectDecoder } from '../../../io/objects.ts';
import { readTable } from '../../../io/sources.ts';
import { analyse, compile, CompileError } from '../../../kb/compile.ts';
import { diagnosticJson } from '../../../kb/diagnostic.ts';
import type { Program } from '../../../kb/program.ts';
import { isFluent } from '../../../kb/walk.ts';
import type { Source } from '../../../logic/source.ts';
import { check } from '../../../verify/check.ts';
import { inOrder, type Mark, marksOfInputs, marksOfRecords, type Numbered } from '../model/marks.ts';
import { outlineOf } from '../model/outline.ts';
import { type Loaded, loaderOf, type LogName, type Reading } from '../protocol.ts';
import { ask } from './http.ts';

export type Log = LogName | { readonly kind: 'trace'; readonly name: string; readonly events: readonly object[] };

export interface Outcome extends Omit<Reading, 'events'> {
  readonly marks: readonly Mark[];
  readonly now?: number;
  readonly openDeadlines: number;
}

const MOST_RECORDS = 500_000;
const NOTHING: Reading = { events: [], unusable: [], unusableRows: 0, undeclaredRows: 0, notes: [] };

/** The last rules that had no error. */
let valid = { rules: { file: '', text: '' }, program: compile('') };
let read: { signature: string; reading: Reading; marks: Mark[] } | undefined;
let last: { engine: Engine; records: Numbered[] } | undefined;

/** The timeline shows every derived event and fluent, whatever `:- output` says. */
const reportingAll = (program: Program): Program => ({
  ...program,
  events: new Map(
    Array.from(program.events, ([key, type]) => [key, { ...type, reported: type.emitted || type.rules.length > 0 }]),
  ),
  predicates: new Map(Array.from(program.predicates, ([key, one]) => [key, { ...one, reported: isFluent(one) }])),
});

/** A log is read again only when the declarations change. */
async function readLog(log: Log | undefined, { rules, program }: typeof valid): Promise<NonNullable<typeof read>> {
  const inputs = [...program.events.values()].flatMap(({ name, input }) => (input ? [[name, input.fields]] : []));
  const signature = JSON.stringify([log, program.zone, inputs]);
  if (read?.signature === signature) return read;
  const decoder = new ObjectDecoder(program);
  const reading =
    log === undefined
      ? NOTHING
      : log.kind === 'trace'
        ? { ...NOTHING, events: log.events.map((event) => decoder.decode(event)) }
        : await ask<Reading>('events', { rules, log });
  return (read = { signature, reading, marks: marksOfInputs(reading.events, program) });
}

function lastRun(): NonNullable<typeof last> {
  if (last === undefined) throw new Error('nothing has run yet');
  return last;
}

const methods = {
  check(rules: Source, loaded: readonly Loaded[]) {
    const { program, diagnostics } = check(rules.text, { file: rules.file, load: loaderOf(loaded), readTable });
    if (program) valid = { rules, program };
    return {
      outline: program && outlineOf(program),
      problems: diagnostics.map((one) => ({ ...diagnosticJson(one), from: one.place.from, to: one.place.to })),
    };
  },

  async run(log: Log | undefined, toLastDeadline: boolean): Promise<Outcome> {
    const { program } = valid;
    const { reading, marks } = await readLog(log, valid);
    const { events, ...about } = reading;
    const records: Numbered[] = [];
    const keep = (record: object): void => {
      if (records.push(Object.assign(record, { seq: records.length }) as Numbered) > MOST_RECORDS)
        throw new Error(`the rules give more than ${MOST_RECORDS.toLocaleString('en')} records; try part of the log`);
    };
    const engine = new Engine(reportingAll(program), { explain: true, onRecord: keep });
    for (const event of events) {
      try {
        engine.push(event);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        keep({ kind: 'error', detail: error.message, time: engine.now });
      }
    }
    if (toLastDeadline && engine.now !== undefined) {
      engine.advanceThrough(engine.now);
      engine.advanceThrough(engine.openDeadlines().latest ?? engine.now);
    }
    engine.finish();
    last = { engine, records };
    const all = inOrder(marks, marksOfRecords(records, program));
    return { ...about, marks: all, now: engine.now, openDeadlines: engine.openDeadlines().count };
  },

  /** The marks of what a service has done. */
  marks(text: string, events: readonly CanonicalEvent[], records: readonly Numbered[]): Outcome {
    const { program } = analyse(text);
    const marks = inOrder(marksOfInputs(events, program), marksOfRecords(records, program));
    return { ...NOTHING, marks, openDeadlines: 0 };
  },

  why: (seq: number) => lastRun().engine.explain(lastRun().records[seq]!),

  whyNot: (goal: string) => lastRun().engine.whyNot(goal),

  /** An edge carries what its source gave; or, from a reaction, what its target got, if that has no other source. */
  network(counts: ReadonlyMap<string, number>) {
    const network = networkOf(valid.program);
    const nodes = new Map(network.nodes.map((node) => [node.id, node]));
    const countOf = ({ from, to, roles }: NetworkEdge): number | undefined => {
      const isCounted = ['producer', 'rule', 'context', 'situation'].includes(nodes.get(from)!.kind);
      if (isCounted) return from === 'clock' ? undefined : (counts.get(from) ?? 0);
      const isOnlySource = network.edges.every((edge) => edge.to !== to || edge.from === from);
      return isOnlySource && (roles[0] === 'sends' || roles[0] === 'emits') ? (counts.get(to) ?? 0) : undefined;
    };
    const links = network.edges.map((edge) => {
      const [from, to] = [nodes.get(edge.from)!.label, nodes.get(edge.to)!.label];
      return { from, to, role: edge.roles[0], count: countOf(edge) };
    });
    return { svg: svgOf(layOut(network), { countOf }), links };
  },
};

export type Methods = typeof methods;

const messageOf = (error: unknown): string =>
  error instanceof CompileError ? diagnosticJson(error.diagnostics[0]!).message : (error as Error).message;

addEventListener('message', ({ data }: MessageEvent<{ id: number; name: keyof Methods; args: unknown[] }>) => {
  const { id, name, args } = data;
  Promise.resolve()
    .then(() => (methods[name] as (...given: unknown[]) => unknown)(...args))
    .then((result) => postMessage({ id, result }))
    .catch((error: unknown) => postMessage({ id, error: messageOf(error) }));
});
