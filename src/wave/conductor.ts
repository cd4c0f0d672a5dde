import { moveBranch } from '../git/refs.ts';
import { hasKeeper, readJob } from '../job/record.ts';
import { lanePaths } from '../lane/paths.ts';
import { firstProgress, type Progress, resumedProgress } from '../lane/progress.ts';
import { runLane } from '../lane/run.ts';
import type { Lock } from '../os/lock.ts';
import type { Lane } from '../plan/plan.ts';
import { Changes } from '../store/changes.ts';
import { answer } from './answers.ts';
import { discard, pending } from './inbox.ts';
import { Journal } from './journal.ts';
import { laneContexts, laneGit } from './lane-context.ts';
import { type Action, schedule } from './scheduler.ts';
import { laneState, type WaveEvent } from './state.ts';
import { type Wave, wavePaths } from './wave.ts';

/** Drives one wave to its end. It keeps nothing that the journal does not, so it may be killed at any instant. */
export class Conductor {
  readonly #wave: Wave;
  readonly #journal: Journal;
  readonly #changes: Changes;
  readonly #contextFor: ReturnType<typeof laneContexts>;
  readonly #driving = new Map<string, AbortController>();

  constructor(wave: Wave, lock: Lock) {
    this.#wave = wave;
    this.#journal = new Journal(wave);
    this.#changes = new Changes(wavePaths(wave.dir).inbox);
    this.#contextFor = laneContexts(wave, this.#journal, lock.fd);
  }

  async conduct(): Promise<void> {
    const { state } = this.#journal;
    if (state.conductor === undefined) await this.#ensureBranch();
    this.#journal.append({ type: 'conductor-started', pid: process.pid });
    const cutOff = await this.#settleCutOffLanes();
    for (; ; await this.#changes.next()) {
      this.#answerRequests(cutOff);
      const actions = schedule(this.#wave.plan, state);
      // Each intent is on disk before it is acted on.
      const events = actions.flatMap((action) => this.#eventFor(action) ?? []);
      this.#journal.append(...events);
      if (state.endedAt) return this.#changes.close();
      for (const lane of this.#undriven()) void this.#drive(lane);
      for (const action of actions) if (action.type === 'interrupt') this.#driving.get(action.lane.id)?.abort();
      if (events.length > 0) this.#changes.poke();
    }
  }

  /** The client makes the branch, but may have been killed first. */
  async #ensureBranch(): Promise<void> {
    const git = laneGit(this.#wave);
    if (git && this.#wave.git) await moveBranch(git.repository, git.branch, undefined, this.#wave.git.base);
  }

  /** Ends the lanes whose jobs went down with the last conductor, so that a waiting `resume` finds them failed. */
  async #settleCutOffLanes(): Promise<string[]> {
    const cutOff = this.#undriven().filter(({ id }) => {
      const { progress, stopRequested } = laneState(this.#journal.state, id);
      if (!progress || stopRequested) return false;
      const dir = lanePaths(this.#wave.dir, id).job(progress);
      const job = hasKeeper(dir) ? undefined : readJob(dir);
      return job && (job.state === 'running' || job.outcome === 'lost' || job.outcome === 'stopped');
    });
    await Promise.all(cutOff.map((lane) => this.#drive(lane)));
    return cutOff.map(({ id }) => id);
  }

  #answerRequests(cutOff: string[]): void {
    const { state } = this.#journal;
    for (const { id, request } of pending(this.#wave)) {
      if (!state.answered.has(id)) this.#journal.append(answer(id, request, this.#wave.plan, state, cutOff));
      discard(this.#wave, id);
    }
  }

  #eventFor(action: Action): WaveEvent | undefined {
    if (action.type === 'end') return { type: 'wave-ended' };
    const lane = action.lane.id;
    switch (action.type) {
      case 'start':
        return { type: 'lane-started', lane, progress: this.#startingPoint(action.lane) };
      case 'skip':
        return {
          type: 'lane-skipped',
          lane,
          failure: { cause: 'dependency', reason: `it needs ${action.need}, which is not done` },
        };
      case 'cancel':
        return {
          type: 'lane-ended',
          lane,
          end: { state: 'failed', failure: { cause: 'stopped', reason: 'it was stopped while it waited' } },
        };
      case 'interrupt':
        return undefined;
    }
  }

  #startingPoint(lane: Lane): Progress {
    const { phase, progress = firstProgress(lane) } = laneState(this.#journal.state, lane.id);
    return phase.name === 'waiting' && phase.resumedFrom
      ? resumedProgress(lane, progress, phase.resumedFrom, phase.note)
      : progress;
  }

  /** Active by the journal, but just started, or started by an earlier conductor. */
  #undriven(): Lane[] {
    const isActive = (id: string) => laneState(this.#journal.state, id).phase.name === 'active';
    return this.#wave.plan.lanes.filter(({ id }) => isActive(id) && !this.#driving.has(id));
  }

  /** Rejects only if the journal cannot be written. That ends this process, and the sentinel tries afresh. */
  async #drive(lane: Lane): Promise<void> {
    const { progress = firstProgress(lane), stopRequested } = laneState(this.#journal.state, lane.id);
    const controller = new AbortController();
    if (stopRequested) controller.abort();
    this.#driving.set(lane.id, controller);
    await runLane(this.#contextFor(lane, controller.signal), progress);
    this.#driving.delete(lane.id);
    this.#changes.poke();
  }
}
