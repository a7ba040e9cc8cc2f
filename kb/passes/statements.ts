// Tells each clause's kind, and defines the names in heads and in `emit`.
import type { Syntax } from '../../logic/source.ts';
import { indicator } from '../../logic/term.ts';
import type { ClauseKind, Draft, Statement } from '../draft.ts';
import { definitionOf, roleOf } from '../names.ts';
import { misuse } from '../report.ts';
import {
  callOf,
  elementsOf,
  enumerationOf,
  expectCall,
  has,
  isFunctional,
  partsOfSyntax,
  quoted,
  syntaxOf,
} from '../syntax.ts';
import { defineEvent, definePredicate } from './define.ts';
import { tableOf } from './directives.ts';

const KINDS: readonly ClauseKind[] = ['event', 'context', 'situation', 'action', 'reaction', 'never'];
const DIRECTIVES = ['input', 'request', 'output', 'dynamic'];

function statementOf(whole: Syntax, isCalled: (kind: string) => boolean): Statement {
  if (has(whole, '-->', 2)) {
    throw misuse(whole, 'there are no grammar rules', 'write :- for a rule, or take text apart with matches/3');
  }
  const [left, body] = has(whole, ':-', 2) ? (whole.args as [Syntax, Syntax]) : [whole];
  if (DIRECTIVES.some((name) => has(left, name, 1)) && !isFunctional(left)) {
    throw misuse(left, 'a directive starts with :-', `write :- ${quoted(left)}.`);
  }
  // `action(open)` is a fact, and so is `action(X) :- ...` a condition if the program calls action/1.
  const isKind = (kind: ClauseKind): boolean =>
    has(left, kind, 1) && (!isFunctional(left) || (body !== undefined && !!callOf(left.args[0]!) && !isCalled(kind)));
  const kind = KINDS.find(isKind) ?? 'plain';
  const named = kind === 'plain' ? left : left.args[0]!;
  const hasOptions = has(named, 'with', 2) && !isFunctional(named);
  const head = hasOptions ? named.args[0]! : named;
  const options = hasOptions ? enumerationOf(named.args[1]!) : [];
  const call = expectCall(head, 'the head of a clause');
  if (kind !== 'plain' || call.key !== 'conflict/2') return { kind, whole, head, call, options, body };
  const goals = body ? [...head.args, body] : head.args;
  const both = goals.reduceRight((rest, goal) => syntaxOf(whole, ',', [goal, rest]));
  return { kind: 'never', whole, head, call, options, body: both };
}

function defineHead(draft: Draft, { kind, head, call: { key, name, args } }: Statement): void {
  const named = { key, name, arity: args.length };
  if (kind === 'event') defineEvent(draft, named, head);
  else if (kind === 'plain') {
    definePredicate(draft, named, roleOf(draft.program, key) === 'dynamic' ? 'dynamic' : 'condition', head);
  } else if (kind !== 'reaction' && kind !== 'never') definePredicate(draft, named, kind, head);
}

export function readStatements(draft: Draft): void {
  let called: ReadonlySet<string | undefined> | undefined;
  const isCalled = (kind: string): boolean => {
    const bodies = (): Syntax[] => draft.terms.flatMap((term) => (has(term, ':-', 2) ? [term.args[1]!] : []));
    called ??= new Set(
      bodies()
        .flatMap(partsOfSyntax)
        .map((part) => callOf(part)?.key),
    );
    return called.has(indicator(kind, 1));
  };
  for (const term of draft.terms) {
    const directive = has(term, ':-', 1) ? term.args[0] : undefined;
    if (directive && !has(directive, 'facts', 2)) continue;
    draft.report.attempt(() => {
      const statement = directive ? tableOf(draft, directive) : statementOf(term, isCalled);
      defineHead(draft, statement);
      draft.statements.push(statement);
    });
  }
}

/** What can hold a step. One that holds it wrongly is refused later, and should not make its event unknown too. */
const AROUND_STEPS = new Set([
  ',',
  ';',
  '->',
  '\\+',
  'once',
  'ignore',
  'call',
  'forall',
  'concurrently',
  'do',
  'ensure',
  'on_failure',
]);

export function defineEmitted(draft: Draft): void {
  if (definitionOf(draft.program, 'emit/1')) return;
  const steps = draft.statements.flatMap(({ body }) => body ?? []);
  for (const step of steps) {
    if (AROUND_STEPS.has(callOf(step)?.name ?? '')) steps.push(...step.args);
    else for (const item of elementsOf(step) ?? []) steps.push(item);
  }
  const emitted = steps.filter((step) => has(step, 'emit', 1)).map(({ args }) => args[0]!);
  for (const event of emitted.toSorted((a, b) => a.from - b.from)) {
    const call = callOf(event);
    if (!call || draft.program.predicates.has(call.key)) continue;
    const { key, name, args } = call;
    draft.report.attempt(() => (defineEvent(draft, { key, name, arity: args.length }, event).emitted = true));
  }
}
