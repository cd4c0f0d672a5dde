import pLimit from 'p-limit';
import { DEFAULT_GRACE_MS } from '../../job/record.ts';
import { runJob } from '../../job/run.ts';
import { callerEnvironment } from '../../os/own-process.ts';
import { shellCommand } from '../../os/programs.ts';
import type { Notice } from '../core/state.ts';
import type { JournalReader } from '../journal.ts';
import { noticeDir } from '../notices.ts';
import { waveStatus } from '../read/status.ts';
import { type Wave, wavePaths } from '../wave.ts';

const LIMITS = { deadline: 60_000, grace: DEFAULT_GRACE_MS };

/** Runs the `notify` command for each notice, one after another, without holding up the wave. */
export class Notifier {
  readonly #wave: Wave;
  readonly #journal: JournalReader;
  readonly #onSent: () => void;
  readonly #inTurn = pLimit(1);
  #queued = 0;
  #sent = 0;

  constructor(wave: Wave, journal: JournalReader, onSent: () => void) {
    this.#wave = wave;
    this.#journal = journal;
    this.#onSent = onSent;
  }

  /** True while any notice is still on its way. */
  catchUp(): boolean {
    const { notify } = this.#wave;
    if (!notify) return false;
    for (const notice of this.#journal.state.notices.slice(this.#queued)) this.#enqueue(notify, notice, this.#queued++);
    return this.#sent < this.#queued;
  }

  #enqueue(command: string, notice: Notice, index: number): void {
    const wave = this.#wave;
    const env = callerEnvironment();
    const spec = {
      id: `${wave.name}/notify-${index}`,
      dir: noticeDir(wave, index),
      home: wavePaths(wave.dir).home,
      command: shellCommand(command, env),
      cwd: wave.project,
      env,
      limits: LIMITS,
      input: `${JSON.stringify({ ...notice, ...waveStatus(wave, this.#journal) })}\n`,
    };
    void this.#inTurn(() => runJob(spec))
      .catch((error) => console.error(error))
      .then(() => {
        this.#sent++;
        this.#onSent();
      });
  }
}
