// FUZZ_RUNS=100000 FUZZ_SEED=7 npx vitest run test/kb/fuzz
import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyse, CompileError, Engine } from '../../index.ts';
import { tokensOf } from '../../logic/reader/read.ts';

const folder = new URL('../../examples/', import.meta.url);
const examples = readdirSync(folder)
  .filter((name) => name.endsWith('.situ'))
  .map((name) =>
    [...tokensOf(readFileSync(new URL(name, folder), 'utf8'))]
      .filter(({ type }) => type !== 'comment')
      .map(({ text }) => text),
  );
const words = [...new Set(examples.flat())];

const edit = fc.record({
  at: fc.nat(5000),
  removed: fc.nat(2),
  added: fc.oneof(fc.constantFrom(...words), fc.constant(''), fc.string({ unit: 'binary', maxLength: 3 })),
});

test('a damaged rule file compiles, or gets errors with their places', { timeout: 0 }, () => {
  const property = fc.property(
    fc.constantFrom(...examples),
    fc.array(fc.noBias(edit), { minLength: 1, maxLength: 3 }),
    (tokens, edits) => {
      const text = edits
        .reduce((all, { at, removed, added }) => all.toSpliced(at % all.length, removed, added), tokens)
        .join('');
      const { program, diagnostics } = analyse(text);
      expect(program !== undefined).toBe(diagnostics.every(({ severity }) => severity !== 'error'));
      for (const { place } of diagnostics) expect(place.from).toBeLessThanOrEqual(text.length);
      try {
        if (program) new Engine(program);
      } catch (error) {
        if (!(error instanceof CompileError)) throw new Error(`${error.stack}\n${text}`);
      }
    },
  );
  fc.assert(property, {
    numRuns: Number(process.env.FUZZ_RUNS ?? 400),
    seed: Number(process.env.FUZZ_SEED ?? 1),
    includeErrorInReport: true,
    endOnFailure: true,
  });
});
