import { setTimeout as pause } from 'node:timers/promises';
import type { LaneContext } from './context.ts';

const LOOK_MS = 2000;

/** Holds the lane for as long as there is a reason, which only a person can remove. */
export async function holdWhile(
  { hold, signal }: LaneContext,
  why: () => string | undefined | Promise<string | undefined>,
): Promise<void> {
  for (;;) {
    const reason = await why();
    hold(reason);
    if (!reason) return;
    await pause(LOOK_MS, undefined, { signal });
  }
}
