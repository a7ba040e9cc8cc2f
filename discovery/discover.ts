// A log to a rule file.
import { InputError } from '../engine/input-error.ts';
import { writeAtom } from '../logic/write.ts';
import { Chance } from './chance.ts';
import { commented, dateWriter, evidenceOf, grouped } from './comments.ts';
import { windowsFor } from './durations.ts';
import { type Field, fieldsIn, positionalFields } from './fields.ts';
import { inferKey } from './keys.ts';
import { type Log, type LogEvent, logOf } from './log.ts';
import { type Finding, type Pattern, type Trend, typesIn } from './pattern.ts';
import { ranked } from './ranking.ts';
import { declaredNames, RuleFile } from './rule-file.ts';
import { search } from './search.ts';
import { meant } from './spelling.ts';
import { viewOf } from './view.ts';

export interface DiscoverOptions {
  /** The field that ties events together. By default it is inferred; null takes the log as one stream. */
  readonly key?: string | null;
  /** Look only for rules that predict this type. */
  readonly target?: string;
  /** The longest time bound, in milliseconds. By default a tenth of the log. */
  readonly window?: number;
  /** The most rules to give. */
  readonly limit?: number;
  /** Told now and then what part of the work is done, from 0 to 1. */
  readonly onProgress?: (part: number) => void;
}

export interface DiscoveredRule {
  readonly kind: Pattern['kind'];
  readonly clause: string;
  readonly support: number;
  readonly confidence: number;
  readonly lift: number;
  readonly trend: Trend['kind'];
  /** About when it changed, unless it is stable. */
  readonly changedAt?: number;
  /** The first and last time of the stretch that the figures are from. */
  readonly measured: readonly [number, number];
  /** The log's names of its types. */
  readonly types: readonly string[];
  /** Its bound; for a prediction, the time within which the target follows. */
  readonly window?: number;
}

export interface Discovery {
  /** Best first. */
  readonly rules: readonly DiscoveredRule[];
  /** The fields that events were joined by. */
  readonly keys: readonly string[];
  /** The `:- input` directives that the clauses need. */
  readonly declarations: string;
  /** The whole rule file. */
  readonly text: string;
  /** What was left out of the search. */
  readonly notes: readonly string[];
}

const DEFAULT_LIMIT = 25;
const MOST_TYPES = 300;
const FEWEST_EVENTS = 8;
const MOST_KEYS = 3;
const NAMES_LISTED = 30;

function named<Item>(what: string, wanted: string, items: readonly Item[], nameOf: (item: Item) => string): Item {
  const item = meant(wanted, items, nameOf);
  if (item !== undefined) return item;
  const names = items.slice(0, NAMES_LISTED).map((other) => writeAtom(nameOf(other)));
  const others = `${names.join(', ') || 'none'}${items.length > names.length ? ' and more' : ''}`;
  throw new InputError(`the log has no ${what} ${writeAtom(wanted)}; it has ${others}`);
}

/** The key of each type that has one. Types that lack the first key may share another. */
function keysOf(
  types: readonly number[],
  next: (left: readonly number[]) => Field | undefined,
  most: number,
): Map<number, Field> {
  const keys = new Map<number, Field>();
  for (let left = types, round = 0; left.length > 0 && round < most; round++) {
    const key = next(left);
    if (key === undefined) break;
    for (const type of key.types) if (!keys.has(type)) keys.set(type, key);
    left = left.filter((type) => !keys.has(type));
  }
  return keys;
}

function notesOn({ events, typeNames }: Log, frequent: number, examined: number): string[] {
  const rare = typeNames.length - frequent;
  return [
    ...(rare > 0 ? [`types that were too rare to learn from: ${grouped(rare)} of ${grouped(typeNames.length)}`] : []),
    ...(examined < frequent
      ? [`types left out because the language reserves their names: ${frequent - examined}`]
      : []),
    ...(events.some((event) => event.$start !== undefined && event.$start !== event.time)
      ? ['events with a $start are taken as points at their end, so a bound may need their length added']
      : []),
  ];
}

type Placed = Finding & { readonly measured: readonly [number, number] };

function findAll(
  log: Log,
  fields: readonly Field[],
  types: readonly number[],
  options: DiscoverOptions,
): [Placed[], Map<number, Field>] {
  const { key: keyName, onProgress } = options;
  const given = typeof keyName === 'string' ? named('field', keyName, fields, ({ name }) => name) : undefined;
  const target =
    options.target === undefined
      ? undefined
      : named('type', options.target, [...log.typeNames.keys()], (type) => log.typeNames[type]!);
  if (types.length === 0 || (target !== undefined && !types.includes(target))) return [[], new Map()];
  const windows = windowsFor(log, options.window);
  const usable = fields.filter((field) => target === undefined || field.types.has(target));
  const keys =
    keyName === undefined
      ? keysOf(types, (left) => inferKey(log, usable, left, windows), target === undefined ? MOST_KEYS : 1)
      : keysOf(types, () => given, 1);

  // Types with no key in common are searched as one stream.
  const used = new Set(types.map((type) => keys.get(type)));
  const studies = [...new Set(used.size > 1 ? [...used, undefined] : used)];
  const findings = studies.flatMap((key, index) => {
    const own = types.filter((type) => key === undefined || keys.get(type) === key);
    if (target !== undefined && !own.includes(target)) return [];
    const view = viewOf(log, own, key);
    const isWanted = (pattern: Pattern): boolean => {
      const theirs = new Set(typesIn(pattern).map((type) => keys.get(type)));
      return theirs.size > 1 || theirs.has(key);
    };
    return search(
      { log, key, types: own, view, chance: new Chance(view), windows },
      { target, fields, isWanted, onProgress: (part) => onProgress?.((index + part) / studies.length) },
    ).map((finding): Placed => {
      const { from, to } = finding.fold.test;
      return { ...finding, measured: [view.time[from]!, view.time[to - 1]!] };
    });
  });
  return [findings, keys];
}

function ruleOf({ pattern, evidence, trend, measured }: Placed, file: RuleFile, log: Log): DiscoveredRule {
  return {
    kind: pattern.kind,
    clause: file.clause(pattern),
    support: evidence.support,
    confidence: Number(evidence.confidence.toPrecision(4)),
    lift: Number(evidence.lift.toPrecision(4)),
    trend: trend.kind,
    ...(trend.kind !== 'stable' && { changedAt: trend.at }),
    measured,
    types: typesIn(pattern).map((type) => log.typeNames[type]!),
    ...(pattern.window > 0 && { window: pattern.window }),
  };
}

/** The events may be in any order. Throws InputError if one is unusable, or if the key or the target is unknown. */
export function discover(events: Iterable<LogEvent>, options: DiscoverOptions = {}): Discovery {
  const { limit = DEFAULT_LIMIT, window } = options;
  for (const [name, value] of Object.entries({ limit, window: window ?? 1 }))
    if (!Number.isSafeInteger(value) || value < 1)
      throw new InputError(`the ${name} is a whole number from 1 up, not ${value}`);
  const log = logOf(events);
  const frequent = Math.min(MOST_TYPES, log.typeCounts.filter((count) => count >= FEWEST_EVENTS).length);
  const typeNames = declaredNames(log.typeNames, MOST_TYPES);
  const declared = [...typeNames.keys()].filter((type) => typeNames[type] !== undefined);
  const types = declared.filter((type) => type < frequent);
  const fields = fieldsIn(log);
  const [found, keyOfType] = findAll(log, fields, types, options);
  const findings = ranked(found, limit);
  options.onProgress?.(1);

  const keys = [...new Set(keyOfType.values())].map(({ name }) => name);
  const notes = notesOn(log, frequent, types.length);
  const size = `${grouped(log.events.length)} events`;
  if (findings.length === 0)
    return { rules: [], keys, declarations: '', text: commented([`No rule beats chance in ${size}.`]), notes };

  const patterns = findings.map(({ pattern }) => pattern);
  const inputs = new Map(declared.map((type) => [type, [...positionalFields(log, fields, type), keyOfType.get(type)]]));
  const file = new RuleFile(typeNames, patterns, inputs);
  const rules = findings.map((finding) => ruleOf(finding, file, log));
  const declarations = file.declarations();
  const [first, last] = [log.events[0]!.time, log.events.at(-1)!.time];
  const date = dateWriter(last - first);
  const heading = commented([
    `Rules discovered in ${size}, from ${date(first)} to ${date(last)}, best first.`,
    keys.length > 0 ? `Events are joined by ${keys.map(writeAtom).join(' or ')}.` : 'Events are taken as one stream.',
    ...(found.length > rules.length ? [`Weaker rules left out: ${found.length - rules.length}.`] : []),
  ]);
  const entries = findings.map(
    (finding, index) => `${commented(evidenceOf(finding, file, date))}${rules[index]!.clause}\n`,
  );
  return { rules, keys, declarations, text: [heading, declarations, ...entries].join('\n'), notes };
}
