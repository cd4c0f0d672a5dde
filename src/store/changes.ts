import { type FSWatcher, watch } from 'node:fs';
import { attempt } from '../os/errno.ts';

/** Covers what no file event announces: a killed process, a clock that jumped. */
const SAFETY_TICK_MS = 3000;
/** For when the system has no watch to spare. */
const POLL_MS = 200;

/** Lets a loop sleep until a folder may have changed. A change between two sleeps is not lost. */
export class Changes {
  readonly #watcher: FSWatcher | undefined;
  #pending = false;
  #wake: (() => void) | undefined;

  constructor(folder: string, matters: (file: string) => boolean = () => true) {
    this.#watcher = attempt(() => watch(folder, (_, file) => (file === null || matters(file)) && this.poke()));
    this.#watcher?.on('error', this.poke);
  }

  poke = (): void => {
    this.#pending = true;
    this.#wake?.();
  };

  async next(atMostMs = SAFETY_TICK_MS): Promise<void> {
    if (!this.#pending) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        timer = setTimeout(resolve, Math.max(0, Math.min(atMostMs, this.#watcher ? SAFETY_TICK_MS : POLL_MS)));
      });
      clearTimeout(timer);
    }
    this.#pending = false;
  }

  close(): void {
    this.#watcher?.close();
  }
}
