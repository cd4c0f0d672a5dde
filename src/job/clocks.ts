import { monotonicMs } from '../os/clock.ts';
import type { Limits } from './record.ts';

/** Node's timers overflow after 24 days. */
const LONGEST_TIMER_MS = 2 ** 30;

/** A job's deadline and silence limit. They run on the monotonic clock, so a sleeping laptop spends neither. */
export class Clocks {
  readonly #limits: Limits;
  readonly #onLimit: (limit: 'deadline' | 'silence') => void;
  readonly #started = monotonicMs();
  #heard = this.#started;
  #listening = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(limits: Limits, onLimit: (limit: 'deadline' | 'silence') => void) {
    this.#limits = limits;
    this.#onLimit = onLimit;
    this.#check();
  }

  heard(): void {
    this.#heard = monotonicMs();
  }

  /** A command that is waiting for its reader is not silent. */
  async hearing(delivery: Promise<void>): Promise<void> {
    this.#listening++;
    try {
      await delivery;
    } finally {
      this.#listening--;
      this.heard();
    }
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  #check(): void {
    if (this.#listening > 0) this.heard();
    const { deadline = Number.POSITIVE_INFINITY, silence = Number.POSITIVE_INFINITY } = this.#limits;
    const untilDeadline = this.#started + deadline - monotonicMs();
    const untilSilence = this.#heard + silence - monotonicMs();
    if (untilDeadline <= 0) this.#onLimit('deadline');
    else if (untilSilence <= 0) this.#onLimit('silence');
    else {
      // The immediate lets pending output be read first, in case it was the keeper that was paused.
      const wait = Math.min(untilDeadline, untilSilence, LONGEST_TIMER_MS);
      this.#timer = setTimeout(() => setImmediate(() => this.#check()), wait);
    }
  }
}
