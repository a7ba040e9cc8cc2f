const UNDECLARED_NAMES_KEPT = 1000;

export interface Count {
  rows: number;
}

/** What one reading of the inputs has met. */
export class Tally {
  /** Usable rows, by declared name. */
  readonly declared: Map<string, Count> = new Map();
  /** Skipped rows, by type as written. Past the first thousand types, the rest are counted under ''. */
  readonly undeclared: Map<string, Count> = new Map();
  /** Things that the user should know, though nothing was lost. */
  readonly notes: Set<string> = new Set();
  /** As stored, so before any decompression. */
  bytes = 0;

  countFor(name: string, isDeclared: boolean): Count {
    const counts = isDeclared ? this.declared : this.undeclared;
    const key = isDeclared || counts.has(name) || counts.size < UNDECLARED_NAMES_KEPT ? name : '';
    if (!counts.has(key)) counts.set(key, { rows: 0 });
    return counts.get(key)!;
  }
}
