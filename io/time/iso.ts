// The common forms of ISO 8601, read without a date library because most logs have one on every row.
import { memoise } from '../../logic/bounded-memo.ts';
import { MINUTE, type WallClock } from '../../engine/runtime/wall-clock.ts';

const ISO =
  /^\d{4}-\d\d-\d\d(?:[Tt ](?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:[.,]\d+)?)?(?:[Zz]|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?)?)?$/;

const digitAt = (text: string, index: number): number => text.charCodeAt(index) - 48;
const pairAt = (text: string, index: number): number => digitAt(text, index) * 10 + digitAt(text, index + 1);

/** From YYYYMMDD; null if there is no such day. */
const midnightOf = memoise((digits: number): number | null => {
  const month = (Math.floor(digits / 100) % 100) - 1;
  const date = new Date(0);
  date.setUTCFullYear(Math.floor(digits / 10_000), month, digits % 100);
  return date.getUTCMonth() === month ? date.getTime() : null;
});

export function readIso(text: string, clock: WallClock): number | undefined {
  if (!ISO.test(text)) return undefined;
  let wall = midnightOf(pairAt(text, 0) * 1e6 + pairAt(text, 2) * 1e4 + pairAt(text, 5) * 100 + pairAt(text, 8));
  if (wall === null) return undefined;
  if (text.length === 10) return clock.instantOf(wall);

  wall += (pairAt(text, 11) * 60 + pairAt(text, 14)) * MINUTE;
  let at = 16;
  if (text[at] === ':') {
    wall += pairAt(text, 17) * 1000;
    at = 19;
    if (text[at] === '.' || text[at] === ',') {
      for (let weight = 100; ++at < text.length; weight = Math.floor(weight / 10)) {
        const digit = digitAt(text, at);
        if (digit < 0 || digit > 9) break;
        wall += digit * weight;
      }
    }
  }
  if (at === text.length) return clock.instantOf(wall);
  if (at === text.length - 1) return wall;
  const offset = (pairAt(text, at + 1) * 60 + (text.length > at + 3 ? pairAt(text, text.length - 2) : 0)) * MINUTE;
  return text[at] === '+' ? wall - offset : wall + offset;
}
