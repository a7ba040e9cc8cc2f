import type { Engine } from '../api/engine.ts';
import type { OutputRecord } from '../engine/records.ts';
import { stringifyJson } from '../logic/json.ts';
import type { Ledger } from './ledger.ts';
import { Problem } from './problem.ts';

const LONGEST_GOAL = 65_536;
const LONGEST_ANSWER = 2 ** 26;
const GROWTH = 16;

export function requireShort(goal: string): void {
  if (goal.length > LONGEST_GOAL) throw new Problem(413, `the goal is over the limit of ${LONGEST_GOAL} characters`);
}

/**
 * A task of the ledger, which gives JSON. The engine bounds only how many solutions it collects, so a few are asked for
 * first, and more only as far as their size allows.
 */
export function answer(ledger: Pick<Ledger<Engine>, 'config' | 'engine' | 'call'>, goal: string): string {
  const { solutions: most, queryTime } = ledger.config.limits;
  requireShort(goal);
  const ends = performance.now() + queryTime;
  let [count, text] = [0, ''];
  let errors: OutputRecord[];
  for (let limit = Math.min(GROWTH, most + 1); ;) {
    const left = Math.ceil(ends - performance.now());
    if (left <= 0) throw new Problem(422, `this took longer than the limit of ${queryTime} ms`);
    errors = ledger.call(queryTime, () => {
      const solutions = ledger.engine.query(goal, { limit });
      [count, text] = [solutions.length, stringifyJson(solutions)];
    });
    if (count > most) throw new Problem(422, `the goal has more than the limit of ${most} solutions`);
    if (text.length > LONGEST_ANSWER) throw new Problem(422, `the answer is over the limit of ${LONGEST_ANSWER} bytes`);
    if (count < limit) break;
    limit = Math.min(most + 1, Math.ceil(limit * Math.min(GROWTH, (2 * LONGEST_ANSWER) / text.length)));
  }
  const cutOff = errors.find((record) => record.kind === 'error' && record.reason === 'nontermination');
  if (cutOff?.kind === 'error') throw new Problem(422, cutOff.detail);
  return `{"solutions":${text}${errors.length > 0 ? `,"errors":${stringifyJson(errors)}` : ''}}`;
}
