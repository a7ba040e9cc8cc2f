// Runs the tasks that wait together in turn, and answers them after the one commit that they share.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { withinTime } from './time-limit.ts';

const GROUP_MS = 20;

interface Task {
  readonly work: () => unknown;
  readonly isTimed: boolean;
  readonly resolve: (result: never) => void;
  readonly reject: (error: unknown) => void;
}

export interface Committer {
  /** Whether a task that has thrown left its work half done. */
  isSpoilt(): boolean;
  /** Goes back to what is stored. */
  recover(): void;
  /** If it fails, it has gone back to what is stored. */
  commit(): Promise<boolean>;
}

export class GroupCommit {
  /** Whether the running task is under the time limit. */
  isTimed = false;
  readonly #limit: number;
  readonly #committer: Committer;
  readonly #tasks: Task[] = [];
  #draining: Promise<void> | undefined;

  constructor(limit: number, committer: Committer) {
    this.#limit = limit;
    this.#committer = committer;
  }

  /** A timed task may call the store only before its long work, so that the limit never ends in the midst of a call. */
  submit<Result>(work: () => Result, isTimed: boolean): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#tasks.push({ work, isTimed, resolve, reject });
      this.#draining ??= this.#drain();
    });
  }

  async idle(): Promise<void> {
    await this.#draining;
  }

  /** If the store cannot even be read, this rejects and the process ends: it has no state left to serve. */
  async #drain(): Promise<void> {
    while (this.#tasks.length > 0) {
      await nextTurn();
      await this.#runGroup();
    }
    this.#draining = undefined;
  }

  /** A task leaves the queue only when it is answered, so the tasks of a group that is undone are run again. */
  async #runGroup(): Promise<void> {
    const tasks = this.#tasks;
    const ends = performance.now() + GROUP_MS;
    const answers: (() => void)[] = [];
    const next = (): Task | undefined =>
      answers.length === 0 || performance.now() < ends ? tasks[answers.length] : undefined;
    const runAlike = (): void => {
      for (let task = next(); task?.isTimed === this.isTimed; task = next()) answers.push(this.#run(task));
    };
    try {
      for (let task = next(); task !== undefined; task = next()) {
        this.isTimed = task.isTimed;
        if (task.isTimed) withinTime(this.#limit, runAlike);
        else runAlike();
      }
    } catch (error) {
      tasks.splice(answers.length, 1)[0]?.reject(error);
      return this.#committer.recover();
    }
    if (!(await this.#committer.commit())) return;
    tasks.splice(0, answers.length);
    for (const answer of answers) answer();
  }

  #run({ work, resolve, reject }: Task): () => void {
    try {
      const result = work();
      return () => resolve(result as never);
    } catch (error) {
      if (this.#committer.isSpoilt()) throw error;
      return () => reject(error);
    }
  }
}
