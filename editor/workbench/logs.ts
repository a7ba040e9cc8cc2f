// The logs that the page may ask for. It names one, and never gives a path.
import { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { InputError } from '../../engine/input-error.ts';
import type { ErrorRecord } from '../../engine/records.ts';
import type { CanonicalEvent } from '../../io/event.ts';
import { feed } from '../../io/feed.ts';
import { fileInput, type Input } from '../../io/input.ts';
import type { Program } from '../../kb/program.ts';
import { Problem } from '../../service/problem.ts';
import { eventsFileOf } from './examples.ts';
import type { LogName, Reading } from './protocol.ts';

const MOST = { events: 1_000_000, unusable: 100, dropped: 4 };

export class Logs {
  readonly #given: readonly Input[];
  readonly #dropped = new Map<number, Buffer>();
  #drops = 0;

  constructor(given: readonly Input[]) {
    this.#given = given;
  }

  /** Keeps a dropped file in memory, and gives its id. */
  keep(bytes: Buffer): number {
    this.#dropped.set(++this.#drops, bytes);
    this.#dropped.delete(this.#drops - MOST.dropped);
    return this.#drops;
  }

  /** Sorted and corrected, as for `run`. Without a program, every type and field is kept. Throws InputError. */
  async read(name: LogName, program?: Program): Promise<Reading> {
    const { events, faults, tally } = await feed(this.#inputsOf(name), {
      program,
      start: (counts) => ({
        tally: counts,
        events: [] as CanonicalEvent[],
        faults: { first: [] as ErrorRecord[], count: 0 },
        push(event: CanonicalEvent) {
          if (this.events.push(event) > MOST.events)
            throw new Problem(413, `the workbench takes at most ${MOST.events} rows; give it part of the log`);
        },
        unusable(record: ErrorRecord) {
          if (this.faults.count++ < MOST.unusable) this.faults.first.push(record);
        },
      }),
    });
    const undeclaredRows = [...tally.undeclared.values()].reduce((sum, { rows }) => sum + rows, 0);
    return { events, unusable: faults.first, unusableRows: faults.count, undeclaredRows, notes: [...tally.notes] };
  }

  #inputsOf(log: LogName): readonly Input[] {
    if (log.kind === 'given') return this.#given;
    if (log.kind === 'example') return [fileInput(eventsFileOf(log.name))];
    const bytes = this.#dropped.get(log.id);
    if (bytes === undefined) throw new InputError(`${log.name} is no longer held; open it again`);
    const open = (): Readable =>
      /\.gz$/i.test(log.name) ? Readable.from(bytes).pipe(createGunzip()) : Readable.from(bytes);
    return [{ name: log.name, options: log.options, kind: 'file', open }];
  }
}
