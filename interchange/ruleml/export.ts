// A rule base as one Reaction RuleML 1.0 document, valid against the schema of the KR CEP dialect.
import { compile, CompileError, type CompileOptions } from '../../kb/compile.ts';
import type {
  Clause,
  Constraint,
  Definition,
  EventRule,
  EventType,
  Field,
  Goal,
  Predicate,
  Program,
  Reaction,
} from '../../kb/program.ts';
import type { Place } from '../../logic/source.ts';
import { variablesOf } from '../../logic/term.ts';
import { diagnosticOf } from '../rule-file.ts';
import { inSourceOrder } from './source-order.ts';
import { FIELD_TYPES, PREFIXES } from './vocabulary.ts';
import { writeAtom, writeDo, writeGoal } from './write-goals.ts';
import { writeOn } from './write-patterns.ts';
import {
  qualification,
  writeCall,
  writeFluent,
  writeName,
  writeOwn,
  writeText,
  writeThing,
  writeValue,
  type Writing,
} from './write-terms.ts';
import { type Attributes, type Children, plain, tag, writeXml, type Xml } from './write-xml.ts';

interface Item {
  readonly place: Place;
  readonly isSignature?: true;
  readonly write: (writing: Writing) => Xml;
}

const ROOT_ATTRIBUTES = {
  xmlns: 'http://ruleml.org/spec',
  'xmlns:xs': 'http://www.w3.org/2001/XMLSchema',
  'xmlns:xsi': 'http://www.w3.org/2001/XMLSchema-instance',
  ...Object.fromEntries(Object.entries(PREFIXES).map(([prefix, iri]) => [`xmlns:${prefix}`, iri])),
};

const isTruth = (goal: Goal): boolean => goal.kind === 'and' && goal.goals.length === 0;

const optional = (writing: Writing, role: string, goal: Goal): Children =>
  isTruth(goal) ? undefined : plain(role, writeGoal(writing, goal));

/** The options that differ from their defaults are profiles. Call it after the rule's patterns have been written. */
const profiles = ({ policy = 'all' }: Writing, ...options: string[]): Xml[] =>
  [policy, ...options]
    .filter((option) => !['all', 'interval', 'immediate'].includes(option))
    .map((option) => plain('evaluation', tag('Profile', { type: `situlog:${option}` })));

const rule = (writing: Writing, attributes: Attributes, options: string[], ...parts: Children[]): Xml =>
  tag('Rule', attributes, profiles(writing, ...options), ...parts);

function writeEventRule(writing: Writing, { name }: EventType, { args, pattern, body, time }: EventRule): Xml {
  const then = plain('then', writeThing('Event', writeCall(writing, name, args)));
  return rule(writing, { style: 'reasoning' }, [time], writeOn(writing, pattern), optional(writing, 'if', body), then);
}

function writeClause(writing: Writing, { key, name, kind }: Predicate, { args, body }: Clause): Xml {
  if (kind === 'action') {
    const then = plain('then', writeThing('Action', writeCall(writing, name, args)));
    return tag('Rule', { style: 'active' }, then, writeDo(writing, body));
  }
  if (kind === 'context' || kind === 'situation') writing.fluent = writeFluent(writing, key, args);
  const head = writing.fluent ? plain('Holds', plain('fluent', writing.fluent)) : writeAtom(writing, key, args);
  if (!writing.fluent && isTruth(body) && (kind === 'helper' || variablesOf(args).length > 0)) return head;
  return rule(writing, { style: 'reasoning' }, [], plain('if', writeGoal(writing, body)), plain('then', head));
}

function writeReaction(writing: Writing, reaction: Reaction): Xml {
  const { name, pattern, filter, condition, steps, ensure, onFailure, priority, coupling } = reaction;
  const on = writeOn(writing, pattern);
  return tag(
    'Rule',
    { style: 'active' },
    optional(writing, 'guard', filter),
    profiles(writing, coupling),
    priority === 0 ? undefined : qualification('priority', writeValue(writing, priority)),
    plain('oid', writeText(name)),
    on,
    optional(writing, 'if', condition),
    writeDo(writing, steps),
    ensure && plain('after', writeGoal(writing, ensure)),
    // A plain `elseDo` would also run when the condition fails.
    onFailure && plain('elseDo', tag('Operator', { type: 'situlog:OnFailure' }, writeDo(writing, onFailure))),
  );
}

function writeConstraint(writing: Writing, { name, args, pattern, body }: Constraint): Xml {
  const then = plain('then', writeOwn('violation', writeCall(writing, name, args)));
  return rule(
    writing,
    { style: 'reasoning' },
    [],
    pattern && writeOn(writing, pattern),
    plain('if', writeGoal(writing, body)),
    then,
  );
}

function signature(element: string, type: string, { name, arity }: Definition, fields?: readonly Field[]): Xml {
  const variables = fields
    ? fields.map((field) => writeName('Var', field.name, { type: field.type && FIELD_TYPES[field.type] }))
    : Array.from({ length: arity }, () => plain('Var'));
  const attributes = { type: `situlog:${type}` };
  return element === 'Atom'
    ? tag(element, attributes, writeName('Rel', name), variables)
    : writeThing(element, plain('Expr', writeName('Fun', name), variables), attributes);
}

/** None, if the program reports what it would by default. */
function outputSignatures({ events, predicates }: Program): Xml[] {
  const candidates = [
    ...[...events.values()].map((type) => ({
      element: 'Event',
      definition: type as Definition,
      usual: type.rules.length > 0 || type.emitted,
    })),
    ...[...predicates.values()].map((predicate) => ({
      element: 'Fluent',
      definition: predicate,
      usual: predicate.kind === 'situation',
    })),
  ];
  if (candidates.every(({ definition, usual }) => definition.reported === usual && !definition.outputFields)) return [];
  return candidates
    .filter(({ definition }) => definition.reported)
    .map(({ element, definition }) =>
      signature(
        element,
        'Output',
        definition,
        definition.outputFields?.map((name) => ({ name })),
      ),
    );
}

function* itemsOf({ events, predicates, reactions, constraints }: Program): Generator<Item> {
  for (const type of events.values()) {
    const { input, place } = type;
    const role = input?.role === 'request' ? 'Request' : 'Observation';
    if (input) yield { place, isSignature: true, write: () => signature('Event', role, type, input.fields) };
    for (const one of type.rules) yield { place: one.place, write: (writing) => writeEventRule(writing, type, one) };
  }
  for (const predicate of predicates.values()) {
    const { key, kind, place, facts, clauses } = predicate;
    // A table with no rows still defines its name.
    if (kind === 'dynamic' || facts.length + clauses.length === 0)
      yield { place, isSignature: true, write: () => signature('Atom', 'Dynamic', predicate) };
    for (const fact of facts) yield { place: fact.place, write: (writing) => writeAtom(writing, key, fact.args) };
    for (const one of clauses) yield { place: one.place, write: (writing) => writeClause(writing, predicate, one) };
  }
  for (const one of reactions) yield { place: one.place, write: (writing) => writeReaction(writing, one) };
  for (const one of constraints) yield { place: one.place, write: (writing) => writeConstraint(writing, one) };
}

function described(element: Xml, comment: string): Xml {
  if (comment === '') return element;
  const meta = plain('meta', plain('Atom', tag('Rel', { iri: 'dc:description' }), writeText(comment)));
  return tag(element.name, element.attributes, meta, element.content as readonly Xml[]);
}

/** Included files and tables of facts become part of the document. Throws CompileError. */
export function exportRuleml(text: string, options: CompileOptions = {}): string {
  const source = { file: options.file ?? '<rules>', text };
  const program = compile(text, { ...options, file: source.file });
  const [signatures, formulas]: [Xml[], Xml[]] = [[], []];
  for (const { item, comment, durations } of inSourceOrder([...itemsOf(program)], source, options.load)) {
    try {
      (item.isSignature ? signatures : formulas).push(described(item.write({ program, durations }), comment));
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      throw new CompileError([
        diagnosticOf('limit', item.place, 'this clause is nested too deeply to be written as XML'),
      ]);
    }
  }
  const assertion = plain(
    'Assert',
    plain('evaluation', tag('Profile', { type: 'situlog:Semantics' })),
    [...signatures, ...outputSignatures(program)].map((declared) => plain('signature', declared)),
    program.zone === 'UTC' ? undefined : qualification('zone', writeText(program.zone)),
    formulas,
  );
  return writeXml(tag('RuleML', ROOT_ATTRIBUTES, assertion));
}
