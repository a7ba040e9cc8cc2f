/** An input as the engine takes it: the declared name, epoch milliseconds, and each declared field by its exact name. */
export interface CanonicalEvent {
  /** Absent if the row only moves the clock, or only retracts. */
  type?: string;
  time: number;
  $start?: number;
  $id?: string;
  $source?: string;
  $caused_by?: string[];
  $retracts?: string;
  $replaces?: string;
  [field: string]: unknown;
}

/** The time of a retraction that gives none. It sorts first and never moves the clock. */
export const NO_TIME = -Infinity;

/** The id that a row withdraws, if any. */
export const targetOf = (event: CanonicalEvent): string | undefined => event.$retracts ?? event.$replaces;

/** An id as a key that is unique across sources. */
export const scopedId = ({ $source = '' }: CanonicalEvent, id: string): string => `${$source.length}:${$source}${id}`;
