// Why, why not, what holds and what is awaited, for one run that keeps provenance. No question changes the run.
import { UnkeptWindow } from '../../engine/goals/window.ts';
import type { OutputRecord } from '../../engine/records.ts';
import type { Explanation, Miss, Pending, Situation } from './answers.ts';
import { History, type Past } from './history.ts';
import { Labels } from './labels.ts';
import { pendingIn, situationsIn } from './present.ts';
import { type Subject, subjectOf } from './subject.ts';
import { WhyNot } from './why-not.ts';
import { treesOf, why } from './why.ts';

export type { Explanation, Miss, MissReason, Pending, Situation } from './answers.ts';
export type { Past } from './history.ts';

export class Explainer {
  readonly #past: Past;
  readonly #labels = new Labels();

  constructor(past: Past) {
    this.#past = past;
  }

  /** Gives a record its `id` and `members`. To be called once for each record, in order. */
  label(record: OutputRecord): void {
    this.#labels.label(record);
  }

  /**
   * The derivations, oldest first, of a record or its id; of an event, send, violation or goal; or of a reaction's last
   * rollback. None if there is no such thing. Throws CompileError if the text names nothing in the program.
   */
  explain(subject: string | OutputRecord): Explanation[] {
    if (typeof subject !== 'string') return treesOf([subject]);
    if (!/^#\d+$/.test(subject)) return this.#ask(subject, why);
    return treesOf(this.#past.records().filter((record) => 'id' in record && record.id === subject));
  }

  /** The nearest miss of each clause that could have given it. Throws as `explain` does. */
  whyNot(goal: string): Miss[] {
    return this.#ask(goal, (history, subject) => new WhyNot(history).about(subject));
  }

  situations(): Situation[] {
    return situationsIn(new History(this.#past));
  }

  pending(): Pending[] {
    return pendingIn(this.#past.reasoner);
  }

  #ask<Answer>(text: string, question: (history: History, subject: Subject) => Answer): Answer {
    const history = new History(this.#past);
    const subject = subjectOf(history.program, text);
    try {
      return question(history, subject);
    } catch (error) {
      if (!(error instanceof UnkeptWindow) || subject.kind !== 'goal') throw error;
      return question(history.keeping(text), subject);
    }
  }
}
