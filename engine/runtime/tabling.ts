// Recursive conditions, on demand. Each distinct call gets a table of answers, and a recursive call subscribes to the
// table that it needs, so left recursion and cyclic data end, and each answer meets each subscriber once.
// Work goes through a queue, so depth of recursion takes no stack.
import { compareTuples } from '../../logic/order.ts';
import type { Term } from '../../logic/term.ts';
import { caught, type Site } from './faults.ts';
import { KeyMap, tupleKey, TupleSet } from './key-map.ts';
import { COSTS } from './limits.ts';
import type { State } from './state.ts';

/** A condition in one mode. */
export interface Procedure {
  run(state: State, call: Call, inputs: Term[]): void;
  readonly outputs: number;
  /** For how long its answers stay true. */
  readonly lasts: 'always' | 'until a change' | 'one call';
}

export interface Memo {
  readonly calls: KeyMap<Call>;
  readonly mode: number;
  readonly version: number;
}

interface Subscriber {
  seen: number;
  readonly take: (answer: Term[]) => void;
}

const MOST_REMEMBERED = 500_000;

export class Call {
  readonly #answers = new TupleSet();
  #subscribers: Subscriber[] = [];
  #queued = false;
  #sorted = false;
  #evaluation: Evaluation | undefined;
  readonly #procedure: Procedure;

  constructor(evaluation: Evaluation, procedure: Procedure) {
    this.#evaluation = evaluation;
    this.#procedure = procedure;
  }

  answer(tuple: Term[]): void {
    const isNew = this.#answers.add(tuple, this.#procedure.outputs);
    this.#evaluation!.state.spend(isNew ? COSTS.tuple : 1);
    if (isNew) this.#wake();
  }

  /** A recursive call, made while answering this one. */
  consult(procedure: Procedure, inputs: Term[], take: Subscriber['take']): void {
    const callee = this.#evaluation!.callOf(procedure, inputs);
    if (callee.#evaluation === undefined) return callee.#answers.tuples.forEach((answer) => take(answer));
    callee.#subscribers.push({ seen: 0, take });
    callee.#wake();
  }

  complete(): void {
    this.#evaluation = undefined;
    this.#subscribers = [];
  }

  sortedAnswers(): Term[][] {
    if (!this.#sorted) this.#answers.tuples.sort(compareTuples);
    this.#sorted = true;
    return this.#answers.tuples;
  }

  #wake(): void {
    if (this.#queued) return;
    this.#queued = true;
    this.#evaluation!.work.push(() => {
      this.#queued = false;
      const { tuples } = this.#answers;
      for (const subscriber of this.#subscribers) {
        while (subscriber.seen < tuples.length) subscriber.take(tuples[subscriber.seen++]!);
      }
    });
  }
}

class Evaluation {
  readonly state: State;
  work: (() => void)[] = [];
  readonly calls: Call[] = [];
  readonly memos = new Map<Procedure, Memo>();

  constructor(state: State) {
    this.state = state;
  }

  callOf(procedure: Procedure, inputs: Term[]): Call {
    const { state } = this;
    let memo = this.memos.get(procedure);
    if (memo === undefined) {
      memo = validMemo(state, procedure) ?? { calls: new KeyMap(), mode: state.mode, version: versionOf(state) };
      this.memos.set(procedure, memo);
      // It is put back only if this evaluation ends well.
      state.memos.delete(procedure);
    }
    const key = tupleKey(inputs);
    const known = memo.calls.get(key);
    if (known !== undefined) return known;
    state.spend(4 * COSTS.tuple);
    const call = new Call(this, procedure);
    memo.calls.set(key, call);
    this.calls.push(call);
    this.work.push(() => procedure.run(state, call, inputs));
    return call;
  }

  run(): void {
    const { faults } = this.state;
    while (this.work.length > 0) for (const job of this.work.splice(0)) job();
    for (const call of this.calls) call.complete();
    if (this.state.faults !== faults) return;
    for (const [procedure, memo] of this.memos) {
      if (procedure.lasts !== 'one call' && memo.calls.size <= MOST_REMEMBERED) this.state.memos.set(procedure, memo);
    }
  }
}

const versionOf = (state: State): number => state.version + state.trail.undos;

function validMemo(state: State, procedure: Procedure): Memo | undefined {
  const memo = state.memos.get(procedure);
  const isCurrent = procedure.lasts === 'always' || (memo?.version === versionOf(state) && !state.journal.on);
  return isCurrent && memo?.mode === state.mode ? memo : undefined;
}

/** All answers of a call, in standard order. */
export function tabled(state: State, site: Site, procedure: Procedure, inputs: Term[]): Term[][] {
  const known = validMemo(state, procedure)?.calls.get(tupleKey(inputs));
  if (known !== undefined) return known.sortedAnswers();
  const evaluation = new Evaluation(state);
  state.beginSearch();
  try {
    const call = evaluation.callOf(procedure, inputs);
    evaluation.run();
    return call.sortedAnswers();
  } catch (error) {
    return caught(state, site, error) ?? [];
  } finally {
    state.searches--;
  }
}
