import { type Input } from '../../io/input.ts';
import { feed } from '../../io/feed.ts';

/** A program with only inputs, as in `inputs({ trade: ['symbol', 'price:number'] })`. */
export function inputs(declared, zone = 'UTC') {
  const types = Object.entries(declared).map(([key, fields]) => {
    const [name] = key.split('/');
    const input = {
      role: 'observation',
      fields: fields.map((field) => field.split(':')).map(([name, type]) => ({ name, type })),
    };
    return { key: `${name}/${fields.length}`, name, arity: fields.length, input, rules: [] };
  });
  return {
    zone,
    events: new Map(types.map((type) => [type.key, type])),
    predicates: new Map(),
    reactions: [],
    constraints: [],
  };
}

/** An input that hands out its bytes `chunk` at a time. */
export function file(content, { name = 'log', kind = 'file', chunk = 1 << 16, ...options } = {}): Input {
  const bytes = Buffer.from(content);
  return {
    name,
    kind,
    options,
    async *open() {
      for (let at = 0; at < bytes.length; at += chunk) yield bytes.subarray(at, at + chunk);
    },
  };
}

/** What a consumer is given, with each error as `PLACE: DETAIL`. */
export async function read(program, files, options = {}) {
  let starts = 0;
  const start = (tally) => {
    starts++;
    const [events, errors] = [[], []];
    const unusable = ({ place, detail }) => errors.push(`${place}: ${detail}`);
    return { events, errors, tally, push: (event) => events.push(event), unusable };
  };
  const { events, errors, tally } = await feed([files].flat(), { program, start, ...options });
  return { events, errors, tally, starts };
}

export const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
