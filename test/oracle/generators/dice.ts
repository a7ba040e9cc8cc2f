// A fast-check arbitrary made from a function that rolls dice.
//
// The rolls are kept as a tree, with a node for each part of the value, and shrinking edits that tree. A roll that the
// tree lacks is 0, so the first option of every choice must be the simplest, and must not recurse.
import fc from 'fast-check';

interface Rolls {
  readonly label: string;
  readonly rolls: number[];
  readonly parts: Rolls[];
}

const blank = (label: string): Rolls => ({ label, rolls: [], parts: [] });

export class Dice {
  readonly made = blank('');
  readonly #random: fc.Random | undefined;
  #making = this.made;
  #given: Rolls | undefined;

  constructor(source: fc.Random | Rolls) {
    if (source instanceof fc.Random) this.#random = source;
    else this.#given = source;
  }

  /** From 0 up to, not including, `sides`. */
  roll(sides: number): number {
    const given = this.#given?.rolls[this.#making.rolls.length] ?? 0;
    const value = this.#random?.nextInt(0, sides - 1) ?? Math.min(given, sides - 1);
    this.#making.rolls.push(value);
    return value;
  }

  chance(percent: number): boolean {
    return this.roll(100) >= 100 - percent;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.roll(items.length)]!;
  }

  /** Runs one of the options, by weight. */
  oneOf<T>(...options: [weight: number, make: () => T][]): T {
    return this.pick(options.flatMap(([weight, make]) => Array.from({ length: weight }, () => make)))();
  }

  /** A part shrinks by itself, and can give its place to a part of the same label inside it. */
  part<T>(label: string, make: () => T): T {
    const [making, given] = [this.#making, this.#given];
    const earlier = making.parts.filter((part) => part.label === label).length;
    this.#given = given?.parts.filter((part) => part.label === label)[earlier];
    making.parts.push((this.#making = blank(label)));
    const value = make();
    [this.#making, this.#given] = [making, given];
    return value;
  }
}

const under = ({ parts }: Rolls): Rolls[] => parts.flatMap((part) => [part, ...under(part)]);

const sizeOf = (tree: Rolls) => [tree, ...under(tree)].flatMap(({ rolls }) => rolls).filter((roll) => roll > 0).length;

/** The trees with one edit, larger edits first. */
function* simpler(tree: Rolls): Generator<Rolls> {
  function* inEachPart(node: Rolls, edit: (part: Rolls) => Rolls[]): Generator<Rolls> {
    for (const [i, part] of node.parts.entries())
      for (const edited of edit(part)) yield { ...node, parts: node.parts.with(i, edited) };
    for (const [i, part] of node.parts.entries())
      for (const edited of inEachPart(part, edit)) yield { ...node, parts: node.parts.with(i, edited) };
  }
  yield* inEachPart(tree, (part) => [blank(part.label)]);
  yield* inEachPart(tree, (part) => under(part).filter(({ label }) => label === part.label));
  yield* inEachPart(tree, (part) => part.rolls.map((_, i) => ({ ...part, rolls: part.rolls.with(i, 0) })));
}

export class Rolled extends fc.Arbitrary<string> {
  readonly #make: (dice: Dice) => string;

  constructor(make: (dice: Dice) => string) {
    super();
    this.#make = make;
  }

  override generate(source: fc.Random | Rolls): fc.Value<string> {
    const dice = new Dice(source);
    return new fc.Value(this.#make(dice), dice.made);
  }

  override canShrinkWithoutContext(_: unknown): _ is string {
    return false;
  }

  override shrink(text: string, context: unknown): fc.Stream<fc.Value<string>> {
    const tree = context as Rolls;
    const seen = new Set([text]);
    return fc
      .stream(simpler(tree))
      .map((edited) => this.generate(edited))
      .filter(({ value, context: made }) => sizeOf(made as Rolls) < sizeOf(tree) && seen.size < seen.add(value).size);
  }
}
