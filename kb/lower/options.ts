// `with Options`
import type { Syntax } from '../../logic/source.ts';
import type { ClauseKind, Statement } from '../draft.ts';
import type { EventRule, Policy, Reaction } from '../program.ts';
import { misuse, type Report } from '../report.ts';
import { suggestKey } from '../suggest.ts';
import { expectCall, expectWord, quoted } from '../syntax.ts';
import { lowerNumber } from './values.ts';

export interface Options {
  policy: Policy;
  time: EventRule['time'];
  priority: number;
  coupling: Reaction['coupling'];
}

const POLICIES: readonly Policy[] = ['all', 'recent', 'chronicle', 'continuous', 'cumulative'];

const TAKEN_BY: ReadonlyMap<string, readonly ClauseKind[]> = new Map<string, readonly ClauseKind[]>([
  ['policy/1', ['event', 'reaction', 'never', 'context', 'situation']],
  ['time/1', ['event']],
  ['priority/1', ['reaction']],
  ['deferred/0', ['reaction']],
  ['decoupled/0', ['reaction']],
]);

function optionOf(kind: ClauseKind, syntax: Syntax): Partial<Options> {
  const { key, name } = expectCall(syntax, 'an option');
  const kinds = TAKEN_BY.get(key);
  if (!kinds) {
    const known = [...TAKEN_BY.keys()];
    const hint = POLICIES.some((policy) => policy === name) ? `write policy(${name})` : suggestKey(key, known);
    throw misuse(syntax, `no option is called ${key}`, hint ?? `use one of ${known.join(', ')}`);
  }
  if (!kinds.includes(kind))
    throw misuse(syntax, `${key} has no meaning on this clause`, `it goes on: ${kinds.join(', ')}`);
  const value = syntax.args[0]!;
  if (name === 'policy') return { policy: expectWord(value, POLICIES, 'policy') };
  if (name === 'time') return { time: expectWord(value, ['end', 'detection'], 'reading of time') };
  if (name === 'priority') return { priority: lowerNumber(value, 'a priority') };
  return { coupling: name === 'deferred' ? 'deferred' : 'decoupled' };
}

export function lowerOptions({ kind, options }: Statement, report: Report): Options {
  const given: Partial<Options> = {};
  for (const syntax of options) {
    const option = report.attempt(() => optionOf(kind, syntax)) ?? {};
    const repeated = Object.keys(option).find((name) => name in given);
    if (repeated !== undefined)
      report.add(misuse(syntax, `${quoted(syntax)} sets the ${repeated} a second time`, 'keep one of them'));
    Object.assign(given, option);
  }
  return { policy: 'all', time: 'interval', priority: 0, coupling: 'immediate', ...given };
}
