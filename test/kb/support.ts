import { analyse, compile } from '../../kb/compile.ts';
import type { Var } from '../../logic/term.ts';

/** One line, so that a test's own rules start on line 2. */
export const PRELUDE =
  ':- input a(k), b(k), c(k), t(k, v), typed(name: text, n: integer). :- dynamic d/1, e/2. f(1). g(1, 2). ' +
  'context open(K) :- from a(K) until b(K).\n';

export const programOf = (rules: string) => compile(PRELUDE + rules);

export const codesOf = (rules: string) => analyse(PRELUDE + rules).diagnostics.map(({ code }) => code);

export const ruleOf = (rules: string) => [...programOf(rules).events.values()].flatMap((type) => type.rules).at(-1)!;

export const names = (variables: Iterable<Var>) =>
  [...variables]
    .map(({ name }) => name)
    .toSorted()
    .join(' ');
