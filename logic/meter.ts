// Work that grows with the size of terms is noted here, and the solver takes it from its budget at the next inference.
// Compiled rules call built-ins with no budget; there the limits on one call are what bounds the work.
import { LimitExceeded } from './fault.ts';

export const MAX_ITEMS = 5_000_000;
export const MAX_TEXT_LENGTH = 50_000_000;

/** In inferences. */
export const meter = { owed: 0 };

/** Looking at a cell or a character is far cheaper than an inference. */
export function chargeReading(cells: number): void {
  meter.owed += cells >>> 4;
}

/** To be called before the items are made. */
export function chargeItems(count: number | bigint): void {
  if (count > MAX_ITEMS) throw new LimitExceeded(`a term of ${count} items is past the limit of ${MAX_ITEMS}`);
  if (count > 0) meter.owed += Number(count);
}

/** To be called before the text is made. */
export function chargeText(length: number): void {
  if (length > MAX_TEXT_LENGTH) {
    throw new LimitExceeded(`an atom of ${length} characters is past the limit of ${MAX_TEXT_LENGTH}`);
  }
  chargeReading(length);
}
