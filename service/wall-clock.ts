import { raiseHeld } from './admission.ts';
import type { Ledger } from './ledger.ts';
import { Overrun } from './time-limit.ts';

export const TICK_MS = 100;

/** Moves the engine's clock to the wall's, less the grace. A gap too large for one step is crossed in smaller ones. */
export async function tick(ledger: Ledger, signal: AbortSignal): Promise<void> {
  const target = Date.now() - ledger.config.grace;
  let stride = Infinity;
  const step = (): boolean => {
    const { now } = ledger.engine;
    if (ledger.isClockHeld() || (now !== undefined && now >= target)) return false;
    const time = now === undefined ? target : Math.min(target, now + stride);
    ledger.advanceTo(time);
    raiseHeld(ledger, time);
    return time < target;
  };
  for (let isBehind = true; isBehind && !signal.aborted;) {
    try {
      isBehind = await ledger.write(step);
    } catch (error) {
      stride = Math.floor(Math.min(stride, target - (ledger.engine.now ?? target)) / 8);
      if (!(error instanceof Overrun) || stride < 1) throw error;
    }
  }
}
