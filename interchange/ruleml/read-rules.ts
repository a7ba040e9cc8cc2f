// Reaction RuleML has one `Rule`, whose kind shows in the parts that it has.
import { type Term, variablesOf } from '../../logic/term.ts';
import { writeTerm } from '../../logic/write.ts';
import { argsOf, chainOf, clauseOf, conjunction, keyOf, named, nameOf, phrase } from '../phrases.ts';
import type { Node } from './node.ts';
import { readRaised } from './read-events.ts';
import { readFacts, readGoal, readGuards } from './read-goals.ts';
import { readPattern } from './read-patterns.ts';
import { readStep } from './read-steps.ts';
import { qualified, readCall, readFluent, type Reading, readName, readThing, readValue } from './read-terms.ts';

const ROLES = ['on', 'if', 'then', 'do', 'after', 'else', 'elseDo'] as const;
type Parts = Record<(typeof ROLES)[number], Node[]>;

const OPTIONS: ReadonlyMap<string, Term> = new Map<string, Term>([
  ...['recent', 'chronicle', 'continuous', 'cumulative'].map(
    (name) => [`situlog:${name}`, phrase('policy', name)] as const,
  ),
  ...['end', 'detection'].map((name) => [`situlog:${name}`, phrase('time', name)] as const),
  ...['deferred', 'decoupled'].map((name) => [`situlog:${name}`, name] as const),
]);

export function partsOf(rule: Node): Parts {
  const parts = Object.fromEntries(ROLES.map((role) => [role, [] as Node[]])) as Parts;
  // A derivation rule may leave its roles out.
  const implied = (['if', 'then', 'else'] as const).filter((role) => rule.children(role).length === 0);
  for (const operand of rule.operands) {
    const role = ROLES.find((name) => name === operand.name) ?? implied.shift();
    if (!role) throw operand.unexpected('part of a rule');
    parts[role].push(operand.within(role));
  }
  return parts;
}

function readOptions(reading: Reading, rule: Node): Term[] {
  const optionOf = (evaluation: Node): Term | undefined => OPTIONS.get(evaluation.operands[0]?.peek('type') ?? '');
  const evaluations = rule.take('evaluation', (evaluation) => optionOf(evaluation) !== undefined);
  for (const evaluation of evaluations) evaluation.dismiss();
  const priority = qualified(rule, 'priority')?.[0];
  return [
    ...evaluations.map((evaluation) => optionOf(evaluation)!),
    ...(priority ? [phrase('priority', readValue(reading, priority))] : []),
  ];
}

export function addClause({ file }: Reading, head: Term, body?: Term): void {
  file.defined.add(keyOf(head));
  file.add(body === undefined ? head : phrase(':-', head, body));
}

/** The event calculus: an event makes a fluent true or false, from then on. The fluent becomes a dynamic fact. */
export function readEffect(reading: Reading, node: Node): void {
  const { file } = reading;
  const [on, fluent, time] = node.operands;
  if (!on || !fluent) throw node.unsupported(`<${node.name}> needs an event and a fluent`);
  const pattern = readPattern(reading, on);
  const fact = file.use('changed', readFluent(reading, fluent.within('fluent')));
  const trigger = time ? phrase('at', pattern, readValue(reading, time.within('at'))) : pattern;
  const step = phrase(node.name === 'Initiates' ? 'assert' : 'retractall', fact);
  const name = file.freshName(`${node.name.toLowerCase()}_${nameOf(fact)}`);
  file.add(clauseOf('reaction', name, [], phrase('do', phrase('on', trigger), step)));
}

/** `conflict(A, B)` where the body starts as that implies. */
function constraintOf(head: Term, options: Term[], body: Term): Term {
  const goals = chainOf(body, ',');
  const isConflict =
    keyOf(head) === 'conflict/2' &&
    options.length === 0 &&
    variablesOf([head]).every(({ name }) => name !== '_') &&
    argsOf(head).every((side, index) => writeTerm(side) === writeTerm(goals[index] ?? 'true'));
  if (!isConflict) return clauseOf('never', head, options, body);
  return goals.length === 2 ? head : phrase(':-', head, conjunction(goals.slice(2)));
}

function conclude(reading: Reading, node: Node, options: Term[], pattern: Term | undefined, condition: Term): void {
  const { file } = reading;
  const body = pattern === undefined ? condition : conjunction([pattern, condition]);
  const [relation, violation] = node.name === 'Atom' ? node.operands : [];
  if (node.name === 'And') for (const part of node.operands) conclude(reading, part, options, pattern, condition);
  else if (violation && relation?.peek('iri') === 'situlog:violation') {
    relation.dismiss();
    file.add(constraintOf(readCall(reading, violation), options, body));
  } else if (pattern !== undefined) {
    if (node.name !== 'Event' && node.name !== 'Atom') throw node.unexpected('consequence of an event');
    if (node.name === 'Atom')
      file.report('changed', node.place, 'what follows from an event becomes an event, not a fact');
    const head = readRaised(reading, node);
    file.defined.add(keyOf(head));
    file.add(clauseOf('event', head, options, body));
  } else if (node.name === 'Holds') {
    if (node.operands.length > 1)
      throw node.unsupported('a rule can conclude that a fluent holds only at the present time');
    const fluent = node.only.within('fluent');
    file.add(
      clauseOf(fluent.is('ruleml:Context') ? 'context' : 'situation', readFluent(reading, fluent), options, body),
    );
  } else for (const head of readFacts(reading, node)) addClause(reading, head, body);
}

/** A production rule has no event: it fires when its condition becomes true, once for each of the values that it acts on. */
function triggerOf({ file }: Reading, rule: Node, name: string, condition: Term, steps: Term): Term {
  const used = new Set(variablesOf([steps]));
  const context = named(
    file.freshName(`${name}_applies`),
    variablesOf([condition]).filter((variable) => used.has(variable)),
  );
  file.add(clauseOf('context', context, [], condition));
  file.report(
    'changed',
    rule.place,
    'this production rule becomes a reaction to its condition becoming true; no conflict resolution but priority applies',
  );
  return phrase('began', context);
}

function react(
  reading: Reading,
  rule: Node,
  parts: Parts,
  options: Term[],
  trigger: Term | undefined,
  condition: Term,
): void {
  const { file } = reading;
  const [identity] = rule.take('oid');
  const name = identity ? readName(identity.only) : file.freshName(rule.peek('key')?.replace(/^#/, '') ?? 'rule');
  const stepsOf = (nodes: readonly Node[]): Term => conjunction(nodes.map((node) => readStep(reading, node)));
  const add = (called: string, test: Term, steps: Term, ending: [word: string, part: Term][]): void => {
    const on = phrase('on', trigger ?? triggerOf(reading, rule, called, test, steps));
    const start = trigger === undefined || test === 'true' ? on : phrase('if', on, test);
    file.add(
      clauseOf(
        'reaction',
        called,
        options,
        ending.reduce((left, [word, part]) => phrase(word, left, part), phrase('do', start, steps)),
      ),
    );
  };
  const steps = stepsOf(parts.do);
  const ending: [string, Term][] = [];
  if (parts.after.length > 0) ending.push(['ensure', conjunction(parts.after.map((node) => readGoal(reading, node)))]);
  const failures = parts.elseDo.filter((node) => node.is('situlog:OnFailure'));
  if (failures.length > 0) ending.push(['on_failure', stepsOf(failures.flatMap((node) => node.operands))]);
  add(name, condition, steps, ending);
  const otherwise = parts.elseDo.filter((node) => !failures.includes(node));
  if (otherwise.length > 0) add(file.freshName(`${name}_else`), phrase('\\+', condition), stepsOf(otherwise), []);
}

export function readRule(reading: Reading, rule: Node): void {
  const parts = partsOf(rule);
  const options = readOptions(reading, rule);
  const [on, second] = parts.on;
  if (second) throw second.unsupported('a rule has one event', 'join its events with <Sequence> or <Conjunction>');
  const pattern = on && readPattern(reading, on);
  const guards = readGuards(reading, rule);
  const tests = parts.if.map((node) => readGoal(reading, node));
  const condition = conjunction([...tests, ...guards]);

  const [conclusion] = parts.then;
  if (
    conclusion?.name === 'Action' &&
    !on &&
    parts.then.length + parts.else.length + parts.elseDo.length + parts.after.length === 1
  ) {
    const steps = conjunction([condition, ...parts.do.map((node) => readStep(reading, node))]);
    return reading.file.add(clauseOf('action', readThing(reading, conclusion), options, steps));
  }
  for (const node of parts.then) conclude(reading, node, options, pattern, condition);
  for (const node of parts.else) conclude(reading, node, options, pattern, phrase('\\+', condition));
  if (parts.do.length + parts.elseDo.length > 0) {
    if (pattern === undefined) react(reading, rule, parts, options, undefined, condition);
    else react(reading, rule, parts, options, conjunction([pattern, ...guards]), conjunction(tests));
  } else if (parts.after.length > 0) throw parts.after[0]!.unsupported('a postcondition needs an action');
  else if (parts.then.length + parts.else.length === 0 && rule.operands.length > 0)
    throw rule.unsupported('this rule neither concludes nor does anything');
}
