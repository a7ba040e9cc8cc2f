import type { Place, Syntax } from '../../logic/source.ts';
import { isBarrier } from '../modes.ts';
import { roleOf } from '../names.ts';
import type { Goal } from '../program.ts';
import { misuse, Refusal } from '../report.ts';
import { suggestKey } from '../suggest.ts';
import { elementsOf, expectCall, has, placeOf, placeOfName, type Call } from '../syntax.ts';
import { conjunction, lowerGoal, lowerTest } from './goals.ts';
import { expectRole } from './mistakes.ts';
import type { Site } from './site.ts';

export function expectStepAllowed({ barsSteps }: Site, syntax: Syntax, what: string): void {
  if (barsSteps === undefined) return;
  throw misuse(
    syntax,
    `${what} is a step, and cannot stand ${barsSteps}`,
    'steps go in an action or after do; test first, and then change',
  );
}

function dynamicFact(site: Site, syntax: Syntax): Call {
  if (has(syntax, ':-', 2))
    throw misuse(syntax, 'steps change facts, not rules', 'let the rule test a dynamic fact, and change that');
  const { key } = expectCall(syntax, 'a fact');
  const role = roleOf(site.program, key);
  const declare = `declare it: :- dynamic ${key}.`;
  if (role === undefined) {
    const dynamic = [...site.program.predicates.values()].filter(({ kind }) => kind === 'dynamic');
    const hint =
      suggestKey(
        key,
        dynamic.map((predicate) => predicate.key),
      ) ?? declare;
    throw new Refusal('unknown-predicate', placeOfName(syntax), `no dynamic fact is called ${key}`, hint);
  }
  const hint =
    role === 'event'
      ? 'an event is raised by emit'
      : role === 'condition'
        ? declare
        : 'change the facts that it depends on';
  return expectRole(site, syntax, ['dynamic'], 'dynamic fact', hint);
}

/** Undefined if the goal is not one of the language's steps. */
export function lowerStep(site: Site, syntax: Syntax, { key }: Call): Goal | undefined {
  if (!['assert/1', 'retract/1', 'retractall/1', 'emit/1', 'send/2', 'concurrently/1'].includes(key)) return undefined;
  expectStepAllowed(site, syntax, key);
  const place = placeOf(syntax);
  const [first, second] = syntax.args as [Syntax, Syntax];
  if (key === 'send/2') return { kind: 'send', channel: first.term, message: second.term, place };
  if (key === 'emit/1') {
    const event = expectRole(site, first, ['event'], 'event', 'give the event a name of its own');
    return { kind: 'emit', event: event.key, args: event.args, place };
  }
  if (key === 'concurrently/1') {
    const parts = elementsOf(first);
    if (!parts) throw misuse(first, 'concurrently takes a list of steps', 'write concurrently([A, B])');
    return { kind: 'concurrently', parts: parts.map((part) => lowerGoal({ ...site, allowsCut: false }, part)), place };
  }
  const fact = dynamicFact(site, first);
  const kind = key === 'assert/1' ? 'assert' : key === 'retract/1' ? 'retract' : 'retractall';
  return { kind, predicate: fact.key, args: fact.args, place };
}

/** With no step in it, `forall(G, H)` is `\+ (G, \+ H)`. */
export function lowerForall(site: Site, syntax: Syntax): Goal {
  const place = placeOf(syntax);
  const goal = lowerTest(site, syntax.args[0]!, 'in the first argument of forall');
  const steps = lowerGoal({ ...site, allowsCut: false, after: undefined }, syntax.args[1]!);
  if (isBarrier(site.program, steps)) return { kind: 'forall', goal, steps, keys: [], place };
  const generators = goal.kind === 'and' ? goal.goals : [goal];
  const not = (inner: Goal, at: Place): Goal => ({ kind: 'not', goal: inner, keys: [], spellsForall: true, place: at });
  return not(conjunction([...generators, not(steps, steps.place)], place), place);
}
