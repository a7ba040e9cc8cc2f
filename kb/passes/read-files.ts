import { readClauses } from '../../logic/reader/read.ts';
import type { Source, Syntax } from '../../logic/source.ts';
import type { Draft } from '../draft.ts';
import { misuse, Refusal } from '../report.ts';
import { expectText, has, quoted } from '../syntax.ts';

/** Runs the host's reader, whose failure is an error at the path. */
export function reading<Result>(path: Syntax, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    throw new Refusal('unreadable', path, `cannot read ${quoted(path)}: ${error.message}`);
  }
}

export function loadFile({ options: { load } }: Draft, path: Syntax): Source {
  const name = expectText(path, 'a path', "'more.situ'");
  if (!load)
    throw misuse(path, `cannot read ${name}: these rules were given with no access to files`, 'put its contents here');
  return reading(path, () => load(name, path.source.file));
}

/** Reads the program's text and all that it includes, each file once. */
export function readFiles(draft: Draft): void {
  const { report, source: root } = draft;
  const seen = new Set<string>();
  const pending: Syntax[] = [];
  const open = (source: Source): void => {
    // The caller names the first file and the loader the rest, so only its text tells that a cycle has come back to it.
    if (seen.has(source.file) || (source !== root && source.text === root.text)) return;
    seen.add(source.file);
    const { clauses, errors } = readClauses(source);
    for (const { place, message } of errors) report.add(new Refusal('syntax', place, message));
    for (const clause of clauses.toReversed()) pending.push(clause);
  };
  open(root);
  for (let clause = pending.pop(); clause !== undefined; clause = pending.pop()) {
    const directive = has(clause, ':-', 1) ? clause.args[0] : undefined;
    if (directive && has(directive, 'include', 1)) report.attempt(() => open(loadFile(draft, directive.args[0]!)));
    // Refused here, to be told with the syntax errors that it leads to.
    else if (directive && has(directive, 'op', 3)) {
      report.add(misuse(directive, 'the table of operators is fixed', 'write such terms as name(Left, Right)'));
    } else draft.terms.push(clause);
  }
}
