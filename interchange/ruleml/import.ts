// A Reaction RuleML document as a rule file: its performatives, rule bases and declarations.
import { entryOf } from '../../kb/memo.ts';
import type { Source } from '../../logic/source.ts';
import type { Term } from '../../logic/term.ts';
import { layOut } from '../layout.ts';
import { conjunction, directiveOf, indicatorOf, keyOf, named, phrase } from '../phrases.ts';
import { type Imported, RuleFile, Unsupported } from '../rule-file.ts';
import { CONTAINERS, type Node, readDocument } from './node.ts';
import { isField, slottedName } from './read-events.ts';
import { quantified, readFacts, readGoal } from './read-goals.ts';
import { addClause, partsOf, readEffect, readRule } from './read-rules.ts';
import { type Document, localPart, qualified, type Reading, readName, readValue, startReading } from './read-terms.ts';
import { FIELD_TYPES, keyFor } from './vocabulary.ts';

const DIRECTIVES: ReadonlyMap<string, string> = new Map([
  ['situlog:Observation', 'input'],
  ['situlog:Request', 'request'],
  ['situlog:Dynamic', 'dynamic'],
  ['situlog:Output', 'output'],
]);

/** On the stratified programs that Situlog takes, these all give the model that it computes. */
const AGREEING_PROFILE = /^situlog:Semantics$|^ruleml:(?:Well-?Founded|Answer-?Set|StableModel|Stratified)-?Semantics$/;

/** What must be known of the whole document before a rule is read. */
function survey(root: Node, file: RuleFile): Document {
  const slots = new Map<string, Set<string>>();
  const concluded = new Set<string>();
  for (const node of root.descendants()) {
    try {
      for (const slot of node.children('slot')) {
        const [name, value] = slot.exactly(2) as [Node, Node];
        const isFrame = node.name === 'Atom' && node.children('oid').length > 0 && node.operands.length === 0;
        if (!isFrame && node.name !== 'Time' && isField(node, readName(name), value))
          entryOf(slots, slottedName(node), () => new Set()).add(readName(name));
      }
      if (node.name === 'Atom' && node.peek('type') === 'situlog:Dynamic') concluded.add(slottedName(node));
      const isRule = node.name === 'Rule' || node.name === 'Implies';
      if (!isRule && !CONTAINERS.has(node.name) && node.name !== 'Forall') continue;
      for (const head of isRule ? partsOf(node).then : node.operands) {
        if (head.name === 'Atom') concluded.add(slottedName(head));
        if (head.name === 'Action' && isRule) concluded.add(slottedName(head.operands[0] ?? head));
      }
    } catch (error) {
      // It is reported when its rule is read.
      if (!(error instanceof Unsupported)) throw error;
    }
  }
  return { file, concluded, slots: new Map(Array.from(slots, ([name, names]) => [name, [...names]])) };
}

/** Descriptions become comments, and so does all other metadata. */
function readMeta({ file }: Document, node: Node): void {
  for (const meta of node.take('meta')) {
    const [relation, value] = meta.operands[0]?.operands ?? [];
    const label = relation?.name === 'Rel' ? localPart(readName(relation)) : 'meta';
    const isDescription = label === 'description' && value !== undefined;
    file.comment(isDescription ? readName(value) : `${label}: ${meta.text.replace(/\s+/g, ' ').trim()}`);
    meta.dismiss();
  }
}

function readSignature(reading: Reading, node: Node, directive: string): void {
  readMeta(reading, node);
  node.attribute('type');
  const [name, ...variables] = (node.name === 'Atom' ? node : node.only).operands;
  if (!name) throw node.unsupported('this signature has no name');
  const fields = variables.map((variable): Term => {
    const type = keyFor(FIELD_TYPES, variable.peek('type'));
    return type && variable.attribute('type') ? phrase(':', readName(variable), type) : readName(variable);
  });
  const call = named(readName(name), fields);
  if (directive !== 'output') reading.file.declared.add(keyOf(call));
  const isCounted = directive === 'dynamic' || (directive === 'output' && variables.every(({ text }) => text === ''));
  reading.file.add(directiveOf(directive, isCounted ? indicatorOf(call) : call));
}

/** Takes the asides that a rule and a rule base have alike, if they ask for nothing that Situlog does not do anyway. */
function readInterface(node: Node): void {
  const agrees = (evaluation: Node): boolean => AGREEING_PROFILE.test(evaluation.operands[0]?.peek('type') ?? '');
  const isPlain = (aside: Node): boolean =>
    aside.descendants().every((part) => part.peek('type') === undefined && part.name !== 'guard');
  const isUniversal = (aside: Node): boolean =>
    aside.descendants().every(({ name }) => ['quantification', 'Forall', 'declare', 'Var'].includes(name));
  const asides = [
    ...node.take('evaluation', agrees),
    ...node.take('signature', isPlain),
    ...node.take('quantification', isUniversal),
  ];
  for (const aside of asides) aside.dismiss();
}

/** A name that nothing refers to. */
function dismissLabel(node: Node): void {
  for (const identity of node.take('oid', (oid) => oid.operands[0]?.name === 'Ind')) identity.dismiss();
}

function readFormula(reading: Reading, node: Node): void {
  readMeta(reading, node);
  readInterface(node);
  switch (node.name) {
    case 'Rule':
    case 'Implies':
      // The interface that it refers to is read, and reported, where it stands.
      node.attribute('keyref');
      readRule(reading, node);
      return dismissLabel(node);
    case 'Forall': {
      const inner = quantified(reading, node);
      return readFormula(inner.reading, inner.formula);
    }
    case 'And':
      return node.operands.forEach((part) => readFormula(reading, part));
    case 'Equivalent': {
      const sides = node.exactly(2);
      for (const [head, body] of [sides, sides.toReversed()] as [Node, Node][])
        for (const fact of readFacts(reading, head)) addClause(reading, fact, readGoal(reading, body));
      return;
    }
    case 'Initiates':
    case 'Terminates':
      return readEffect(reading, node);
    case 'Query':
      throw node.unsupported(
        `a query is not a rule: ${layOut(conjunction(node.operands.map((part) => readGoal(reading, part))))}`,
        'ask it with situlog query',
      );
    case 'Event':
    case 'Happens':
      throw node.unsupported('an occurrence of an event is input, not a rule', 'put it in a file of events');
    case 'Retract':
    case 'Update':
    case 'Send':
      throw node.unsupported(
        `<${node.name}> outside a rule is a step of a session, and a rule file holds only the starting state`,
      );
    case 'include':
    case 'Consult':
      throw node.unsupported('other documents are never fetched', 'import that one too, and include it');
    default:
      for (const fact of readFacts(reading, node)) addClause(reading, fact);
      return dismissLabel(node);
  }
}

/** Reads one rule or declaration, and reports what was not read of it. */
function readItem(document: Document, node: Node, read: (reading: Reading) => void): void {
  const { file } = document;
  file.rule(node.place, () => {
    read(startReading(document));
    for (const [place, what] of node.leftovers())
      file.report('not-carried', place, `${what} is left out: Situlog has nothing like it`);
  });
  node.dismiss();
}

function readContainer(document: Document, node: Node): void {
  const directiveFor = (signature: Node): string | undefined =>
    DIRECTIVES.get(signature.operands[0]?.peek('type') ?? '');
  document.file.rule(node.place, () => readMeta(document, node));
  for (const signature of node.take('signature', (child) => directiveFor(child) !== undefined))
    readItem(document, signature, (reading) => readSignature(reading, signature.only, directiveFor(signature)!));
  document.file.rule(node.place, () => {
    const zone = qualified(node, 'zone')?.[0];
    if (zone) document.file.add(directiveOf('zone', readValue(startReading(document), zone)));
  });
  for (const part of node.operands) {
    if (CONTAINERS.has(part.name)) readContainer(document, part);
    else readItem(document, part, (reading) => readFormula(reading, part));
  }
  readItem(document, node, () => {
    readInterface(node);
    dismissLabel(node);
  });
}

/** Throws CompileError if the text is not a RuleML document. */
export function importRuleml(source: Source): Imported {
  const root = readDocument(source);
  const file = new RuleFile(source);
  readContainer(survey(root, file), root);
  return file.finish();
}
