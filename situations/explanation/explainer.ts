// Why, why not, what holds and what is awaited, for one run that keeps provenance.
import type { OutputRecord } from '../../engine/records.ts';
import type { Move } from '../move.ts';
import type { Reasoner } from '../reasoner.ts';
import type { Explanation, Miss, Pending, Situation } from './answers.ts';
import { Labels } from './labels.ts';

export type { Explanation, Miss, MissReason, Pending, Situation } from './answers.ts';

export interface Past {
  readonly reasoner: Reasoner;
  moves(): readonly Move[];
  records(): readonly OutputRecord[];
}

export class Explainer {
  readonly #past: Past;
  readonly #labels = new Labels();

  constructor(past: Past) {
    this.#past = past;
  }

  label(record: OutputRecord): void {
    this.#labels.label(record);
  }

  explain(_subject: string | OutputRecord): Explanation[] {
    throw new Error(`not yet written (${this.#past.records().length})`);
  }

  whyNot(_goal: string): Miss[] {
    throw new Error('not yet written');
  }

  situations(): Situation[] {
    throw new Error('not yet written');
  }

  pending(): Pending[] {
    throw new Error('not yet written');
  }
}
