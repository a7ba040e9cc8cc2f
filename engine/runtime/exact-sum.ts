// A sum that does not drift: the rounding error of each addition is kept (TwoSum), so the parts add up exactly to
// the sum of what was added. Two parts nearly always do; the rest spill into a list, as in Shewchuk's expansions.

const roundingOf = (a: number, b: number, sum: number): number => {
  const share = sum - a;
  return a - (sum - share) + (b - share);
};

/** Splits a double into two halves whose products are exact (Veltkamp). */
function halves(value: number): [number, number] {
  const scaled = value * 134_217_729;
  const high = scaled - (scaled - value);
  return [high, value - high];
}

export class ExactSum {
  #high = 0;
  #low = 0;
  #spilt: number[] | undefined = undefined;

  add(value: number): void {
    const high = this.#high + value;
    const error = roundingOf(this.#high, value, high);
    this.#high = high;
    if (error !== 0) this.#keep(error);
  }

  addProduct(a: number, b: number): void {
    for (const x of halves(a)) for (const y of halves(b)) this.add(x * y);
  }

  parts(): number[] {
    return [...(this.#spilt ?? []), this.#low, this.#high];
  }

  value(): number {
    if (this.#spilt === undefined) return this.#high + this.#low;
    return grown(grown(this.#spilt, this.#low), this.#high).reduce((sum, part) => sum + part, 0);
  }

  #keep(error: number): void {
    const low = this.#low + error;
    const rest = roundingOf(this.#low, error, low);
    this.#low = low;
    if (rest === 0) return;
    const parts = grown(this.#spilt ?? [], rest);
    this.#spilt = parts.length > 0 ? parts : undefined;
  }
}

/** Adds to parts that do not overlap, smallest first, and keeps them so. */
function grown(parts: readonly number[], value: number): number[] {
  const result = [];
  for (const part of parts) {
    const sum = value + part;
    const error = roundingOf(value, part, sum);
    if (error !== 0) result.push(error);
    value = sum;
  }
  return value === 0 ? result : [...result, value];
}
