import { isTime } from '../time/time-reader.ts';
import { MINUTE, WallClock } from '../../engine/runtime/wall-clock.ts';

/** Writes instants on a zone's wall clock. */
export class DateWriter {
  readonly #clock: WallClock;

  constructor(zone: string) {
    this.#clock = new WallClock(zone);
  }

  /** `2027-01-04 09:00:00.000` */
  readable(time: number): string {
    const wall = time + this.#clock.offsetAt(time);
    return isTime(wall) ? new Date(wall).toISOString().replace('T', ' ').slice(0, -1) : String(time);
  }

  /** `2027-01-04T09:00:00.000+01:00` */
  iso(time: number): string {
    const offset = Math.trunc(this.#clock.offsetAt(time) / MINUTE) * MINUTE;
    if (!isTime(time + offset)) return String(time);
    const wall = new Date(time + offset).toISOString();
    if (offset === 0) return wall;
    return wall.slice(0, -1) + (offset < 0 ? '-' : '+') + new Date(Math.abs(offset)).toISOString().slice(11, 16);
  }
}
