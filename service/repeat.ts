import { setTimeout as sleep } from 'node:timers/promises';

/** Ends early, and quietly, when the signal is given. */
export const pause = (duration: number, signal: AbortSignal): Promise<void> =>
  sleep(duration, undefined, { signal }).catch(() => {});

interface Repetition {
  readonly every: number;
  readonly signal: AbortSignal;
  /** Is not told of a failure that repeats the one before. */
  readonly onFailure: (error: unknown) => void;
}

/** Does the work at once, and again after each pause, until the signal is given. */
export async function repeat({ every, signal, onFailure }: Repetition, work: () => Promise<unknown>): Promise<void> {
  let lastFailure: string | undefined;
  while (!signal.aborted) {
    try {
      await work();
      lastFailure = undefined;
    } catch (error) {
      if (!signal.aborted && String(error) !== lastFailure) onFailure(error);
      lastFailure = String(error);
    }
    await pause(every, signal);
  }
}
