// The public surface of `situlog/interchange`.
import { importEtalis, type EtalisPolicy } from './etalis/import.ts';
import type { Imported } from './rule-file.ts';
import { importRuleml } from './ruleml/import.ts';

export { exportRuleml } from './ruleml/export.ts';
export type { EtalisPolicy, Imported };

export interface ImportOptions {
  /** By default, `ruleml` if the text starts as XML does, and else `etalis`. */
  readonly from?: 'ruleml' | 'etalis' | undefined;
  /** The name that places show. */
  readonly file?: string;
  /** The consumption policy that ETALIS is run with; by default its own default, `recent`. */
  readonly policy?: EtalisPolicy | undefined;
}

/** Another system's rules as a rule file. Throws CompileError if the text is not in that system's language at all. */
export function importRules(
  text: string,
  { from, file = '<import>', policy = 'recent' }: ImportOptions = {},
): Imported {
  const format = from ?? (text.trimStart().startsWith('<') ? 'ruleml' : 'etalis');
  return format === 'ruleml' ? importRuleml({ file, text }) : importEtalis({ file, text }, policy);
}
