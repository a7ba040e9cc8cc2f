// One partition's engine, fed from the entries of the node's ledger.
//
// Invariant: what an entry gives depends only on the entries up to it, so any node can take over and give the same.
import type { Engine, EngineOptions } from '../../api/engine.ts';
import { InputError } from '../../engine/input-error.ts';
import type { OutputRecord } from '../../engine/records.ts';
import { targetOf } from '../../io/event.ts';
import { CompileError } from '../../kb/diagnostic.ts';
import type { Program } from '../../kb/program.ts';
import { compileQuery } from '../../kb/query.ts';
import { slicer } from '../history.ts';
import { engineOf, optionsOf, type Setup } from '../replay.ts';
import type { Deal } from './dealing.ts';
import type { Placement } from './placement.ts';

export interface Regime {
  readonly setup: Setup;
  readonly placement: Placement;
}

/** A record, with the index of the row that led to it. */
export type Finding = readonly [index: number, record: OutputRecord];

/** A Problem, as data. */
export interface Refusal {
  readonly status: number;
  readonly detail: string;
  readonly members: Record<string, unknown>;
}

function isAskable(program: Program, goal: string): boolean {
  try {
    return Boolean(compileQuery(program, goal));
  } catch (error) {
    if (error instanceof CompileError) return false;
    throw error;
  }
}

export class Partition {
  readonly index: number;
  /** Of its lease. */
  readonly term: number;
  regime: Regime;
  engine: Engine;
  /** Of the last entry that it has taken, and of the last that it has reported on. */
  position: number;
  reported: number;
  /** The rows, entries and milliseconds of work since its last snapshot, and the milliseconds that that took. */
  unsaved = { rows: 0, entries: 0, work: 0, cost: 0 };
  /** How many events of its own it has taken on this node. */
  events = 0;
  /** The size of its last snapshot. */
  bytes: number;
  #records: OutputRecord[] = [];

  constructor(index: number, term: number, regime: Regime, position: number, state: string | null) {
    this.index = index;
    this.term = term;
    this.bytes = state?.length ?? 0;
    this.regime = regime;
    this.position = this.reported = position;
    const [program, options] = this.#shareOf(regime);
    this.engine = engineOf(program, state, options);
  }

  /** Gives the records that came of the work. */
  collect(work: () => void): OutputRecord[] {
    const records = (this.#records = []);
    work();
    return records;
  }

  /** Other work, such as the heartbeat, goes on meanwhile. */
  async take(deal: Deal): Promise<Finding[]> {
    const findings: Finding[] = [];
    const giveWay = slicer();
    const began = performance.now();
    const records: OutputRecord[] = (this.#records = []);
    let previous = -1;
    for (const [index, row] of deal.cardsOf(this.index)) {
      const hasSkipped = index > previous + 1 && row.time! > this.engine.now! && targetOf(row as never) === undefined;
      previous = index;
      if (row.type !== undefined) this.events++;
      this.#push(row);
      for (const record of records.length > 0 ? records.splice(0) : records) {
        // A deadline is detected by the first row after it, whichever partition has that row.
        const cause = hasSkipped && record.time! < row.time! ? deal.indexAfter(record.time!) : index;
        if (cause < index && record.kind === 'event')
          findings.push([cause, { ...record, detected: deal.clocks[cause]! }]);
        else findings.push([cause, record]);
      }
      const turn = giveWay();
      if (turn) await turn;
    }
    this.unsaved.rows += deal.clocks.length;
    this.unsaved.work += performance.now() - began;
    return findings;
  }

  /** An engine that goes on under other rules. Throws CompileError. */
  under(regime: Regime, history: Iterable<Deal>): Engine {
    const [program, options] = this.#shareOf(regime);
    return this.engine.withRules(program, this.#rowsIn(history), options).engine;
  }

  *#rowsIn(history: Iterable<Deal>): Generator<object> {
    for (const deal of history) for (const [, row] of deal.cardsOf(this.index)) yield row;
  }

  #push(row: object): void {
    try {
      this.engine.push(row);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.#records.push({ kind: 'error', detail: error.message, input: row, time: this.engine.now });
    }
  }

  #shareOf({ setup, placement }: Regime): [Program, EngineOptions] {
    const program = placement.programOf(this.index);
    const queries = setup.queries.filter((goal) => isAskable(program, goal));
    return [program, optionsOf({ ...setup, queries }, (record) => void this.#records.push(record))];
  }
}
