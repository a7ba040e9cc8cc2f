import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { situlog } from '../cli/harness.ts';

const folder = join(import.meta.dirname, '../../examples');
const names = readdirSync(folder).filter((name) => name.endsWith('.situ'));

describe.each(names)('%s', (name) => {
  const rules = join(folder, name);

  test('gives its expected records, and every clause fires', async () => {
    const { status, out, err } = await situlog(['test', rules]);
    expect({ status, out, err }).toEqual({ status: 0, out: `passed  ${rules}\n\n1 passed\n`, err: '' });
  });

  test('draws no warning', async () => {
    expect((await situlog(['check', rules, '--json'])).records).toEqual([{ diagnostics: [] }]);
  });
});

test('the table of examples links to each of them', () => {
  const linked = readFileSync(join(folder, 'README.md'), 'utf8').match(/[\w-]+\.situ(?=\))/g);
  expect(new Set(linked)).toEqual(new Set(names));
});
