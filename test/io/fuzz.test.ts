// FUZZ_RUNS=1000000 FUZZ_SEED=7 npx vitest run test/io/fuzz
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LayoutError } from '../../io/errors.ts';
import { stringifyJson } from '../../logic/json.ts';
import { file, inputs, read } from './harness.ts';

const numRuns = Number(process.env.FUZZ_RUNS ?? 1500);
const seed = Number(process.env.FUZZ_SEED ?? 1);

const program = inputs({ e: ['a/b', 'n:number', 'due:time'] }, 'Europe/Berlin');
const row = '{"type":"e","time":"2027-01-04T09:00:00+01:00","a":{"b":[1,"x"]},"n":1.5,"due":5,"$id":"i"}';
const samples = [
  `${row}\n{"time":7,"$retracts":"i"}\n{"specversion":"1.0","type":"e","id":1,"time":9,"data":{"n":"2"}}\n`,
  `[${row},\n{"type":"e","ts":12345678901234567890}]`,
  'Title\ntype,time,a/b,n,due,$start,$caused_by\ne,14 Jan 2027 9:05 PM,"x,""y""\nz",1,31/01/2027,1,[1]\ne,5,,,,,\n',
  "% Terms.\ne(f(x), 1, '2027-01-04') at 5..7.\ne([a|b], 0'a, 2) at '2027-W02-4'.\n",
];
// prettier-ignore
const pieces = fc.constantFrom(
  '"', "'", ',', ';', '\t', '\n', '\r', '{', '}', '[', ']', '(', ':', '.', '\\', ' ', '-', '%', '/*', '\0', 'é', '😀',
  'null', '1e999', '99999999999999999', '__proto__', 'toString', '{"toString":1}', '"$start":', '"time":{},', '"type":[],',
);
const edits = fc.array(fc.tuple(fc.nat(300), fc.nat(6), fc.oneof(pieces, fc.string({ maxLength: 3 }))), {
  maxLength: 5,
});
const flags = fc.constantFrom(
  {},
  {},
  { timeUnit: 'ns' },
  { as: 'e', decimal: 'comma' },
  { timeFormat: '%d %b %Y %I:%M %p' },
  { timeField: 'time,n' },
);

async function outcome(text, options, declared) {
  try {
    const { events, errors } = await read(declared, file(text, options));
    for (const { time } of events) expect(Number.isSafeInteger(time)).toBe(true);
    return stringifyJson({ events, errors });
  } catch (error) {
    if (error instanceof LayoutError) return 'refused';
    throw error;
  }
}

test(
  'damaged input gives only clean errors, and the same result however it is cut into chunks',
  { timeout: 0 },
  async () => {
    const formats = ['jsonl', 'json', 'csv', 'terms'];
    const property = fc.asyncProperty(
      fc.nat(3),
      edits,
      flags,
      fc.integer({ min: 1, max: 40 }),
      fc.boolean(),
      async (sample, changes, options, chunk, declares) => {
        const text = changes.reduce((old, [place, cut, piece]) => {
          const at = place % (old.length + 1);
          return old.slice(0, at) + piece + old.slice(at + cut);
        }, samples[sample]);
        const declared = declares ? program : undefined;
        await outcome(text, options, declared);
        const named = { ...options, inputFormat: formats[sample] };
        expect(await outcome(text, { ...named, chunk }, declared)).toBe(await outcome(text, named, declared));
      },
    );
    await fc.assert(property, { numRuns, seed });
  },
);
