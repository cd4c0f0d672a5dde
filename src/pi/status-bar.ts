import { tally } from '../cli/render/wave.ts';
import { projectWaves } from '../wave/find.ts';
import { waveStatus } from '../wave/read/status.ts';
import type { Wave } from '../wave/wave.ts';
import type { PiContext } from './host.ts';

const TICK_MS = 1000;

/** Shows the waves that are running, and at last how they ended. With none running, it has no timer. */
export class StatusBar {
  #timer: NodeJS.Timeout | undefined;
  #shown: string | undefined;

  /** Looks for waves again. */
  wake(context: PiContext): void {
    this.stop();
    const waves = context.hasUI ? projectWaves(context.cwd).filter((wave) => !waveStatus(wave).endedAt) : [];
    this.#show(context, waves);
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  #show(context: PiContext, waves: Wave[]): void {
    const all = waves.map((wave) => waveStatus(wave));
    const text =
      all
        .map((each) => `${each.wave}${each.state === 'interrupted' ? ' (interrupted)' : ''}: ${tally(each)}`)
        .join(' · ') || undefined;
    if (text !== this.#shown) context.ui.setStatus('nightlane', text);
    this.#shown = text;
    if (!all.some(({ state }) => state === 'running' || state === 'standby')) return;
    this.#timer = setTimeout(() => {
      try {
        this.#show(context, waves);
      } catch {
        // The session has been replaced, or the wave discarded. An error from a timer would end pi.
      }
    }, TICK_MS).unref();
  }
}
