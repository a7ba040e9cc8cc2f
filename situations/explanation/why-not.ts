// For each clause that could have given something, the nearest miss.
import type { Clause, EventType, Goal, Key, Pattern, Predicate, Rule } from '../../kb/program.ts';
import { isFluent } from '../../kb/walk.ts';
import { placeText } from '../../logic/source.ts';
import { indicator, type Term, termOf } from '../../logic/term.ts';
import type { Explanation, Miss } from './answers.ts';
import { allOf, type Bindings, fit, NO_BINDINGS } from './bindings.ts';
import { clauseStop, spanStop } from './clause-stops.ts';
import { failingGoal } from './goal-stops.ts';
import type { History } from './history.ts';
import { dateIn, furthest, type Inquiry, neverCameIn, type Stop } from './inquiry.ts';
import { stopOf } from './pattern-stops.ts';
import { PROBE } from './probes.ts';
import { type Effect, otherWay, reactionStop, waysTo } from './reaction-stops.ts';
import { Setting } from './setting.ts';
import type { Subject } from './subject.ts';
import { defined, membersOf } from './tree.ts';
import { occurrencesOf, recordsOf, treesOf, why } from './why.ts';
import { sourceText, termText } from './wording.ts';

/** Of the things that are looked into because another lacked them. */
const MOST = { depth: 5, subjects: 25 };

const NO_RULE = { joins: new Set<never>() };

function missOf(subject: Term, rule: Rule | undefined, stop: Stop): Miss {
  const { reason, detail, at, reached = [], evidence = [], because = [] } = stop;
  const { members, omitted } = membersOf(reached);
  return defined({
    subject: termText(subject),
    place: rule && placeText(rule.place),
    clause: rule && sourceText(rule.place),
    reached: members,
    omitted,
    reason,
    detail,
    stoppedAt: at && placeText(at),
    evidence,
    because,
  });
}

export class WhyNot {
  readonly #history: History;
  /** What is being looked into, outermost first. */
  readonly #path: readonly string[];
  readonly #budget: { left: number };

  constructor(history: History, path: readonly string[] = [], budget = { left: MOST.subjects }) {
    this.#history = history;
    this.#path = path;
    this.#budget = budget;
  }

  about(subject: Subject): Miss[] {
    const { term } = subject;
    const history = this.#history;
    const alone = (stop: Stop): Miss[] => [missOf(term, undefined, stop)];
    if (subject.kind === 'reaction')
      return subject.reactions.map((one) =>
        missOf(term, one, reactionStop(this.#inquiry(one, term), one, NO_BINDINGS)),
      );
    const found = subject.kind === 'goal' && history.ask(subject.query).length === 0 ? [] : why(history, subject);
    const last = found.at(-1);
    if (last !== undefined && last.kind !== 'refused') {
      const how = subject.kind === 'goal' ? 'does hold' : `did happen, at ${dateIn({ history }, last.time!)}`;
      return alone({
        reason: 'happened',
        detail: `${subject.kind === 'goal' ? termText(term) : last.text} ${how}`,
        evidence: [last],
      });
    }
    switch (subject.kind) {
      case 'occurrence': {
        const { pattern } = subject;
        if (pattern.kind === 'event') return this.#ofEvent(history.program.events.get(pattern.event)!, pattern.args);
        return alone(stopOf(pattern, new Setting(this.#inquiry(NO_RULE, term), NO_BINDINGS)));
      }
      case 'send': {
        const effect: Effect = (step) => (step.kind === 'send' ? [step.channel, step.message] : undefined);
        return orNoClause(term, this.#ofEffect(term, effect, subject.args), 'no step sends');
      }
      case 'violation':
        return orNoClause(term, this.#ofClauses(term, subject.constraints, subject.args), 'no clause fits');
      case 'goal': {
        const { goal, joins, safe } = subject.query;
        if (goal.kind === 'call') return this.#ofPredicate(history.program.predicates.get(goal.predicate)!, goal.args);
        return alone(safe ? this.#goalStop(this.#inquiry({ joins }, term), goal, NO_BINDINGS) : noSolution(goal));
      }
    }
  }

  #inquiry({ joins }: Pick<Rule, 'joins'>, subject: Term): Inquiry {
    const path = [...this.#path, termText(subject)];
    const lacks: Inquiry['lacks'] = (key, args, when) => {
      const { events, predicates } = this.#history.program;
      const { name, place } = events.get(key) ?? predicates.get(key)!;
      if (path.length >= MOST.depth || path.includes(termText(termOf(name, args))) || this.#budget.left-- <= 0)
        return [];
      const predicate = predicates.get(key);
      // Plain facts never change, so they need no replay.
      const history = when && predicate?.kind !== 'facts' ? when() : this.#history;
      const inner = new WhyNot(history, path, this.#budget);
      if (predicate === undefined) {
        const hasCome = occurrencesOf(history, { kind: 'event', event: key, args, place }).length > 0;
        return hasCome ? [] : inner.#ofEvent(events.get(key)!, args);
      }
      const holds = history.solve([{ kind: 'call', predicate: key, args, place }], new Set(), NO_BINDINGS).length > 0;
      return holds ? [] : inner.#ofPredicate(predicate, args);
    };
    return { history: this.#history, joins, lacks };
  }

  #ofEvent({ key, name, rules, input, raised }: EventType, args: readonly Term[]): Miss[] {
    const term = termOf(name, args);
    const effect: Effect = (step) => (step.kind === 'emit' && step.event === key ? step.args : undefined);
    const misses = [...this.#ofClauses(term, rules, args), ...this.#ofEffect(term, effect, args)];
    if (!input && !raised) return orNoClause(term, misses, 'no clause fits');
    const [refusal] = treesOf(recordsOf(this.#history, 'refused', term).slice(-1));
    const stop: Stop = refusal
      ? {
          reason: 'rolled-back',
          detail: `${refusal.text} was refused at ${dateIn({ history: this.#history }, refusal.time!)}: ${refusal.detail}`,
        }
      : { reason: 'never-came', detail: `${termText(term)} ${neverCameIn(this.#history)}` };
    return [missOf(term, undefined, stop), ...misses];
  }

  #ofPredicate(predicate: Predicate, args: readonly Term[]): Miss[] {
    const { key, name, kind, clauses, facts } = predicate;
    const term = termOf(name, args);
    if (kind === 'helper')
      return [missOf(term, undefined, { reason: 'no-clause', detail: `${termText(term)} has no solution` })];
    if (kind !== 'dynamic') {
      const lack = isFluent(predicate) || facts.length === 0 ? 'no clause fits' : 'no fact fits';
      return orNoClause(term, this.#ofClauses(term, clauses, args), lack);
    }
    const removal = this.#removalOf(predicate, args);
    if (removal !== undefined) {
      const detail = `${termText(term)} was retracted at ${dateIn({ history: this.#history }, removal.time)}`;
      return [missOf(term, undefined, { reason: 'closed', detail, evidence: removal.by })];
    }
    const effect: Effect = (step) => (step.kind === 'assert' && step.predicate === key ? step.args : undefined);
    return orNoClause(term, this.#ofEffect(term, effect, args), 'no fact fits, and no step asserts,');
  }

  /** When the last such fact went, found by a fluent that holds while there is one. */
  #removalOf(
    { key: predicate, place }: Predicate,
    args: readonly Term[],
  ): { time: number; by: readonly Explanation[] } | undefined {
    const key: Key = indicator(PROBE, 0);
    const clauses: Clause[] = [{ args: [], body: { kind: 'call', predicate, args, place }, joins: new Set(), place }];
    const fluent: Predicate = {
      key,
      name: PROBE,
      arity: 0,
      kind: 'context',
      facts: [],
      clauses,
      reported: false,
      place,
    };
    const pattern: Pattern = { kind: 'ended', fluent: key, args: [], place };
    const last = this.#history.matches({ pattern, filter: allOf([], place), ...NO_RULE, fluent }, NO_BINDINGS).at(-1);
    return last && { time: last.time, by: membersOf(last.members[0]!.members.slice(1)).members };
  }

  #ofClauses(term: Term, clauses: readonly (Clause & { pattern?: Pattern })[], args: readonly Term[]): Miss[] {
    return clauses.flatMap((clause) => {
      const [given, inquiry] = [fit(clause.args, args), this.#inquiry(clause, term)];
      if (given === undefined) return [];
      const { pattern, body } = clause;
      return missOf(
        term,
        clause,
        pattern ? clauseStop(inquiry, pattern, body, given) : this.#goalStop(inquiry, body, given),
      );
    });
  }

  #goalStop(inquiry: Inquiry, body: Goal, given: Bindings): Stop {
    const stop = failingGoal(inquiry, body, {
      bound: new Set(given.keys()),
      // Goals in the present have no newest solution, and the first is the one that a reader expects.
      solve: (goals) => this.#history.solve(goals, inquiry.joins, given).reverse(),
      span: (span, { values }) => spanStop(inquiry, span, values),
    });
    return stop ?? noSolution(body);
  }

  #ofEffect(term: Term, effect: Effect, args: readonly Term[]): Miss[] {
    const { program } = this.#history;
    return program.reactions.flatMap((reaction) => {
      const stopsIn = (steps: Goal | undefined): ReturnType<typeof reactionStop>[] =>
        (steps ? waysTo(program, steps, effect, args) : []).map((given) =>
          reactionStop(this.#inquiry(reaction, term), reaction, given),
        );

      const stops = [
        ...stopsIn(reaction.steps).map((stop) => (stop.run ? otherWay(this.#history, reaction, stop, stop.run) : stop)),
        ...stopsIn(reaction.onFailure).map((stop): Stop => {
          if (stop.run)
            return {
              ...stop,
              reason: 'failed-goal',
              detail: `${stop.detail}, and did not fail, so its on_failure never ran`,
            };
          return stop.reason === 'rolled-back'
            ? { ...stop, detail: `${stop.detail}; its on_failure did not give it` }
            : stop;
        }),
      ];
      return stops.length > 0 ? missOf(term, reaction, furthest(stops)) : [];
    });
  }
}

const noSolution = ({ place }: Goal): Stop => ({
  reason: 'failed-goal',
  detail: `${sourceText(place)} has no solution`,
  at: place,
});

const orNoClause = (term: Term, misses: Miss[], lack: string): Miss[] =>
  misses.length > 0 ? misses : [missOf(term, undefined, { reason: 'no-clause', detail: `${lack} ${termText(term)}` })];
