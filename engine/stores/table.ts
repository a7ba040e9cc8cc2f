// The one kind of keyed storage: partial matches, facts, fluents, their supports and groups are all tables.
//
// A row is an object of a generated shape, linked into one list for each index, oldest first. A list ends in null,
// and its first row's `previous` is its last. A removed row keeps its links, so undoing puts it back in its old place
// in constant time, and a loop can go on from it. Rows are found in time proportional to those that fit.
import { compareTerms } from '../../logic/order.ts';
import { allOf, type Code, type Exit, objectOf } from '../codegen/code.ts';
import { Domain, equalValues, jsOf, local, type Operand } from '../codegen/operand.ts';
import { KeyMap, mix, SEED, tupleKey } from '../runtime/key-map.ts';
import { Pool } from '../runtime/pool.ts';
import type { Index, Layout, Owner } from './layout.ts';

export interface TableOptions {
  readonly width: number;
  readonly owner?: Owner;
  /** No two rows have the same values, and `find` looks one up. */
  readonly unique?: boolean;
  /** A test of whether a row is of no more use. Such rows are removed when they are met, or swept. */
  readonly expired?: (row: string) => string;
  /** Rows have a field `live`, which is false once they are removed. */
  readonly tracksLife?: boolean;
  /** Removed rows are used again in later steps, unless the table is pinned. */
  readonly recycles?: boolean;
}

export interface ScanOptions {
  /** The default is oldest first. `standard` is the standard order of terms. */
  readonly order?: 'newest first' | 'standard';
  /** Leaves out the oldest rows, up to the first from which on this holds, without visiting them. */
  readonly startingAt?: (row: string) => string;
  /** A scan with no key is so rare that it does not earn an index. It is in standard order. */
  readonly rarely?: boolean;
}

export type Visit = (row: string, values: Operand[], stop: Exit) => void;

/** A cell with more rows than this gets a map, its crowd, to find them by the rest of their values. */
const MOST_ROWS_TO_WALK = 8;

export class Table {
  readonly domains: readonly Domain[];
  /** The names of its rows' own fields, once the code that inserts them has been written. */
  fields: readonly string[] = [];
  #pool: string | undefined;
  readonly #layout: Layout;
  readonly #options: TableOptions;
  readonly #indexes = new Map<Index, readonly number[]>();
  /** In a unique table, the index on the first column. */
  readonly #primary: Index | undefined;

  constructor(layout: Layout, options: TableOptions) {
    this.#layout = layout;
    this.#options = options;
    if (options.recycles) this.#pool = layout.network.add((code) => code.create(Pool));
    this.domains = Array.from({ length: options.width }, () => new Domain());
    this.#primary = options.unique ? this.#addIndex(options.width > 0 ? [0] : [], options.width > 1) : undefined;
  }

  /** A row's values, each with the cells that the row already has for it. */
  valuesOf(code: Code, row: string): Operand[] {
    return this.domains.map((domain, column) => {
      const own = [...this.#indexes].filter(([, columns]) => columns.length === 1 && columns[0] === column);
      const cells = new Map(own.map(([index]) => [this.#layout.spaceOf(index), `${row}.cell${index.id}`]));
      return local(code, `${row}.v${column}`, domain, cells);
    });
  }

  insert(code: Code, values: readonly Operand[], fields: Readonly<Record<string, string>>): string {
    const content: Record<string, string> = Object.fromEntries(
      values.map((value, column) => [`v${column}`, jsOf(code, value)]),
    );
    this.fields = Object.keys(fields);
    Object.assign(content, fields, this.#options.tracksLife && { live: 'true' });
    this.#relate(values);
    for (const [index, columns] of this.#indexes) {
      const cell = this.#cell(code, index, values, true);
      if (this.#options.expired && !this.#options.unique) this.#dropExpiredFront(code, index, cell, columns.length > 0);
      Object.assign(content, {
        [`cell${index.id}`]: cell,
        [`next${index.id}`]: 'null',
        [`previous${index.id}`]: 'null',
      });
    }
    const row = this.#newRow(code, content);
    code.line(`${this.#append(code)}(${row});`);
    code.line(`if (S.trail.on) S.trail.push(${this.#unlink(code)}, ${row}, S);`);
    return row;
  }

  remove(code: Code, row: string): void {
    code.line(`${this.#unlink(code)}(${row}, S);`);
    code.line(`if (S.trail.on) S.trail.push(${this.#relink(code)}, ${row}, undefined);`);
  }

  assign(code: Code, row: string, field: string, value: string): void {
    this.#layout.assign(code, this, row, field, value);
  }

  /** In a unique table, a variable that holds the row with these values, or null. */
  find(code: Code, values: readonly Operand[], create = false): string {
    this.#relate(values);
    const primary = this.#primary!;
    const cell = this.#cell(code, primary, values, create);
    const rest = values.slice(1).map((value) => jsOf(code, value));
    const found =
      rest.length === 0 ? `${cell}.first${primary.id}` : `${this.#finder(code)}(${cell}, ${rest.join(', ')})`;
    return code.let('row', `${cell} === undefined ? null : ${found}`);
  }

  /** Finds a row, and inserts it if there is none. */
  obtain(
    code: Code,
    values: readonly Operand[],
    fields: Readonly<Record<string, string>>,
    onNew?: (row: string) => void,
  ): string {
    const row = this.find(code, values, true);
    code.if(`${row} === null`, () => {
      code.line(`${row} = ${this.insert(code, values, fields)};`);
      onNew?.(row);
    });
    return row;
  }

  /** Visits the rows that have the known values. */
  scan(code: Code, known: readonly (Operand | undefined)[], options: ScanOptions, visit: Visit): void {
    const columns = known.flatMap((value, column) => (value === undefined ? [] : [column]));
    const valuesOf = (row: string): Operand[] =>
      this.valuesOf(code, row).map((value, column) => known[column] ?? value);
    code.leavable((stop) => {
      if (this.#options.unique && columns.length === known.length) {
        const row = this.find(code, known as Operand[]);
        return code.if(`${row} !== null`, () => visit(row, valuesOf(row), stop));
      }
      this.#relate(known);
      const index = options.rarely && columns.length === 0 ? undefined : this.#indexFor(columns);
      const exact = index !== undefined && this.#indexes.get(index)!.length === 1 ? this.#indexes.get(index)! : [];
      const wanted = columns
        .filter((column) => !exact.includes(column))
        .map((column) => [column, code.const('want', jsOf(code, known[column]!))] as const);
      const fits = (row: string): string | boolean =>
        allOf(wanted.map(([column, value]) => equalValues(code, value, `${row}.v${column}`)));
      // Rows of other keys may share the list, and say nothing of where to start.
      const startingAt =
        options.startingAt && ((row: string): string => `!(${fits(row)}) || ${options.startingAt!(row)}`);
      const each = (row: string): void => {
        this.#unlessExpired(code, row, () => code.if(fits(row), () => visit(row, valuesOf(row), stop)));
      };
      if (index === undefined)
        return this.#eachOf(code, this.allRows(code), options.rarely === true || options.order === 'standard', each);
      const cell = this.#cell(code, index, known, false);
      code.if(`${cell} !== undefined`, () => this.#walk(code, index, cell, { ...options, startingAt }, each));
    });
  }

  /** The oldest row under a key, or null. Others may share the key's list, so this serves only for estimates. */
  firstOf(code: Code, known: readonly (Operand | undefined)[]): { first: string; last: string } {
    const index = this.#indexFor(known.flatMap((value, column) => (value === undefined ? [] : [column])))!;
    const first = code.const('first', `${this.#cell(code, index, known, true)}.first${index.id}`);
    return { first, last: `${first}.previous${index.id}` };
  }

  /** An expression for an array of all rows, oldest first if they have a `serial` or a position. It needs no index of its own. */
  allRows(code: Code): string {
    const [index] = this.#indexes.keys();
    if (index === undefined) return '[]';
    const { path } = this.#layout.spaceOf(index!);
    const collect = code.shared(this, 'allRows', ['space'], () => {
      code.line('const rows = [];');
      code.block('for (const cell of [space.root, ...space.cells.values()])', () => {
        this.#walk(code, index!, 'cell', {}, (row) => code.line(`rows.push(${row});`));
      });
      code.line('return rows.sort((a, b) => a.serial - b.serial || a.endPosition - b.endPosition);');
    });
    return `${collect}(${path})`;
  }

  /** Makes sure that `allRows` finds the rows of a table that nothing looks up. */
  keepList(): void {
    this.#indexFor([]);
  }

  /** Stops removed rows from being used again, as something may point to one beyond its step. */
  pin(): void {
    this.#pool = undefined;
  }

  #newRow(code: Code, content: Record<string, string>): string {
    if (this.#pool === undefined) return code.const('row', objectOf(content));
    const all = { ...content, freedAt: '-1' };
    const row = code.let('row', `${this.#pool}.take(S.step)`);
    code.line(`if (${row} === null) ${row} = ${objectOf(all)};`);
    code.block('else', () => Object.entries(all).forEach(([field, value]) => code.line(`${row}.${field} = ${value};`)));
    return row;
  }

  #relate(values: readonly (Operand | undefined)[]): void {
    if (this.#layout.frozen) return;
    values.forEach((value, column) => value?.kind === 'local' && this.domains[column]!.merge(value.domain));
  }

  #indexFor(columns: readonly number[]): Index | undefined {
    const usable = [...this.#indexes].filter(([, own]) => own.every((column) => columns.includes(column)));
    const [best] = usable.sort(([, a], [, b]) => b.length - a.length);
    if (best?.[1].length === columns.length || this.#layout.frozen) return best?.[0];
    return this.#addIndex(columns, false);
  }

  #addIndex(columns: readonly number[], hasCrowds: boolean): Index {
    const index: Index = this.#layout.addIndex({
      owner: this.#options.owner ?? this.#layout.network,
      domain: columns.length === 1 ? this.domains[columns[0]!] : undefined,
      hasCrowds,
      prune: (code) => {
        if (!this.#options.expired) return code.line(`if (cell.first${index.id} !== null) left++;`);
        this.#walk(code, index, 'cell', {}, (row) => this.#unlessExpired(code, row, () => code.line('left++;')));
      },
    });
    this.#indexes.set(index, columns);
    return index;
  }

  #cell(code: Code, index: Index, values: readonly (Operand | undefined)[], create: boolean): string {
    const keys = this.#indexes.get(index)!.map((column) => values[column]!);
    const hash = (): string => keys.reduce((mixed, key) => code.call(mix, mixed, jsOf(code, key)), String(SEED));
    return this.#layout.spaceOf(index).cell(code, keys.length > 1 ? local(code, hash()) : keys[0], create);
  }

  #unlessExpired(code: Code, row: string, body: () => void): void {
    const { expired } = this.#options;
    if (expired === undefined) return body();
    code.block(`if (${expired(row)})`, () => this.remove(code, row));
    code.block('else', body);
  }

  #dropExpiredFront(code: Code, index: Index, cell: string, keyed: boolean): void {
    const first = `${cell}.first${index.id}`;
    code.block(`while (${first} !== null && (${this.#options.expired!(first)}))`, () =>
      this.remove(code, code.const('old', first)),
    );
    if (keyed) code.line(`${this.#layout.spaceOf(index).path}.charge(S);`);
  }

  #walk(
    code: Code,
    { id }: Index,
    cellExpression: string,
    { order, startingAt }: ScanOptions,
    each: (row: string) => void,
  ): void {
    const [row, following] = [code.name('row'), code.name('following')];
    const first = `${code.const('cell', cellExpression)}.first${id}`;
    if (order === 'standard') {
      const rows = code.const('rows', '[]');
      code.line(`for (let ${row} = ${first}; ${row} !== null; ${row} = ${row}.next${id}) ${rows}.push(${row});`);
      return this.#eachOf(code, rows, true, each);
    }
    const last = `${first} === null ? null : ${first}.previous${id}`;
    const older = `${row} === ${first} ? null : ${row}.previous${id}`;
    if (order === 'newest first') {
      return code.block(`for (let ${row} = ${last}, ${following}; ${row} !== null; ${row} = ${following})`, () => {
        if (startingAt) code.line(`if (!(${startingAt(row)})) break;`);
        code.line(`${following} = ${older};`);
        each(row);
      });
    }
    const start = startingAt ? code.let('start', 'null') : first;
    if (startingAt)
      code.line(
        `for (let ${row} = ${last}; ${row} !== null && (${startingAt(row)}); ${row} = ${older}) ${start} = ${row};`,
      );
    code.block(`for (let ${row} = ${start}; ${row} !== null; ${row} = ${row}.next${id})`, () => each(row));
  }

  #eachOf(code: Code, rows: string, sorted: boolean, each: (row: string) => void): void {
    const row = code.name('row');
    const compare = (): string =>
      code.shared(this, 'compare', ['a', 'b'], () => {
        code.line(
          `return ${[...this.domains.map((_, i) => code.call(compareTerms, `a.v${i}`, `b.v${i}`)), 0].join(' || ')};`,
        );
      });
    code.block(`for (const ${row} of ${sorted ? `${rows}.sort(${compare()})` : rows})`, () => each(row));
  }

  #finder(code: Code): string {
    const { id } = this.#primary!;
    const rest = this.domains.slice(1).map((_, index) => `v${index + 1}`);
    return code.shared(this, 'find', ['cell', ...rest], () => {
      code.line(`if (cell.crowd${id} !== null) return cell.crowd${id}.get(${this.#crowdKey(code, '')}) ?? null;`);
      code.line('let walked = 0;');
      const all = `for (let row = cell.first${id}; row !== null; row = row.next${id})`;
      code.block(all, () => {
        code.line(`if (${allOf(rest.map((value) => equalValues(code, value, `row.${value}`)))}) return row;`);
        code.line('walked++;');
      });
      code.if(`walked > ${MOST_ROWS_TO_WALK}`, () => {
        code.line(`cell.crowd${id} = ${code.create(KeyMap)};`);
        code.line(`${all} cell.crowd${id}.set(${this.#crowdKey(code, 'row.')}, row);`);
      });
      code.line('return null;');
    });
  }

  #crowdKey(code: Code, prefix: string): string {
    const rest = this.domains.slice(1).map((_, index) => `${prefix}v${index + 1}`);
    return rest.length === 1 ? rest[0]! : code.call(tupleKey, `[${rest.join(', ')}]`);
  }

  /** A function that changes a row's place in every list, given the code for one. */
  #splice(
    code: Code,
    name: string,
    present: boolean,
    lines: (first: string, next: string, previous: string) => string[],
  ): string {
    return code.shared(this, name, ['row', 'S'], () => {
      if (this.#pool && name !== 'append')
        code.line(present ? 'row.freedAt = -1;' : `${this.#pool}.give(row, S.step);`);
      if (this.#options.tracksLife && name !== 'append') code.line(`row.live = ${present};`);
      for (const { id, hasCrowds } of this.#indexes.keys()) {
        const cell = code.const('cell', `row.cell${id}`);
        for (const line of lines(`${cell}.first${id}`, `next${id}`, `previous${id}`)) code.line(line);
        if (!hasCrowds) continue;
        const key = this.#crowdKey(code, 'row.');
        code.line(
          `if (${cell}.crowd${id} !== null) ${cell}.crowd${id}.${present ? `set(${key}, row)` : `delete(${key})`};`,
        );
      }
    });
  }

  #append(code: Code): string {
    return this.#splice(code, 'append', true, (first, next, previous) => [
      `if (${first} === null) ${first} = row.${previous} = row;`,
      `else { const last = row.${previous} = ${first}.${previous}; last.${next} = ${first}.${previous} = row; }`,
    ]);
  }

  #unlink(code: Code): string {
    return this.#splice(code, 'unlink', false, (first, next, previous) => [
      `if (${first} === row) ${first} = row.${next}; else row.${previous}.${next} = row.${next};`,
      `if (row.${next} !== null) row.${next}.${previous} = row.${previous};`,
      `else if (${first} !== null) ${first}.${previous} = row.${previous};`,
    ]);
  }

  #relink(code: Code): string {
    return this.#splice(code, 'relink', true, (first, next, previous) => [
      `if (${first} === row.${next}) ${first} = row; else row.${previous}.${next} = row;`,
      `(row.${next} ?? ${first}).${previous} = row;`,
    ]);
  }
}
