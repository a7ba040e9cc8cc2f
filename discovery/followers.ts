// How soon each type follows each other type, for all pairs at once. A frequent type is sampled, so the cost is one
// pass over the events plus a bounded number of steps.
import { binOf, type Share } from './statistics.ts';
import { isIn, type Stretch, type View } from './view.ts';

const STEPS = 3_000_000;
const SMALLEST_SAMPLE = 150;

export class Followers {
  readonly #types: number;
  readonly #bins: number;
  readonly #trials: Int32Array;
  readonly #within: Int32Array;
  readonly #beforeRepeat: Int32Array;

  /** The counts of several views are added up. */
  constructor(views: readonly View[], stretch: Stretch, windows: readonly number[]) {
    const types = (this.#types = views[0]!.ofType.length);
    const bins = (this.#bins = windows.length + 1);
    this.#trials = new Int32Array(types);
    this.#within = new Int32Array(types * types * bins);
    this.#beforeRepeat = new Int32Array(types * types);
    for (const view of views) this.#count(view, stretch, windows);
    for (let index = 0; index < this.#within.length; index++)
      if (index % bins > 0) this.#within[index]! += this.#within[index - 1]!;
  }

  /** The events of one type that another follows within the window of this index. */
  within(first: number, second: number, bin: number): Share {
    return { hits: this.#within[(first * this.#types + second) * this.#bins + bin]!, trials: this.#trials[first]! };
  }

  /** The events of one type that another follows before the first comes again. */
  beforeRepeat(first: number, second: number): Share {
    return { hits: this.#beforeRepeat[first * this.#types + second]!, trials: this.#trials[first]! };
  }

  #count(view: View, stretch: Stretch, windows: readonly number[]): void {
    const { time, key, type, byKey, size } = view;
    const types = this.#types;
    const sample = Math.max(SMALLEST_SAMPLE, STEPS / types ** 2);
    const strides = view.ofType.map(({ length }) => Math.ceil((length * (stretch.to - stretch.from)) / size / sample));
    const met = new Int32Array(types);
    // Going back through a key's events: the types that lie ahead, and where each comes next.
    const ahead = new Int32Array(types);
    const next = new Int32Array(types).fill(size);
    let [typesAhead, presentKey] = [0, -1];
    for (let index = size - 1; index >= 0; index--) {
      const position = byKey[index]!;
      if (!isIn(stretch, position)) continue;
      if (key[position] !== presentKey) while (typesAhead > 0) next[ahead[--typesAhead]!] = size;
      presentKey = key[position]!;
      const first = type[position]!;
      if (met[first]!++ % strides[first]! === 0) {
        this.#trials[first]!++;
        for (let slot = 0; slot < typesAhead; slot++) {
          const second = ahead[slot]!;
          const pair = first * types + second;
          this.#within[pair * this.#bins + binOf(windows, time[next[second]!]! - time[position]!)]!++;
          if (next[second]! < next[first]!) this.#beforeRepeat[pair]!++;
        }
      }
      if (next[first] === size) ahead[typesAhead++] = first;
      next[first] = position;
    }
  }
}
