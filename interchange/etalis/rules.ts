// One event rule of ETALIS as clauses. A part that needs a policy or a state of its own becomes a rule of its own.
import type { Policy } from '../../kb/program.ts';
import { callOf, has, operandsOf, quoted } from '../../kb/syntax.ts';
import type { Place, Syntax } from '../../logic/source.ts';
import { type Term, type Var, variablesOf } from '../../logic/term.ts';
import { argsOf, clauseOf, conjunction, joined, keyOf, named, nameOf, phrase } from '../phrases.ts';
import { Unsupported } from '../rule-file.ts';
import { firstSolutionOf, goalOf, isEffect, seconds, stepsOf } from './goals.ts';
import { AGGREGATES, boundBy, eventOf, isQuery, operatorAt, RELATIONS } from './operators.ts';
import { isEvent, joinsOf, type Setting, underPolicy } from './policy.ts';

/** `Pattern, Goals`, and the policy that its operator insists on. */
interface Trigger {
  readonly pattern: Term;
  readonly goals: readonly Term[];
  readonly policy?: Policy;
}

export class RuleReader {
  /** The events of the source that it has defined. */
  readonly heads: Term[] = [];
  readonly #setting: Setting;
  /** The most seconds that a match may span. */
  readonly #window: number | undefined;
  #stem = '';

  constructor(setting: Setting, window: number | undefined) {
    this.#setting = setting;
    this.#window = window;
  }

  /** `Head <- Body`, or `Head do Goals <- Body`. Gives the head. */
  rule(syntax: Syntax): Term {
    let [written, body] = syntax.args as [Syntax, Syntax];
    let last: Syntax[] = [];
    if (has(written, 'do', 2)) [written, last] = [written.args[0]!, operandsOf(written.args[1]!, ',')];
    else if (has(body, 'do', 2) || has(body, 'where', 2))
      [body, last] = [body.args[0]!, operandsOf(body.args[1]!, ',')];
    const isAlarm = has(written, 'exceptionAlarm', 2) || has(written, 'exceptionAlarmAbsoluteDatime', 2);
    const head = eventOf(isAlarm ? written.args[0]! : written);
    this.#setting.file.defined.add(keyOf(head));
    this.#stem = nameOf(head);
    this.heads.push(head);

    const pure = last.findLastIndex((goal) => !isEffect(goal)) + 1;
    const trigger = this.#filtered(
      this.#trigger(body),
      conjunction(last.slice(0, pure).map((goal) => goalOf(this.#setting.file, goal))),
    );
    const effects = last.slice(pure);
    // The effects may need variables that the head does not show.
    const matched = effects.length > 0 ? { pattern: this.#part(body, trigger), goals: [] } : trigger;
    if (effects.length > 0) this.#react(effects, matched.pattern);
    this.#add(body, head, isAlarm ? this.#alarm(written, matched) : matched);
    return head;
  }

  #react(effects: readonly Syntax[], pattern: Term): void {
    const { file } = this.#setting;
    file.report(
      'changed',
      effects[0]!,
      'effects run in a reaction, after all events of the step are derived; facts are a set, and printing is a send',
    );
    file.add(
      clauseOf(
        'reaction',
        file.freshName(`${this.#stem}_effects`),
        [],
        phrase('do', phrase('on', pattern), stepsOf(file, effects)),
      ),
    );
  }

  #alarm(alarm: Syntax, trigger: Trigger): Trigger {
    const [pattern, time] = [this.#nested(alarm, trigger), alarm.args[1]!.term];
    if (has(alarm, 'exceptionAlarm', 2))
      return { pattern: phrase('seq', pattern, phrase('after', seconds(time))), goals: [] };
    const end = this.#setting.fresh.fresh('End');
    return { pattern: phrase('seq', phrase('at', pattern, end), phrase('after', phrase('-', time, end))), goals: [] };
  }

  #add(place: Place, head: Term, trigger: Trigger): void {
    const { goals } = trigger;
    const bounded =
      this.#window === undefined ? trigger.pattern : phrase('within', trigger.pattern, seconds(this.#window));
    const { pattern, policy } = trigger.policy
      ? { pattern: bounded, policy: trigger.policy }
      : underPolicy(this.#setting, place, bounded);
    this.#setting.file.add(
      clauseOf('event', head, policy === 'all' ? [] : [phrase('policy', policy)], conjunction([pattern, ...goals])),
    );
  }

  #newEvent(suffix: string, args: readonly Term[]): Term {
    return named(this.#setting.file.freshName(`${this.#stem}_${suffix}`), args);
  }

  /** An event of its own for a trigger, with the variables that this binds. */
  #part(place: Place, trigger: Trigger): Term {
    const head = this.#newEvent('part', boundBy(conjunction([trigger.pattern, ...trigger.goals])));
    this.#add(place, head, trigger);
    return head;
  }

  /** ETALIS tests a goal after the partners are used up, where a `where` on a join would help to choose them. */
  #nested(place: Place, trigger: Trigger): Term {
    const { pattern, goals, policy } = trigger;
    const chooses = this.#setting.policy !== 'unrestricted' && joinsOf(pattern).length > 0;
    if (policy || (goals.length > 0 && chooses)) return this.#part(place, trigger);
    return goals.length > 0 ? phrase('where', pattern, conjunction(goals)) : pattern;
  }

  /** A pattern with no join in it, so that the policy of the rule around it does not touch it. */
  #alone(syntax: Syntax): Term {
    const trigger = this.#trigger(syntax);
    return joinsOf(trigger.pattern).length > 0 ? this.#part(syntax, trigger) : this.#nested(syntax, trigger);
  }

  /** A rule has one policy, and `seq` and `and` need different ones. Right of a `seq`, only a single `event` will do. */
  #operand(syntax: Syntax, allowed: 'seq' | 'and' | 'event'): Term {
    const trigger = this.#trigger(syntax);
    const { pattern, goals } = trigger;
    const fits =
      allowed === 'event'
        ? isEvent(pattern) && goals.length === 0
        : joinsOf(pattern).every(({ functor }) => functor === allowed);
    return fits || this.#setting.policy === 'unrestricted'
      ? this.#nested(syntax, trigger)
      : this.#part(syntax, trigger);
  }

  #filtered(trigger: Trigger, goal: Term): Trigger {
    if (goal === 'true') return trigger;
    return {
      ...trigger,
      goals: [...trigger.goals, firstSolutionOf(goal, variablesOf([trigger.pattern, ...trigger.goals]))],
    };
  }

  #trigger(syntax: Syntax): Trigger {
    const { file } = this.#setting;
    const operator = operatorAt(syntax);
    const [left, right] = syntax.args as [Syntax, Syntax];
    const only = (pattern: Term): Trigger => ({ pattern, goals: [] });
    const both = (name: string): Term =>
      phrase(name, ...[left, right].map((side) => this.#operand(side, name === 'and' ? 'and' : 'seq')));
    if (['during', 'starts', 'finishes', 'meets', 'equals'].includes(operator))
      file.report('changed', syntax, `${operator} compares times to the millisecond, and in ETALIS to the second`);
    if (RELATIONS.has(operator))
      return {
        ...only(this.#related(operator, left, right)),
        policy: this.#setting.policy === 'unrestricted' ? 'all' : 'chronicle',
      };
    switch (operator) {
      case 'seq':
        return this.#sequence(left, right);
      case 'and':
      case 'or':
      case 'meets':
      case 'equals':
        return only(both(operator));
      case 'forall_seq':
        if (this.#setting.policy !== 'unrestricted')
          file.report(
            'changed',
            syntax,
            'if an event repeats while it waits, both are kept, and in ETALIS only the last',
          );
        return { ...only(phrase('seq', this.#alone(left), this.#alone(right))), policy: 'continuous' };
      case 'within':
        if (operatorAt(left) !== 'seq') throw new Unsupported(syntax, 'ETALIS gives within a meaning only after a seq');
        file.report(
          'changed',
          right,
          'the bound is inclusive, and counts from the start of the first event, not from its end',
        );
        return {
          ...only(
            phrase(
              'within',
              joined(
                'seq',
                left.args.map((side) => this.#alone(side)),
              ),
              seconds(right.term),
            ),
          ),
          policy: 'continuous',
        };
      case 'where':
      case 'do':
        return this.#filtered(this.#trigger(left), goalOf(file, right));
      case 'event_multiply': {
        const trigger = this.#trigger(left);
        return { ...trigger, goals: [...trigger.goals, goalOf(file, right)] };
      }
      case 'check': {
        const trigger = this.#trigger(left);
        const times = this.#times();
        return this.#filtered(
          { ...trigger, pattern: phrase('at', trigger.pattern, phrase('..', ...times)) },
          goalOf(file, right, times),
        );
      }
      case 'cnot': {
        if (operatorAt(left) !== 'seq')
          throw new Unsupported(syntax, 'cnot is carried over only after a seq, which says between what events');
        const [first, second] = [this.#operand(left.args[0]!, 'seq'), this.#operand(left.args[1]!, 'event')];
        return only(joined('seq', [first, phrase('no', this.#alone(right)), second]));
      }
      case 'fnot':
        return this.#notYet(this.#trigger(left), this.#alone(right));
      case '<-':
        return only(this.rule(syntax));
      case 'not':
      case 'ntimes':
        throw new Unsupported(syntax, `ETALIS reads ${operator}, but gives it no meaning`);
      default:
        if (isQuery(syntax) || has(syntax, 'star_times', 1) || has(syntax, 'aggregate', 3))
          throw new Unsupported(syntax, `${quoted(syntax)} has a meaning only after a seq`);
        return only(file.use('matched', eventOf(syntax)));
    }
  }

  #sequence(left: Syntax, right: Syntax): Trigger {
    const { file, fresh } = this.#setting;
    if (isQuery(right)) return this.#filtered(this.#trigger(left), goalOf(file, right.args[0]!));
    if (isQuery(left)) return this.#filtered(this.#trigger(right), goalOf(file, left.args[0]!));
    const isRepeated = has(right, 'star_times', 1);
    if (!isRepeated && !has(right, 'aggregate', 3))
      return { pattern: phrase('seq', this.#operand(left, 'seq'), this.#operand(right, 'event')), goals: [] };

    // Both are iterations: an event that each further occurrence replaces with a longer one.
    const start = this.#trigger(left);
    const keys = boundBy(conjunction([start.pattern, ...start.goals]));
    const next = (before: Term, repeated: Syntax, ...goals: Term[]): Trigger => ({
      pattern: phrase('seq', before, this.#alone(repeated)),
      goals,
      policy: 'continuous',
    });
    if (isRepeated) {
      const run = this.#newEvent('run', keys);
      this.#add(left, run, start);
      this.#add(right, run, next(run, right.args[0]!));
      return { pattern: run, goals: [] };
    }
    const [spec, repeated, result] = right.args as [Syntax, Syntax, Syntax];
    const aggregate = AGGREGATES.get(callOf(spec)?.key ?? '');
    if (!aggregate) throw new Unsupported(spec, `ETALIS has no aggregate ${quoted(spec)}`);
    const name = nameOf(this.#newEvent(nameOf(spec.term), []));
    const total = (value: Term): Term => named(name, [...keys, value]);
    const [before, after] = [fresh.fresh('Before'), fresh.fresh('After')];
    this.#add(left, total(aggregate[0]), start);
    this.#add(
      right,
      total(after),
      next(total(before), repeated, phrase('is', after, aggregate[1](before, argsOf(spec.term)[0]!))),
    );
    return { pattern: total(result.term), goals: [] };
  }

  #times(): [Var, Var] {
    return [this.#setting.fresh.fresh('Start'), this.#setting.fresh.fresh('End')];
  }

  #related(relation: string, ...sides: Syntax[]): Term {
    const times = [this.#times(), this.#times()] as const;
    const timed = sides.map((side, index) => phrase('at', this.#alone(side), phrase('..', ...times[index]!)));
    return phrase('where', joined('and', timed), conjunction(RELATIONS.get(relation)!(...times[0], ...times[1])));
  }

  /** `P fnot N`: no N has ever occurred. A fact remembers those that have. */
  #notYet(trigger: Trigger, absent: Term): Trigger {
    const { file } = this.#setting;
    const bound = variablesOf([trigger.pattern, ...trigger.goals]);
    const seen = named(
      file.freshName(`${this.#stem}_blocked`),
      variablesOf([absent]).filter((key) => bound.includes(key)),
    );
    const remember = phrase('do', phrase('on', absent), phrase('assert', file.use('changed', seen)));
    file.add(clauseOf('reaction', file.freshName(`block_${this.#stem}`), [], remember));
    return { ...trigger, goals: [...trigger.goals, phrase('\\+', seen)] };
  }
}
