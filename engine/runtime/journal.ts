import type { Term } from '../../logic/term.ts';
import { Buffer } from './buffer.ts';

export interface Access {
  readonly kind: 'read' | 'added' | 'removed' | 'written' | 'emitted' | 'sent';
  readonly name: string;
  /** A read has `undefined` where any value would have done. */
  readonly args: readonly (Term | undefined)[];
}

/** What steps read and change, for `concurrently` and the trial of two orders. Compiled in only where those occur. */
export class Journal extends Buffer<Access> {
  on = false;
  /** Reads are noted only inside `concurrently`, and not those that keep fluents up to date. */
  notesReads = false;

  note(kind: Access['kind'], name: string, args: Access['args']): void {
    this.add({ kind, name, args });
  }
}
