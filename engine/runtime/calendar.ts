// The calendar of a program's zone: dates, weekly hours and ticks. All times here are epoch milliseconds.
import { Cron } from 'croner';
import type { GoalOf, PatternOf } from '../../kb/program.ts';
import { Fault } from '../../logic/fault.ts';
import { isNumber, type Term } from '../../logic/term.ts';
import { writeTerm } from '../../logic/write.ts';
import { DAY, WallClock } from './wall-clock.ts';

export type Weekly = Pick<GoalOf<'weekly'>, 'days' | 'from' | 'to'>;

/** 1 January 1970 was a Thursday. */
const weekdayOf = (day: number): number => ((((day + 3) % 7) + 7) % 7) + 1;

export class Calendar {
  readonly #zone: string;
  #clock: WallClock | undefined;

  constructor(zone: string) {
    this.#zone = zone;
  }

  get #wall(): WallClock {
    return (this.#clock ??= new WallClock(this.#zone));
  }

  /** The year, month and day; or the hour, minute and second. */
  read(what: 'date' | 'time_of_day', time: Term): number[] {
    const instant = isNumber(time) ? Number(time) : NaN;
    if (!(Math.abs(instant) < 8e15)) throw new Fault(`${writeTerm(time)} is not a time in milliseconds`);
    const wall = new Date(Math.floor(instant) + this.#wall.offsetAt(instant));
    if (what === 'date') return [wall.getUTCFullYear(), wall.getUTCMonth() + 1, wall.getUTCDate()];
    return [wall.getUTCHours(), wall.getUTCMinutes(), wall.getUTCSeconds()];
  }

  /** Whether the hours include a time, and the next time at which that may change. */
  weekly({ days, from, to }: Weekly, time: number): { holds: boolean; until: number } {
    const today = Math.floor((time + this.#wall.offsetAt(time)) / DAY);
    for (let day = today - 1; day <= today + 15; day++) {
      if (!days.includes(weekdayOf(day))) continue;
      const opens = this.#firstReaching(day * DAY + from);
      const closes = this.#firstReaching(day * DAY + to + (to <= from ? DAY : 0));
      if (time < closes && opens < closes)
        return time < opens ? { holds: false, until: opens } : { holds: true, until: closes };
    }
    return { holds: false, until: Infinity };
  }

  /** Gives the first tick after a time. */
  ticks(tick: PatternOf<'every' | 'cron'>): (after: number) => number {
    if (tick.kind === 'every') return (after) => Math.ceil((Math.floor(after / tick.period) + 1) * tick.period);
    const cron = new Cron(tick.expression, { timezone: this.#zone });
    return (after) => {
      // In an hour that the clock shows twice, the next tick by the wall clock can lie in the past.
      let next = cron.nextRun(new Date(after));
      for (let from = after; next !== null && next.getTime() <= after;) next = cron.nextRun(new Date((from += 60_000)));
      return next?.getTime() ?? Infinity;
    };
  }

  /** When the wall clock first shows a reading, or jumps past it. */
  #firstReaching(reading: number): number {
    const wall = this.#wall;
    let late = wall.instantOf(reading);
    let early = late - (late + wall.offsetAt(late) - reading);
    while (late - early > 1) {
      const middle = Math.floor((early + late) / 2);
      if (middle + wall.offsetAt(middle) >= reading) late = middle;
      else early = middle;
    }
    return late;
  }
}
