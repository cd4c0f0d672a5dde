import { Account } from '../agents/account.ts';
import { readDigest } from '../agents/digest.ts';
import { moveBranch } from '../git/refs.ts';
import { hasKeeper, readJob } from '../job/record.ts';
import { lanePaths } from '../lane/paths.ts';
import { currentAgent, firstProgress } from '../lane/progress.ts';
import { isLimit } from '../lane/recovery/policy.ts';
import { runLane } from '../lane/run.ts';
import type { Lock } from '../os/lock.ts';
import type { Lane } from '../plan/plan.ts';
import { Changes } from '../store/changes.ts';
import { answer } from './answers.ts';
import { discard, pending } from './inbox.ts';
import { eventFor } from './intents.ts';
import { Journal } from './journal.ts';
import { laneContexts, laneGit } from './lane-context.ts';
import { Notifier } from './notifier.ts';
import { look } from './outlook.ts';
import { nextAlarm, schedule } from './scheduler.ts';
import { laneState } from './state.ts';
import { type Wave, wavePaths } from './wave.ts';

/** Drives one wave to its end. It keeps nothing that the journal does not, so it may be killed at any instant. */
export class Conductor {
  readonly #wave: Wave;
  readonly #journal: Journal;
  readonly #changes: Changes;
  readonly #contextFor: ReturnType<typeof laneContexts>;
  readonly #notifier: Notifier;
  readonly #driving = new Map<string, AbortController>();

  constructor(wave: Wave, lock: Lock) {
    this.#wave = wave;
    this.#journal = new Journal(wave);
    this.#changes = new Changes(wavePaths(wave.dir).inbox, (file) => file.endsWith('.json'));
    this.#journal.onAppend = this.#changes.poke;
    this.#notifier = new Notifier(wave, this.#journal, this.#changes.poke);
    this.#contextFor = laneContexts(wave, this.#journal, lock.fd);
  }

  async conduct(): Promise<void> {
    const { state } = this.#journal;
    if (state.conductor === undefined) await this.#ensureBranch();
    const missing = this.#wave.credentials.filter((name) => !process.env[name]);
    this.#journal.append({ type: 'conductor-started', pid: process.pid, missing });
    const cutOff = await this.#settleCutOffLanes();
    const { plan } = this.#wave;
    for (; ; await this.#changes.next(nextAlarm(plan, state, Date.now()))) {
      await this.#answerRequests(cutOff);
      const actions = schedule(plan, state, look(this.#wave, state));
      // Each intent is on disk before it is acted on.
      const events = actions.map((action) => eventFor(action, state));
      this.#journal.append(...events);
      const isNotifying = this.#notifier.catchUp();
      if (state.endedAt && !isNotifying) return this.#changes.close();
      for (const lane of this.#undriven()) void this.#drive(lane);
      for (const [id, controller] of this.#driving)
        if (laneState(state, id).stop) controller.abort(laneState(state, id).stop);
      this.#watchSpending();
    }
  }

  /** Under a budget, each new figure from a running agent is a reason to look again. */
  #watchSpending(): void {
    const { dir, plan } = this.#wave;
    const folders = plan.lanes.flatMap(({ id, budget }) => {
      const { progress } = laneState(this.#journal.state, id);
      return (budget ?? plan.budget) && this.#driving.has(id) && progress?.stage === 'work'
        ? lanePaths(dir, id).job(progress)
        : [];
    });
    this.#changes.watch([wavePaths(dir).inbox, ...folders]);
  }

  /** The client makes the branch, but may have been killed first. */
  async #ensureBranch(): Promise<void> {
    const git = laneGit(this.#wave);
    if (git && this.#wave.git) await moveBranch(git.repository, git.branch, undefined, this.#wave.git.base);
  }

  /** Ends the lanes whose jobs went down with the last conductor, so that a waiting `resume` finds them failed. */
  async #settleCutOffLanes(): Promise<string[]> {
    const cutOff = this.#undriven().filter(({ id }) => {
      const { progress, stop } = laneState(this.#journal.state, id);
      if (!progress || stop) return false;
      const dir = lanePaths(this.#wave.dir, id).job(progress);
      const job = hasKeeper(dir) ? undefined : readJob(dir);
      // A keeper that stopped an agent for an error of its own leaves a call to recover from, as usual.
      if (readDigest(dir)?.gaveUp) return false;
      return job && (job.state === 'running' || job.outcome === 'lost' || job.outcome === 'stopped');
    });
    await Promise.all(cutOff.map((lane) => this.#drive(lane)));
    return cutOff.map(({ id }) => id);
  }

  async #answerRequests(cutOff: string[]): Promise<void> {
    const { state } = this.#journal;
    for (const { id, request } of pending(this.#wave)) {
      if (request.type === 'resume') await this.#cutCooldownsShort(request.lane);
      if (!state.answered.has(id)) this.#journal.append(answer(id, request, this.#wave.plan, state, cutOff));
      discard(this.#wave, id);
    }
  }

  /** `resume` means now, whatever the account's cooldown says. */
  async #cutCooldownsShort(only: string | undefined): Promise<void> {
    for (const { id, task } of this.#wave.plan.lanes.filter((lane) => only === undefined || lane.id === only)) {
      const { phase, progress } = laneState(this.#journal.state, id);
      if (task.kind !== 'agent' || !('failure' in phase) || !isLimit(phase.failure.cause)) continue;
      await new Account(wavePaths(this.#wave.dir).home, currentAgent(task, progress).name).cutShort();
    }
  }

  /** Active by the journal, but just started, or started by an earlier conductor. */
  #undriven(): Lane[] {
    const isActive = (id: string) => laneState(this.#journal.state, id).phase.name === 'active';
    return this.#wave.plan.lanes.filter(({ id }) => isActive(id) && !this.#driving.has(id));
  }

  /** Rejects only if the journal cannot be written. That ends this process, and the sentinel tries afresh. */
  async #drive(lane: Lane): Promise<void> {
    const { progress = firstProgress(lane), stop } = laneState(this.#journal.state, lane.id);
    const controller = new AbortController();
    if (stop) controller.abort(stop);
    this.#driving.set(lane.id, controller);
    await runLane(this.#contextFor(lane, controller.signal), progress);
    this.#driving.delete(lane.id);
    this.#changes.poke();
  }
}
