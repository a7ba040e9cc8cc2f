// Times that are not plain ISO but need no format. Only the date goes to the date library, once for each day.
import { DateTime } from 'luxon';
import { LayoutError, quote } from '../errors.ts';
import { memoise } from '../../logic/bounded-memo.ts';
import { readIso } from './iso.ts';
import type { WallClock } from '../../engine/runtime/wall-clock.ts';

const ENGLISH_UTC = { zone: 'utc', locale: 'en-US' };
const LONGEST = 80;

/** With a space for each separator. */
const DATE_FORMATS = ['yyyy M d', 'd MMM yyyy', 'd MMMM yyyy', 'MMM d yyyy', 'MMMM d yyyy', 'yyyy MMM d'];
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i;
const YEAR_LAST = /^(\d\d?)([./-])(\d\d?)\2(\d{4})$/;
const DATE_AND_CLOCK =
  /^(.+?)(?:[ T:,_-]+(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?) ?([AP]M)? ?(Z|UTC|GMT)? ?([+-]\d\d(?::?\d\d)?)?( \d{4})?)?$/i;
/** The basic, week and ordinal forms, and the end of a day as 24:00. */
const RARE_ISO = /^\d{4}(?:-?W\d\d|-\d{3}(?:T|$)|\d{4}T|-\d\d-\d\dT(?:24|\d\d$))/;

const isoDate = (text: string, format: string): string | null =>
  DateTime.fromFormat(text, format, ENGLISH_UTC).toISODate();

export class SpellingReader {
  readonly #clock: WallClock;
  readonly #zone: string;
  readonly #dateOf = memoise((text: string) => this.#readDate(text));
  /** Settled by the first date such as 31/01/2027, for the rest of the file. */
  #dayFirst: boolean | undefined;

  constructor(clock: WallClock, zone: string) {
    this.#clock = clock;
    this.#zone = zone;
  }

  read(written: string): number | undefined {
    if (written.length > LONGEST) return undefined;
    const text = written.replace(/\s+/g, ' ');
    if (RARE_ISO.test(text)) return millisOf(DateTime.fromISO(text, { zone: this.#zone }));
    const iso = this.#asIso(text);
    return iso === undefined ? millisOf(DateTime.fromRFC2822(text)) : readIso(iso, this.#clock);
  }

  #asIso(text: string): string | undefined {
    const [, day = '', hour, rest, half, utc, offset, year = ''] = DATE_AND_CLOCK.exec(text) ?? [];
    const date = this.#dateOf(day + year);
    if (date === null) return undefined;
    if (hour === undefined) return date;
    let hours = Number(hour);
    if (half !== undefined) {
      if (hours > 12) return undefined;
      hours = (hours % 12) + (/p/i.test(half) ? 12 : 0);
    }
    return `${date}T${String(hours).padStart(2, '0')}${rest}${offset ?? (utc ? 'Z' : '')}`;
  }

  #readDate(text: string): string | null {
    const [, first, separator, second, year] = YEAR_LAST.exec(text) ?? [];
    if (separator === undefined) {
      const words = text.replace(WEEKDAY, '').replace(/[ ,./-]+/g, ' ');
      return DATE_FORMATS.reduce<string | null>((date, format) => date ?? isoDate(words, format), null);
    }
    const dayFirst = isoDate(`${year} ${second} ${first}`, 'yyyy M d');
    const monthFirst = isoDate(`${year} ${first} ${second}`, 'yyyy M d');
    if (separator === '.' || dayFirst === monthFirst) return dayFirst;
    if (this.#dayFirst === undefined && dayFirst !== null && monthFirst !== null) {
      const [european, american] = [
        ['%d', '%m'],
        ['%m', '%d'],
      ].map((parts) => [...parts, '%Y'].join(separator));
      throw new LayoutError(
        `the date ${quote(text)} is ambiguous; give --time-format "${european}" or "${american}", ` +
          'followed by the time of day if there is one, as in " %H:%M:%S"',
      );
    }
    this.#dayFirst ??= dayFirst !== null;
    return this.#dayFirst ? dayFirst : monthFirst;
  }
}

const millisOf = (time: DateTime): number | undefined => (time.isValid ? time.toMillis() : undefined);
