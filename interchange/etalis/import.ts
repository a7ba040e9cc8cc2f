// An ETALIS event file as a rule file: its event rules, its Prolog clauses, and the facts that configure it.
import { CompileError } from '../../kb/diagnostic.ts';
import { indicatorOf } from '../../kb/passes/directives.ts';
import { callOf, elementsOf, enumerationOf, has, operandsOf, quoted } from '../../kb/syntax.ts';
import { ReadError } from '../../logic/reader/read.ts';
import { clausesOf } from '../../logic/reader/tokens.ts';
import type { Source, Syntax } from '../../logic/source.ts';
import { type Term, variablesOf } from '../../logic/term.ts';
import { commentsOf } from '../comments.ts';
import { directiveOf, keyOf, nameOf, phrase, Variables } from '../phrases.ts';
import { diagnosticOf, type Imported, RuleFile, Unsupported } from '../rule-file.ts';
import { goalOf } from './goals.ts';
import { eventOf, operatorAt } from './operators.ts';
import { ETALIS_POLICIES, type EtalisPolicy } from './policy.ts';
import { readerFor } from './read.ts';
import { RuleReader } from './rules.ts';

export type { EtalisPolicy };

/** The facts that tell ETALIS's own machinery what to do. */
const MACHINERY: ReadonlyMap<string, string> = new Map([
  ['persistent_event/1', 'events are kept by the service, not by a rule file'],
  ['persistent_rule/1', 'rules are kept by the service, not by a rule file'],
  ['use_module/1', 'other files are not read: import that one too, and include it'],
  ['module/2', 'Situlog has no modules'],
]);

/** The flags that change no result. */
const IDLE_FLAG = /^(?:logging|logging_to_file|output_temporary_files|store_fired_events|db_trace|prolog_backend)$/;

const isTrigger = (clause: Syntax): boolean => has(clause, 'print_trigger', 1) || has(clause, 'external_trigger', 1);

/** `db(Fact)` and the like are the clause inside them. */
const unwrapped = (clause: Syntax): Syntax =>
  ['db', 'static', 'prolog'].some((name) => has(clause, name, 1)) ? clause.args[0]! : clause;

/** `Label 'rule:' Rule` */
function labelled(clause: Syntax): { label?: Syntax; rule: Syntax } {
  return has(clause, 'rule:', 2) || has(clause, ':', 2)
    ? { label: clause.args[0]!, rule: clause.args[1]! }
    : { rule: clause };
}

function readAll(source: Source): (Syntax | ReadError)[] {
  const read = readerFor(source);
  return Array.from(clausesOf(source.text), (tokens) => {
    try {
      return read(tokens);
    } catch (error) {
      const from = tokens[0]!.offset;
      if (error instanceof RangeError)
        return new ReadError('this is nested too deeply', { source, from, to: from + 1 });
      if (error instanceof ReadError) return error;
      throw error;
    }
  });
}

class Importer {
  readonly #file: RuleFile;
  /** The `event_rule_property` facts, by their labels. */
  readonly #properties = new Map<Term, Syntax[][]>();
  /** The keys that triggers print; undefined if they print all, or there is none. */
  readonly #printed: ReadonlySet<string> | undefined;
  readonly #derived = new Set<string>();
  #policy: EtalisPolicy;

  constructor(file: RuleFile, clauses: readonly Syntax[], policy: EtalisPolicy) {
    this.#file = file;
    this.#policy = policy;
    const printed = clauses.filter(isTrigger).map(({ args }) => indicatorOf(args[0]!)?.key);
    this.#printed = printed.length > 0 && !printed.includes(undefined) ? new Set(printed as string[]) : undefined;
    for (const clause of clauses) this.#survey(clause);
  }

  /** Notes what holds for the whole file, wherever it stands. */
  #survey(clause: Syntax): void {
    const { rule } = labelled(unwrapped(clause));
    const head = has(rule, ':-', 2) || operatorAt(rule) === '<-' ? rule.args[0]! : rule;
    const key = callOf(has(head, 'do', 2) ? head.args[0]! : head)?.key;
    if (key !== undefined) this.#file.defined.add(key);
    if (key !== undefined && operatorAt(rule) === '<-') this.#derived.add(key);
    if (has(clause, 'event_rule_property', 3)) {
      const [label, ...property] = clause.args;
      this.#properties.set(label!.term, [...(this.#properties.get(label!.term) ?? []), property]);
    }
    for (const goal of has(clause, ':-', 1) ? operandsOf(clause.args[0]!, ',') : [])
      this.#policy = policyIn(goal) ?? this.#policy;
  }

  read(clause: Syntax): void {
    const file = this.#file;
    const { label, rule } = labelled(clause);
    const why = MACHINERY.get(callOf(clause)?.key ?? '');
    if (why) throw new Unsupported(clause, why);
    if (operatorAt(rule) === '<-') return this.#eventRule(rule, label);
    if (has(clause, ':-', 1) || has(clause, '?-', 1))
      return operandsOf(clause.args[0]!, ',').forEach((goal) => this.#directive(goal));
    if (isTrigger(clause)) {
      const key = indicatorOf(clause.args[0]!)?.key;
      if (key !== undefined && !this.#derived.has(key))
        file.report('changed', clause, `only derived events are reported, and no rule derives ${key}`);
    } else if (has(rule, 'do', 2))
      throw new Unsupported(clause, 'an action with no event is not carried over', 'write Event <- Pattern do Action');
    else if (!has(clause, 'event_rule_property', 3)) {
      const plain = unwrapped(clause);
      file.add(
        has(plain, ':-', 2) ? phrase(':-', eventOf(plain.args[0]!), goalOf(file, plain.args[1]!)) : eventOf(plain),
      );
    }
  }

  #directive(goal: Syntax): void {
    const isIdle = has(goal, 'set_etalis_flag', 2) && IDLE_FLAG.test(nameOf(goal.args[0]!.term));
    if (has(goal, 'dynamic', 1)) {
      for (const item of enumerationOf(goal.args[0]!)) {
        this.#file.declared.add(indicatorOf(item)?.key ?? '');
        this.#file.add(directiveOf('dynamic', item.term));
      }
    } else if (!isIdle && !policyIn(goal) && !has(goal, 'discontiguous', 1))
      this.#file.report('not-carried', goal, `a rule file runs no goal as it is loaded: ${quoted(goal)}`);
  }

  #eventRule(rule: Syntax, label: Syntax | undefined): void {
    const file = this.#file;
    const fresh = new Variables(variablesOf([rule.term]).map(({ name }) => name));
    const reader = new RuleReader({ file, policy: this.#policy, fresh }, label && this.#windowOf(label));
    if (label) file.comment(nameOf(label.term));
    reader.rule(rule);
    for (const head of reader.heads) {
      this.#derived.add(keyOf(head));
      if (this.#printed?.has(keyOf(head)) ?? true) file.use('reported', head);
    }
  }

  /** The seconds that a rule's properties allow a match. */
  #windowOf(label: Syntax): number | undefined {
    const listed = label.args
      .flatMap((list) => elementsOf(list) ?? [list])
      .map((property) => (has(property, 'property', 2) ? property.args : [property]));
    const bounds: number[] = [];
    for (const [name, value] of [...listed, ...(this.#properties.get(nameOf(label.term)) ?? [])] as [
      Syntax,
      Syntax?,
    ][]) {
      const isBound = name.term === 'event_rule_window' || name.term === 'window';
      if (isBound && typeof value?.term === 'number') bounds.push(value.term);
      else if (name.term !== 'window_step')
        this.#file.report('not-carried', name, `Situlog has nothing like the property ${quoted(name)}`);
      if (name.term === 'window')
        this.#file.report(
          'changed',
          name,
          'ETALIS sweeps old partners away now and then, and within drops them on time',
        );
    }
    return bounds.length > 0 ? Math.min(...bounds) : undefined;
  }
}

function policyIn(goal: Syntax): EtalisPolicy | undefined {
  if (!has(goal, 'set_etalis_flag', 2) || goal.args[0]!.term !== 'event_consumption_policy') return undefined;
  return ETALIS_POLICIES.find((policy) => goal.args[1]!.term === policy);
}

/** Throws CompileError if the text has clauses, and none can be read. */
export function importEtalis(source: Source, policy: EtalisPolicy): Imported {
  const all = readAll(source);
  const clauses = all.filter((clause): clause is Syntax => !(clause instanceof ReadError));
  const [first] = all;
  if (first instanceof ReadError && clauses.length === 0)
    throw new CompileError([diagnosticOf('syntax', first.place, first.message)]);
  const file = new RuleFile(source);
  const importer = new Importer(file, clauses, policy);
  const comments = commentsOf(source.text);
  for (const clause of all) {
    file.rule(clause instanceof ReadError ? clause.place : clause, () => {
      if (clause instanceof ReadError) throw new Unsupported(clause.place, clause.message);
      file.comment(comments.get(clause.from) ?? '');
      importer.read(clause);
    });
  }
  return file.finish();
}
