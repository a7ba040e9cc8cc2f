import type { CanonicalEvent } from '../../io/event.ts';
import type { Core } from '../ledger.ts';

/** What a node's ledger has in place of an engine. The rules run in the partitions, so it only keeps the shared time. */
export class Clock implements Core {
  now: number | undefined;

  constructor(snapshot: string | null) {
    this.now = (JSON.parse(snapshot ?? 'null') as number | null) ?? undefined;
  }

  /** The node that read the events has checked their form, and the ledger checks their ids. */
  vet(): void {}

  push({ time }: Partial<CanonicalEvent>): void {
    if (time !== undefined) this.advanceTo(time);
  }

  advanceTo(time: number): void {
    this.now = Math.max(this.now ?? time, time);
  }

  snapshot(): string {
    return JSON.stringify(this.now ?? null);
  }
}
