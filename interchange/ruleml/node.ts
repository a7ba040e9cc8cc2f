// A RuleML document as a tree that remembers what has been read of it, so that nothing is passed over in silence.
//
// The parser loads no DTD and expands no entity but XML's own five: any other is a syntax error.
import { parseXml, XmlElement, XmlError } from '@rgrove/parse-xml';
import { CompileError } from '../../kb/diagnostic.ts';
import type { Place, Source } from '../../logic/source.ts';
import { diagnosticOf, Unsupported } from '../rule-file.ts';

const words = (text: string): ReadonlySet<string> => new Set(text.split(' '));

/** The roles that say nothing but "the next operand", which a document may leave out. */
const STRIPES = words('act arg op formula left right weak strong torso enclosed');

/** The children that are asked for by name. All others are operands, in order. */
const ASIDES = words(
  'meta scope guard evaluation signature qualification quantification oid degree declare slot resl repo ' +
    'cid protocol directive sender receiver',
);

/** The attributes that name or advise, and change no result. */
const HARMLESS = words(
  'xmlns key node index style direction mapDirection closure mapClosure material mapMaterial mode per arity oriented prefix vocab',
);

const isHarmless = (name: string, value: string): boolean =>
  HARMLESS.has(name) ||
  /^(?:xmlns|xml|xsi):/.test(name) ||
  (name === 'type' && /^ruleml:(?:Simple|Complex|BuiltIn|Time)/.test(value));

/** The elements that hold rules. */
export const CONTAINERS = words('RuleML Assert Rulebase');

export class Node {
  readonly name: string;
  /** Its opening tag. */
  readonly place: Place;
  readonly #element: XmlElement;
  readonly #children: readonly Node[];
  readonly #readAttributes = new Set<string>();
  #state: 'unread' | 'entered' | 'done' = 'unread';

  constructor(source: Source, element: XmlElement) {
    this.name = element.name.slice(element.name.indexOf(':') + 1);
    this.place = { source, from: element.start, to: source.text.indexOf('>', element.start) + 1 };
    this.#element = element;
    this.#children = element.children.flatMap((child) => (child instanceof XmlElement ? new Node(source, child) : []));
  }

  /** All the text inside it. */
  get text(): string {
    return this.#element.text;
  }

  /** The children that are not asides, without stripes, and by their `index` if all have one. */
  get operands(): Node[] {
    const children = this.#children.filter(({ name }) => !ASIDES.has(name));
    const indexOf = (child: Node): number => (child.name === 'op' ? 0 : Number(child.peek('index')));
    if (children.every((child) => indexOf(child) >= 0)) children.sort((a, b) => indexOf(a) - indexOf(b));
    if (children[0]?.name === 'right') children.reverse();
    return children.flatMap((child) => (STRIPES.has(child.#enter().name) ? child.operands : child));
  }

  /** Its only operand. */
  get only(): Node {
    return this.exactly(1)[0]!;
  }

  exactly(count: number): Node[] {
    const { operands } = this;
    if (operands.length === count) return operands;
    throw this.unsupported(
      `<${this.name}> needs ${count} ${count === 1 ? 'part' : 'parts'} here, but has ${operands.length}`,
    );
  }

  /** What a role such as `<on>` holds, or the node itself where the role is left out. */
  within(role: string): Node {
    return this.name === role ? this.only : this;
  }

  /** The children of a name that pass a test, which then count as read. */
  take(name: string, test: (child: Node) => boolean = () => true): Node[] {
    return this.#children.filter((child) => child.name === name && test(child)).map((child) => child.#enter());
  }

  /** An attribute, which then counts as read. */
  attribute(name: string): string | undefined {
    this.#readAttributes.add(name);
    return this.peek(name);
  }

  peek(name: string): string | undefined {
    return this.#element.attributes[name];
  }

  /** Whether it has this `type`, which then counts as read. */
  is(type: string): boolean {
    return this.peek('type') === type && this.attribute('type') !== undefined;
  }

  /** Counts it and all inside it as read. */
  dismiss(): void {
    this.#state = 'done';
  }

  descendants(): Node[] {
    const found: Node[] = [this];
    for (const node of found) for (const child of node.#children) found.push(child);
    return found;
  }

  /** The children of a name, which do not count as read. */
  children(name: string): Node[] {
    return this.#children.filter((child) => child.name === name);
  }

  /** What has not been read of it, each with a description. */
  leftovers(found: [Place, string][] = []): [Place, string][] {
    if (this.#state === 'done') return found;
    for (const [name, value] of Object.entries(this.#element.attributes))
      if (!this.#readAttributes.has(name) && !isHarmless(name, value))
        found.push([this.place, `${name}="${value}" on <${this.name}>`]);
    for (const child of this.#children) {
      if (child.#state === 'unread') found.push([child.place, `<${child.name}> in <${this.name}>`]);
      else child.leftovers(found);
    }
    return found;
  }

  unsupported(message: string, hint?: string): Unsupported {
    return new Unsupported(this.place, message, hint);
  }

  /** For an element that cannot be read as `what`. */
  unexpected(what: string): Unsupported {
    const type = this.peek('type');
    return this.unsupported(`Situlog has no ${what} for <${this.#element.name}${type ? ` type="${type}"` : ''}>`);
  }

  #enter(): this {
    if (this.#state === 'unread') this.#state = 'entered';
    return this;
  }
}

/** Throws CompileError. */
export function readDocument(source: Source): Node {
  const refusal = (code: string, from: number, message: string, hint?: string): CompileError =>
    new CompileError([diagnosticOf(code, { source, from, to: from + 1 }, message, hint)]);
  let root: Node;
  try {
    root = new Node(source, parseXml(source.text, { includeOffsets: true }).root!);
  } catch (error) {
    if (error instanceof RangeError) throw refusal('limit', 0, 'this XML is nested too deeply');
    if (!(error instanceof XmlError)) throw error;
    const message = error.message.split(' (line ')[0]!;
    const hint = message.includes('entity')
      ? 'the entities of a DTD are never expanded; write the text in place'
      : undefined;
    // The parser counts code points.
    throw refusal(
      'syntax',
      Array.from(source.text).slice(0, error.pos).join('').length,
      `this XML cannot be read: ${message}`,
      hint,
    );
  }
  if (!CONTAINERS.has(root.name))
    throw refusal('syntax', root.place.from, `a RuleML document starts with <RuleML>, not <${root.name}>`);
  return root;
}
