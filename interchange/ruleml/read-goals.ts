// Reaction RuleML's formulas as goals.
import { builtinOf } from '../../logic/builtins/index.ts';
import { type Term, termOf } from '../../logic/term.ts';
import { argsOf, conjunction, disjunction, keyOf, named, nameOf, phrase } from '../phrases.ts';
import type { Node } from './node.ts';
import { readOccurrence } from './read-events.ts';
import { readPattern } from './read-patterns.ts';
import {
  isComputed,
  localPart,
  parameter,
  qualified,
  readArguments,
  readExpression,
  readFluent,
  type Reading,
  readName,
  readValue,
  slotsOf,
} from './read-terms.ts';
import { COMPARISONS, FUNCTIONS } from './vocabulary.ts';

export const readGuards = (reading: Reading, node: Node): Term[] =>
  node.take('guard').map((guard) => readGoal(reading, guard.only));

const isClassical = (node: Node): boolean =>
  node.name === 'Neg' || (node.name === 'Negation' && node.is('ruleml:ClassicalNegation'));

/**
 * The facts that an `Atom` or its classical negation states. There is one, except for a frame, which has no relation:
 * each of its slots is a fact `slot(Object, Value)`.
 */
export function readFacts(reading: Reading, node: Node): Term[] {
  if (isClassical(node)) {
    const facts = readFacts(reading, node.only);
    if (facts.length > 1) throw node.unsupported('a frame of several slots cannot be negated');
    const name = `neg_${nameOf(facts[0]!)}`;
    reading.file.report(
      'changed',
      node.place,
      `classical negation becomes the predicate ${name}, and nothing checks that the two exclude each other`,
    );
    return [named(name, argsOf(facts[0]!))];
  }
  if (node.name === 'Holds' && node.operands.length === 1) return [readFluent(reading, node.only.within('fluent'))];
  if (node.name !== 'Atom') throw node.unexpected('fact or conclusion');
  const [relation, ...operands] = node.operands;
  if (relation?.name === 'Rel') {
    const name = readName(relation);
    if (relation.text.trim() === '' && name === '') throw relation.unsupported('this relation has no name');
    return [named(name, readArguments(reading, node, name, operands))];
  }
  const [[identity], slots] = [node.take('oid'), slotsOf(node)];
  if (relation || !identity || slots.size === 0) throw node.unsupported('<Atom> needs a <Rel>, or an <oid> and slots');
  const object = readValue(reading, identity.only);
  return Array.from(slots, ([name, value]) => named(name, [object, readValue(reading, value)]));
}

function readAtom(reading: Reading, node: Node): Term {
  const [relation, ...operands] = node.operands;
  if (relation?.is('situlog:BuiltIn'))
    return termOf(
      readName(relation),
      operands.map((operand) => readValue(reading, operand)),
    );
  const iri = relation?.name === 'Rel' ? relation.peek('iri') : undefined;
  // A name that the document does not define may be a standard one, with or without its IRI.
  const name = relation?.name === 'Rel' ? readName(relation) : undefined;
  const isForeign = name !== undefined && !reading.concluded.has(name);
  const standard = isForeign ? localPart(iri ?? name) : '';
  const arithmetic = [...FUNCTIONS].find(([, names]) => names.includes(standard))?.[0];
  if (arithmetic && operands.length === 3) {
    relation!.dismiss();
    const [result, ...inputs] = operands.map((operand) => readExpression(reading, operand));
    return phrase('is', result!, phrase(arithmetic, ...inputs));
  }
  const comparison = Object.entries(COMPARISONS).find(([, names]) => names.includes(standard))?.[0];
  if (comparison) {
    relation!.dismiss();
    if (operands.length !== 2)
      throw node.unsupported(`the comparison ${name} needs 2 arguments, but has ${operands.length}`);
    return phrase(comparison, ...operands.map((operand) => readExpression(reading, operand)));
  }
  const facts = readFacts(reading, node);
  if (iri !== undefined && isForeign)
    throw relation!.unsupported(`${iri} is defined outside this document, and Situlog has nothing like it`);
  if (isForeign && !builtinOf(name, operands.length))
    reading.file.report(
      'changed',
      node.place,
      `nothing in this document defines ${keyOf(facts[0]!)}, so it is declared dynamic, with no facts`,
    );
  return conjunction(facts.map((fact) => reading.file.use('asked', fact)));
}

function readEqual(reading: Reading, node: Node): Term {
  const [left, right] = node.exactly(2) as [Node, Node];
  const [value, expression] = [
    (side: Node): Term => readValue(reading, side),
    (side: Node): Term => readExpression(reading, side),
  ];
  if (isComputed(left))
    return isComputed(right)
      ? phrase('=:=', expression(left), expression(right))
      : phrase('is', value(right), expression(left));
  return node.is('situlog:Is') || isComputed(right)
    ? phrase('is', value(left), expression(right))
    : phrase('=', value(left), value(right));
}

function readWindow(reading: Reading, node: Node): Term {
  const [on, at] = node.operands;
  const interval = at?.within('at');
  let window: Term;
  if (interval?.is('situlog:Last')) window = phrase('last', readValue(reading, interval.only));
  else if (interval?.is('situlog:Latest')) window = phrase('latest', readValue(reading, interval.only));
  else if (interval?.is('situlog:Match')) window = 'match';
  else throw node.unsupported('past events can be asked about only in a window, and this <Happens> has none');
  const { call, fields } = readOccurrence(reading, on!.within('on'));
  reading.file.use('matched', call, fields);
  const time = qualified(node, 'time')?.[0];
  return phrase('in', time ? phrase('at', call, readValue(reading, time)) : call, window);
}

function readLifetime(reading: Reading, node: Node): Term {
  const [from, until] = ['Initiates', 'Terminates'].map((name) => {
    const [on, fluent] = node.take(name)[0]?.exactly(2) ?? [];
    // It repeats the head of the rule.
    fluent?.dismiss();
    return on && readPattern(reading, on);
  });
  if (from === undefined) throw node.unsupported('a lifetime needs an <Initiates>');
  const lasting = qualified(node, 'duration')?.[0];
  const span = until === undefined ? phrase('from', from) : phrase('until', phrase('from', from), until);
  return lasting ? phrase('lasting', span, readExpression(reading, lasting)) : span;
}

export const choiceOf = (condition: Term, ifTrue: Term, ifFalse: Term): Term =>
  ifFalse === 'fail' ? phrase('->', condition, ifTrue) : phrase(';', phrase('->', condition, ifTrue), ifFalse);

function readOperator(reading: Reading, node: Node): Term {
  const goal = (part: Node): Term => readGoal(reading, part);
  const collected = (name: string): Term =>
    phrase(
      name,
      readValue(reading, parameter(node, 'of')),
      goal(node.only),
      readValue(reading, parameter(node, 'result')),
    );
  switch (node.attribute('type')) {
    case 'ruleml:And':
      return conjunction(node.operands.map(goal));
    case 'ruleml:Or':
      return disjunction(node.operands.map(goal));
    case 'situlog:IfThenElse':
      return choiceOf(...(node.exactly(3).map(goal) as [Term, Term, Term]));
    case 'ruleml:NegationAsFailure':
      return phrase('\\+', goal(node.only));
    case 'situlog:ForAll':
      return phrase('forall', ...node.exactly(2).map(goal));
    case 'situlog:Once':
      return phrase('once', goal(node.only));
    case 'situlog:Ignore':
      return phrase('ignore', goal(node.only));
    case 'situlog:FindAll':
      return collected('findall');
    case 'situlog:Aggregate':
      return collected('aggregate');
    case 'situlog:Lifetime':
      return readLifetime(reading, node);
    default:
      throw node.unexpected('goal');
  }
}

/** The formula under a quantifier, whose variables are its own. */
export function quantified(reading: Reading, node: Node): { reading: Reading; formula: Node } {
  const { operands } = node;
  const formula = operands.pop();
  if (!formula) throw node.unsupported(`<${node.name}> has no formula`);
  const variables = new Map(reading.variables);
  for (const declared of [...node.take('declare').map((declare) => declare.only), ...operands]) {
    if (declared.name !== 'Var') throw declared.unexpected('quantified variable');
    variables.set(readName(declared), reading.fresh.fresh(readName(declared)));
  }
  return { reading: { ...reading, variables }, formula };
}

function readExists(outer: Reading, node: Node): Term {
  const declared = new Set(
    [...node.children('declare'), ...node.children('Var')].map((variable) => variable.text.trim()),
  );
  const { reading, formula } = quantified(outer, node);
  const goal = readGoal(reading, formula);
  for (const [name, variable] of reading.variables) if (!declared.has(name)) outer.variables.set(name, variable);
  return goal;
}

function readUnguarded(reading: Reading, node: Node): Term {
  const goal = (part: Node): Term => readGoal(reading, part);
  if (isClassical(node)) return reading.file.use('asked', readFacts(reading, node)[0]!);
  switch (node.name) {
    case 'And':
      return conjunction(node.operands.map(goal));
    case 'Or':
      return disjunction(node.operands.map(goal));
    case 'Naf':
    case 'Negation': {
      node.is('ruleml:NegationAsFailure');
      return phrase('\\+', goal(node.only));
    }
    case 'Exists':
      return readExists(reading, node);
    case 'Atom':
      return readAtom(reading, node);
    case 'Equal':
      return readEqual(reading, node);
    case 'Holds': {
      const [fluent, time] = node.operands;
      if (!fluent || time) throw node.unsupported('a fluent can be asked about only at the present time');
      return readFluent(reading, fluent.within('fluent'));
    }
    case 'Happens':
      return readWindow(reading, node);
    case 'Operator':
      return readOperator(reading, node);
    default:
      throw node.unexpected('goal');
  }
}

export function readGoal(reading: Reading, node: Node): Term {
  const goal = readUnguarded(reading, node);
  const guards = readGuards(reading, node);
  return guards.length === 0 ? goal : conjunction([goal, ...guards]);
}
