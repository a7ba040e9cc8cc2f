// Events as `TIME type value value ...`, with a semicolon between them, and records in a form as short.
import { compile, Engine, type EngineOptions, type OutputRecord } from '../../index.ts';
import { fromValue, parseJson } from '../../logic/json.ts';
import { termOf } from '../../logic/term.ts';
import { writeTerm } from '../../logic/write.ts';

export function show(record: OutputRecord): string {
  if (record.kind === 'retracted') return `retracted ${show(record.record)}`;
  if (record.kind === 'error' || record.kind === 'late') return record.kind;
  if (record.kind === 'rollback') return `rollback ${record.type} ${record.reason} ${record.time}`;
  const term = writeTerm(
    termOf(
      record.type,
      record.args.map((arg) => fromValue(arg)),
    ),
  );
  const when = 'start' in record && record.start !== record.time ? `${record.start}..${record.time}` : record.time;
  return `${record.kind === 'event' ? '' : `${record.kind} `}${term} ${when}`;
}

const valueOf = (word: string) => (/^(-?\d|null|\[)/.test(word) ? parseJson(word) : word);

export function start(rules: string, options: EngineOptions = {}) {
  const program = compile(rules, { file: 'rules.situ' });
  const records: OutputRecord[] = [];
  const run = {
    program,
    records,
    engine: new Engine(program, { ...options, onRecord: (record) => records.push(record) }),
    objects: (events: string) =>
      events.split(';').map((line) => {
        const [time, type, ...words] = line.trim().split(/\s+/);
        const fields = [...program.events.values()].find(({ name }) => name === type)?.input?.fields ?? [];
        const pairs = words.map((word, i) => (word.startsWith('$') ? word.split('=') : [fields[i].name, word]));
        return {
          time: Number(time),
          type: type === '-' ? undefined : type,
          ...Object.fromEntries(pairs.map(([name, word]) => [name, valueOf(word)])),
        };
      }),
    /** Gives the records that these events cause. */
    push(events: string) {
      const before = records.length;
      for (const event of run.objects(events)) run.engine.push(event);
      return records.slice(before).map(show);
    },
  };
  return run;
}

export function results(rules: string, events: string): string[] {
  const run = start(rules);
  run.push(events);
  run.engine.finish();
  return run.records.map(show);
}
