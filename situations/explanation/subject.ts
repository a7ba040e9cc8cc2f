// What a question is about.
import type { Constraint, Pattern, Program, Reaction } from '../../kb/program.ts';
import { compileQuery, type Query } from '../../kb/query.ts';
import { callOf } from '../../kb/syntax.ts';
import { goalsIn, isFluent, partsOf } from '../../kb/walk.ts';
import { ReadError, readTerm } from '../../logic/reader/read.ts';
import type { Syntax } from '../../logic/source.ts';
import { type Term, Var } from '../../logic/term.ts';
import { fit } from './bindings.ts';

export type Subject = { readonly term: Term } & (
  | { readonly kind: 'occurrence'; readonly pattern: Pattern & { kind: 'event' | 'began' | 'ended' } }
  /** `args` are the channel and the message. */
  | { readonly kind: 'send'; readonly args: readonly Term[] }
  | { readonly kind: 'reaction'; readonly reactions: readonly Reaction[] }
  | { readonly kind: 'violation'; readonly constraints: readonly Constraint[]; readonly args: readonly Term[] }
  | { readonly kind: 'goal'; readonly query: Query }
);

function named(program: Program, place: Syntax): Subject | undefined {
  const [call, { term }] = [callOf(place), place];
  if (call === undefined || program.predicates.has(call.key)) return undefined;
  const { key, name, args } = call;
  if (program.events.has(key)) return { term, kind: 'occurrence', pattern: { kind: 'event', event: key, args, place } };
  if (key === 'send/2') return { term, kind: 'send', args };
  if (['violated/1', 'rolled_back/2', 'emit/1'].includes(key)) return named(program, place.args[0]!);
  const inner = args.length === 1 ? callOf(place.args[0]!) : undefined;
  const fluent = inner && program.predicates.get(inner.key);
  if ((name === 'began' || name === 'ended') && fluent && isFluent(fluent))
    return { term, kind: 'occurrence', pattern: { kind: name, fluent: inner.key, args: inner.args, place } };
  const reactions = program.reactions.filter((reaction) => reaction.name === term);
  if (reactions.length > 0) return { term, kind: 'reaction', reactions };
  const constraints = program.constraints.filter((one) => one.name === name && one.args.length === args.length);
  if (constraints.length > 0) return { term, kind: 'violation', constraints, args };
  const isSent = partsOf(program)
    .flatMap(goalsIn)
    .some((goal) => goal.kind === 'send' && !(goal.message instanceof Var) && fit([goal.message], [term]));
  return isSent ? { term, kind: 'send', args: [new Var(), term] } : undefined;
}

/** Throws CompileError if the text names nothing in the program, and is no valid goal. */
export function subjectOf(program: Program, text: string): Subject {
  let syntax: Syntax | undefined;
  try {
    syntax = readTerm({ file: '<query>', text });
  } catch (error) {
    // Compiling it as a goal gives the same error, as a diagnostic.
    if (!(error instanceof ReadError)) throw error;
  }
  const subject = syntax && named(program, syntax);
  if (subject !== undefined) return subject;
  const query = compileQuery(program, text);
  return { term: syntax!.term, kind: 'goal', query };
}
