// Runs patterns on the engine, all in one program and as they will be printed, and reads its records as hits.
import type { BeganRecord, EndedRecord, EventRecord } from '../engine/records.ts';
import { compile } from '../kb/compile.ts';
import { NULL } from '../logic/term.ts';
import { compiledFor } from '../situations/compiled.ts';
import { Reasoner } from '../situations/reasoner.ts';
import { MISS, type Outcome, type Pattern, type Study, typesIn } from './pattern.ts';
import { RuleFile } from './rule-file.ts';
import type { View } from './view.ts';

interface Scorer {
  /** `position` is that of the latest event that the engine has been given. */
  note(record: EventRecord | BeganRecord | EndedRecord, key: number, position: number): void;
  outcome(): Outcome;
}

function predictionScorer(view: View, { types, window }: Pattern): Scorer {
  const target = types[1]!;
  const firings: { key: number; position: number; partner: number }[] = [];
  return {
    note({ time }, key, position) {
      const next = view.at(target, key, view.seek(target, key, position + 1));
      // A rule that fires at a deadline is placed at the event that set it.
      const own = view.at(types[0]!, key, view.seek(types[0]!, key, position + 1) - 1);
      firings.push({ key, position: own, partner: next >= 0 && view.time[next]! - time <= window ? next : MISS });
    },
    outcome() {
      firings.sort((a, b) => a.key - b.key);
      return {
        trials: Int32Array.from(firings, ({ position }) => position),
        partners: Int32Array.from(firings, ({ partner }) => partner),
      };
    },
  };
}

function scorerFor(view: View, pattern: Pattern): Scorer {
  if (pattern.kind === 'prediction') return predictionScorer(view, pattern);
  const type = pattern.types[0]!;
  const trials = view.ofType[type]!;
  const partners = pattern.kind === 'expectation' ? trials.slice() : new Int32Array(trials.length).fill(MISS);
  // A record gives only the time of its start. Trials of one key and time are used up oldest first.
  const used = new Int32Array(trials.length);
  const startOf = (start: number, key: number): number => {
    const first = view.seek(type, key, view.firstAt(start));
    return first + used[first]!++;
  };
  const note: Scorer['note'] = (record, key, position) => {
    if (record.kind === 'began') return;
    const latest = (): number => view.seek(type, key, position + 1) - 1;
    if (pattern.kind === 'sequence') partners[startOf(record.start, key)] = position;
    else if (pattern.kind === 'expectation') partners[startOf(record.start, key)] = MISS;
    else if (pattern.kind === 'burst') partners.fill(position, latest() + 1 - pattern.count, latest() + 1);
    else if (pattern.kind === 'situation') {
      if (view.time[trials[latest()]!] === record.start) partners[latest()] = position;
    } else if (view.type[position] === type) {
      const earliest = view.firstAt(record.start);
      const others = pattern.types.slice(1).map((other) => view.at(other, key, view.seek(other, key, earliest)));
      partners[latest()] = Math.min(...others);
    } else {
      let index = view.seek(type, key, view.firstAt(record.start));
      for (const last = latest(); index < last && partners[index] !== MISS;) index++;
      partners[index] = position;
    }
  };
  return { note, outcome: () => ({ trials, partners }) };
}

/** Gives the function that runs the patterns on the study's view, or on a shuffled copy of it. */
export function trialsOf({ log, key }: Study, patterns: readonly Pattern[]): (view: View) => Outcome[] {
  const typeNames: string[] = [];
  for (const type of patterns.flatMap(typesIn)) typeNames[type] = `type${type}`;
  const file = new RuleFile(typeNames, patterns);
  const program = compile(file.declarations() + patterns.map((pattern) => file.clause(pattern)).join('\n'));
  const compiled = compiledFor(program, { explains: false, queries: [] });
  const inputs = typeNames.map((name, type) => {
    const fields = file.inputs.get(type)!;
    return { type: program.events.get(`${name}/${fields.length}`)!, fields };
  });
  return (view) => {
    const scorers = new Map(patterns.map((pattern) => [file.nameOf(pattern), scorerFor(view, pattern)]));
    const reasoner = new Reasoner(compiled);
    const { records } = reasoner.state;
    const collect = (position: number): void => {
      for (let index = 0; index < records.size; index++) {
        const record = records.at(index);
        if (record.kind === 'event' || record.kind === 'began' || record.kind === 'ended')
          scorers.get(record.type)!.note(record, key === undefined ? 0 : (record.args[0] as number), position);
      }
      records.size = 0;
    };
    for (let position = 0; position < view.size; position++) {
      const input = inputs[view.type[position]!];
      if (input === undefined) continue;
      const time = view.time[position]!;
      reasoner.reach(time);
      collect(position - 1);
      const args = input.fields.map((field) =>
        field === key ? view.key[position]! : (field.read(log.events[view.row[position]!]!) ?? NULL),
      );
      reasoner.push({ type: input.type, args, time, start: time });
      collect(position);
    }
    reasoner.advanceThrough(view.time.at(-1)!);
    collect(view.size - 1);
    return [...scorers.values()].map((scorer) => scorer.outcome());
  };
}
