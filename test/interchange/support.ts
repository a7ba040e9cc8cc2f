import { expect } from 'vitest';
import { compile, Engine } from '../../index.ts';
import { exportRuleml, importRules } from '../../interchange/index.ts';
import { positionOf } from '../../logic/source.ts';

/** The records of a run, in order, without the parts that quote the rules or give their places. */
export function recordsOf(program, inputs): any[] {
  const records = [];
  const engine = new Engine(program, { onRecord: (record) => records.push(record) });
  for (const input of inputs) engine.push(input);
  engine.finish();
  const placed = new Set(['detail', 'file', 'line', 'column', 'place']);
  return records.map((record) => Object.fromEntries(Object.entries(record).filter(([key]) => !placed.has(key))));
}

/** Runs inputs written as `time type arg...`, and gives the records as `type(args) start..time`. */
export function play(text, script) {
  const program = compile(text);
  const inputs = script.split(', ').map((line) => {
    const [time, type, ...args] = line.split(' ');
    const { fields } = program.events.get(`${type}/${args.length}`)?.input ?? { fields: [] };
    const values = fields.map(({ name }, i) => [name, /^\d+$/.test(args[i]) ? Number(args[i]) : args[i]]);
    return { time: Number(time), ...(type && { type }), ...Object.fromEntries(values) };
  });
  return recordsOf(program, inputs).map(({ type, args, start, time }) => `${type}(${args}) ${start ?? time}..${time}`);
}

export function roundTrip(text, options?) {
  const imported = importRules(exportRuleml(text, options));
  expect(imported.diagnostics.map(({ message }) => message)).toEqual([]);
  return imported.text;
}

/** `code line:column` of each diagnostic. */
export const reported = ({ diagnostics }) =>
  diagnostics.map(({ code, place }) => `${code} ${positionOf(place).line}:${positionOf(place).column}`);
