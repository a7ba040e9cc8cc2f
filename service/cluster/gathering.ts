// Answers a goal from all partitions, as they stand at one point of the log.
//
// A goal whose state is in one partition is asked there, and a lone call or window is asked of all. For any other, the
// facts and fluents that it reads are fetched, and it is solved over those.
import { Engine } from '../../api/engine.ts';
import type { OutputRecord } from '../../engine/records.ts';
import { dependencies } from '../../kb/graph.ts';
import type { Goal, Key, Predicate, Program } from '../../kb/program.ts';
import { compileQuery } from '../../kb/query.ts';
import { goalsIn, isFluent } from '../../kb/walk.ts';
import { fromValue, parseJson, stringifyJson } from '../../logic/json.ts';
import { compareTuples } from '../../logic/order.ts';
import { type Term, variablesOf } from '../../logic/term.ts';
import { writeAtom } from '../../logic/write.ts';
import type { Config } from '../config.ts';
import { Problem } from '../problem.ts';
import { answer, requireShort } from '../query.ts';
import { withinTime } from '../time-limit.ts';
import type { Question } from './commands.ts';
import type { Placement } from './placement.ts';

interface Answer {
  readonly solutions: Record<string, unknown>[];
  readonly errors?: unknown[];
}

/** Gives, for each question, the answers as JSON of the partitions that were asked. */
export type Ask = (questions: readonly Question[]) => Promise<{ answers: string[][]; now: number | undefined }>;

const isState = (predicate: Predicate): boolean => predicate.kind === 'dynamic' || isFluent(predicate);

const isOpaque = (goal: Goal): boolean => goal.kind === 'builtin' && goal.opaque === true;

/** The partitions that a goal's state is in, with undefined for state that is spread. */
function homesOf(goal: Goal, placement: Placement): Set<number | undefined> {
  const { keys } = placement;
  const uses = goalsIn(goal).flatMap((node): [Key, readonly Term[]][] => {
    if (node.kind === 'window') return [[node.event, node.args]];
    if (node.kind === 'call') return [[node.predicate, node.args]];
    return node.kind === 'builtin' ? [...(node.opaque ? keys : node.calls)].map((key) => [key, []]) : [];
  });
  const known = (term: Term | undefined): Term | undefined =>
    term !== undefined && variablesOf([term]).length === 0 ? term : undefined;
  return new Set(
    uses.filter(([key]) => keys.has(key)).map(([key, args]) => placement.homeOf(key, (column) => known(args[column]))),
  );
}

function union(answers: readonly string[], isSet: boolean, { limits }: Config): Answer {
  const parts = answers.map((text) => parseJson(text) as Answer);
  const all = parts.flatMap((part) => part.solutions);
  const solutions = isSet ? [...new Map(all.map((solution) => [stringifyJson(solution), solution])).values()] : all;
  if (solutions.length > limits.solutions)
    throw new Problem(422, `the goal has, or needs from the partitions, more than ${limits.solutions} solutions`);
  const errors = parts.flatMap((part) => part.errors ?? []);
  return errors.length > 0 ? { solutions, errors } : { solutions };
}

const columnsOf = ({ arity }: Predicate): string[] => Array.from({ length: arity }, (_, index) => `A${index}`);

const goalFor = (predicate: Predicate): string =>
  predicate.arity === 0 ? writeAtom(predicate.name) : `${writeAtom(predicate.name)}(${columnsOf(predicate).join()})`;

/** The conditions and helpers of a program, over fixed facts in place of its state. */
function frozen(program: Program, state: ReadonlyMap<Key, Term[][]>): Program {
  const needWindows = dependencies(program).reaching(
    ({ kind }) => kind === 'window',
    (predicate) => !isState(predicate),
  );
  const predicates = [...program.predicates].flatMap(([key, predicate]): [Key, Predicate][] => {
    if (!isState(predicate)) return predicate.kind === 'action' || needWindows.has(key) ? [] : [[key, predicate]];
    const facts = (state.get(key) ?? []).map((args) => ({ args, place: predicate.place }));
    return [[key, { ...predicate, kind: 'dynamic', reported: false, clauses: [], facts }]];
  });
  return { ...program, events: new Map(), predicates: new Map(predicates), reactions: [], constraints: [] };
}

/** Gives JSON. Throws CompileError or Problem. */
export async function gather(text: string, placement: Placement, config: Config, ask: Ask): Promise<string> {
  requireShort(text);
  const { program } = placement;
  const { goal } = compileQuery(program, text);
  const [home, ...others] = homesOf(goal, placement).add(-1);
  if (home !== undefined && others.length <= 1)
    return (await ask([{ goal: text, partition: Math.max(home, 0) }])).answers[0]![0]!;
  if (goal.kind === 'window' || (goal.kind === 'call' && isState(program.predicates.get(goal.predicate)!)))
    return stringifyJson(union((await ask([{ goal: text }])).answers[0]!, goal.kind === 'call', config));

  const reads = [...dependencies(program).reads(goal)];
  if (goalsIn(goal).some(isOpaque))
    throw new Problem(422, 'a cluster cannot answer a goal that is built at run time; write the call out');
  const window = reads.find((key) => program.events.has(key));
  if (window !== undefined) {
    const detail = `the goal needs a window of ${window} together with the state of several partitions`;
    throw new Problem(422, `${detail}; give its key a value, or ask for the window alone`);
  }
  const predicates = reads.map((key) => program.predicates.get(key)!);
  const { answers, now } = await ask([
    ...predicates.map((one) => ({ goal: goalFor(one), partition: placement.homeOf(one.key, () => undefined) })),
    { goal: 'true', partition: 0 },
  ]);
  const state = predicates.map((predicate, index) => {
    const { solutions } = union(answers[index]!, false, config);
    const tuples = solutions.map((solution) => columnsOf(predicate).map((name) => fromValue(solution[name])));
    return [predicate.key, isFluent(predicate) ? tuples.sort(compareTuples) : tuples] as const;
  });
  const faults: OutputRecord[] = [];
  const engine = new Engine(frozen(program, new Map(state)), { onRecord: (record) => void faults.push(record) });
  if (now !== undefined) engine.advanceTo(now);
  const call = (limit: number, work: () => void): OutputRecord[] => (withinTime(limit, work), faults.splice(0));
  return answer({ config, engine, call }, text);
}
