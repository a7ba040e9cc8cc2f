// Generated programs and streams, as the oracle's tests use them.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyse, CompileError, Engine, type OutputRecord, type Program } from '../../index.ts';
import { nodesIn, partsOf } from '../../kb/walk.ts';
import { fromValue } from '../../logic/json.ts';
import { placeText } from '../../logic/source.ts';
import { termOf } from '../../logic/term.ts';
import { writeTerm } from '../../logic/write.ts';
import type { Explanation } from '../../situations/explanation/explainer.ts';
import { scenarios } from '../oracle/generators/scenarios.ts';

const RUNS = { seed: 4, endOnFailure: true };

function start(rules: string) {
  const { program } = analyse(rules);
  fc.pre(program !== undefined);
  const records: OutputRecord[] = [];
  try {
    const engine = new Engine(program, { explain: true, undoable: true, onRecord: (record) => records.push(record) });
    return { program, engine, records };
  } catch (error) {
    fc.pre(!(error instanceof CompileError));
    throw error;
  }
}

/** The ids of records are never given out twice, so they tell of what was taken back. */
const withoutIds = (value: unknown) => JSON.stringify(value).replace(/"#\d+"/g, '"#"');

const nodesOf = (node: Explanation): Explanation[] => [node, ...node.members.flatMap(nodesOf)];

function placesIn(program: Program): Set<string> {
  const predicates = [...program.predicates.values()];
  const clauses = [
    ...[...program.events.values()].flatMap(({ rules }) => rules),
    ...predicates.flatMap((predicate) => [predicate, ...predicate.clauses, ...predicate.facts]),
    ...program.reactions,
    ...program.constraints,
  ];
  return new Set([...clauses, ...partsOf(program).flatMap(nodesIn)].map(({ place }) => placeText(place)));
}

test('trying an input, and undoing inputs and moves of the clock, leave no trace', () => {
  let tried = 0;
  const property = fc.property(scenarios(), fc.infiniteStream(fc.nat(1000)), ({ rules, inputs }, dice) => {
    const [plain, meddled] = [start(rules), start(rules)];
    const { engine, records } = meddled;
    for (const input of inputs) {
      const roll: number = dice.next().value;
      const { type, k, v } = inputs[roll % inputs.length] as Record<string, unknown>;
      const stranger = { ...(type !== undefined && { type, k, v }), time: input.time + (roll % 7) };
      const kept = records.length;
      const foreseen = engine.simulate(stranger);
      expect(records.length).toBe(kept);
      engine.push(stranger);
      expect(withoutIds(records.slice(kept))).toBe(withoutIds(foreseen));
      engine.advanceThrough(stranger.time + (roll % 30));
      tried += records.splice(kept).length;
      expect([engine.undo(), engine.undo()]).toEqual([true, true]);
      for (const run of [plain, meddled]) run.engine.push(input);
    }
    const [expected, actual] = [plain, meddled].map((run) => {
      const present = [run.engine.now, run.engine.situations(), run.engine.pending()];
      run.engine.advanceThrough((run.engine.now ?? 0) + 50);
      return withoutIds([present, run.records, run.records.map((record) => run.engine.explain(record))]);
    });
    expect(actual).toBe(expected);
  });
  fc.assert(property, { ...RUNS, numRuns: 60 });
  expect(tried).toBeGreaterThan(1000);
});

test("a record's explanation names only inputs that occurred and clauses that exist", () => {
  let named = 0;
  const property = fc.property(scenarios(), ({ rules, inputs }) => {
    const { program, engine, records } = start(rules);
    const occurred = new Set<string>();
    const ids = new Set<unknown>();
    for (const input of inputs) {
      engine.push(input);
      const { type, k, v, time, $id } = input as Record<string, any>;
      const own = type && `${writeTerm(termOf(type, [k, v].map(fromValue)))}@${time}`;
      occurred.add(own);
      ids.add($id ?? own);
    }
    engine.finish();
    const places = placesIn(program);
    for (const record of records) {
      if (!('id' in record)) continue;
      expect(record.members!.filter((id) => !ids.has(id))).toEqual([]);
      ids.add(record.id);
      const explanations = engine.explain(record);
      expect(explanations).toHaveLength(1);
      expect(JSON.parse(JSON.stringify(explanations))).toStrictEqual(explanations);
      const nodes = nodesOf(explanations[0]!);
      const given = nodes.filter(({ kind }) => kind === 'input');
      expect(given.filter(({ text, time }) => !occurred.has(`${text}@${time}`) || time! > record.time)).toEqual([]);
      expect(nodes.filter(({ place }) => place !== undefined && !places.has(place))).toEqual([]);
      named += given.length;
    }
  });
  fc.assert(property, { ...RUNS, numRuns: 80 });
  expect(named).toBeGreaterThan(1000);
});

test('why not has an answer for each head, agrees with why, and changes nothing', () => {
  const reasons = new Set<string>();
  const property = fc.property(scenarios({ size: 2 }), ({ rules, inputs }) => {
    const [plain, asked] = [start(rules), start(rules)];
    const { program, engine } = asked;
    const half = inputs.length >> 1;
    for (const run of [plain, asked]) for (const input of inputs.slice(0, half)) run.engine.push(input);
    for (const { name, arity, rules: own } of [...program.events.values()].slice(0, 7)) {
      if (own.length === 0) continue;
      const subject = arity === 0 ? name : `${name}(${['x', ...Array(arity - 1).fill('_')].join()})`;
      const [{ reason }] = engine.whyNot(subject) as [ReturnType<Engine['whyNot']>[number]];
      expect(reason === 'happened').toBe(engine.explain(subject).length > 0);
      reasons.add(reason);
    }
    for (const run of [plain, asked]) for (const input of inputs.slice(half)) run.engine.push(input);
    expect(asked.records).toEqual(plain.records);
  });
  fc.assert(property, { ...RUNS, numRuns: 40 });
  expect(reasons.size).toBeGreaterThan(3);
});
