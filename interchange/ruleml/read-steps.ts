// Reaction RuleML's action algebra as steps.
import { listOf, type Term } from '../../logic/term.ts';
import { argsOf, conjunction, disjunction, keyOf, named, nameOf, phrase } from '../phrases.ts';
import type { Node } from './node.ts';
import { readRaised, readSent } from './read-events.ts';
import { choiceOf, readFacts, readGoal, readGuards } from './read-goals.ts';
import { localPart, type Reading, readThing } from './read-terms.ts';

function readChanges(reading: Reading, step: string, node: Node): Term[] {
  if (node.name === 'And') return node.operands.flatMap((part) => readChanges(reading, step, part));
  if (node.name !== 'Event' || step !== 'assert')
    return readFacts(reading, node).map((fact) => phrase(step, reading.file.use('changed', fact)));
  const event = readRaised(reading, node);
  reading.file.defined.add(keyOf(event));
  return [phrase('emit', event)];
}

/** An action that no rule defines is something for the host to do. */
function readAction(reading: Reading, node: Node): Term {
  const action = readThing(reading, node);
  if (reading.concluded.has(nameOf(action))) return action;
  reading.file.report(
    'changed',
    node.place,
    `no rule defines the action ${nameOf(action)}, so it is sent on the channel actions`,
  );
  return phrase('send', 'actions', named(localPart(nameOf(action)), argsOf(action)));
}

export function readStep(reading: Reading, role: Node): Term {
  const node = role.within('do');
  const guards = readGuards(reading, node);
  const steps = (): Term[] => node.operands.map((part) => readStep(reading, part));
  if (node.name === 'Loop') {
    if (guards.length === 0) throw node.unsupported('a <Loop> needs a <guard>, for each of whose solutions it runs');
    return phrase('forall', conjunction(guards), conjunction(steps()));
  }
  if (node.name === 'Operator' && node.is('situlog:IfThenElse')) {
    // A condition that takes steps is the first operand, as a guard only looks.
    const parts = node.exactly(guards.length > 0 ? 2 : 3).map((part) => readStep(reading, part));
    return choiceOf(guards.length > 0 ? conjunction(guards) : parts[0]!, parts.at(-2)!, parts.at(-1)!);
  }
  // All steps are transactional.
  if (node.peek('safety') === 'transactional') node.attribute('safety');
  return conjunction([...guards, ...readUnguarded(reading, node, steps)]);
}

function readUnguarded(reading: Reading, node: Node, steps: () => Term[]): Term[] {
  const changes = (step: string, parts = node.operands): Term[] =>
    parts.flatMap((part) => readChanges(reading, step, part));
  switch (node.name) {
    case 'Succession':
      return steps();
    case 'Choice':
      return [disjunction(steps())];
    case 'Flow':
      return [phrase('concurrently', listOf(steps()))];
    case 'Query':
      return node.operands.map((part) => readGoal(reading, part));
    case 'Assert':
      return changes('assert');
    case 'Retract':
      return changes(node.is('situlog:One') ? 'retract' : 'retractall');
    case 'Update': {
      const [before, after] = node.exactly(2) as [Node, Node];
      return [...changes('retract', [before]), ...changes('assert', [after])];
    }
    case 'Send':
      return node.operands.map((message) => readSent(reading, message));
    case 'Action':
      return [readAction(reading, node)];
    default:
      throw node.unexpected('step');
  }
}
