import { existsSync } from 'node:fs';
import { leasePort } from '../job/port.ts';
import { messageOf } from '../store/errors.ts';
import type { LaneContext, StageRunner } from './context.ts';
import { laneJobs, lanePaths } from './paths.ts';
import type { Progress, Stage } from './progress.ts';
import { LaneServices } from './services.ts';
import { check } from './stages/check.ts';
import { finish, merge } from './stages/merge.ts';
import { prepare, setup } from './stages/prepare.ts';
import { arbitrate, review } from './stages/review.ts';
import { accept, commit } from './stages/verify.ts';
import { work } from './stages/work.ts';
import { type Failure, failed, type Turn, tryAgain } from './turn.ts';
import { noteByproducts, saveWork } from './workspace.ts';

const STAGES: Record<Stage, StageRunner> = {
  prepare,
  setup,
  work,
  commit,
  accept,
  check,
  review,
  arbitrate,
  merge,
  finish,
};

/** Takes a lane from where it stands to its end. Every stage can be run again after a kill, to the same effect. */
export async function runLane(context: LaneContext, from: Progress): Promise<void> {
  let leaveQueue: (() => void) | undefined;
  const isInQueue = ({ stage, merging }: Progress) => stage === 'merge' || merging !== undefined;
  const isOurs = existsSync(lanePaths(context.wave.dir, context.lane.id).job(from));
  const lease = await leasePort(context.home, from.port ? { port: from.port, isOurs } : undefined);
  const services = new LaneServices(context);
  try {
    for (let progress: Progress = { ...from, port: lease.port, services: await services.lease() }; ; ) {
      if (isInQueue(progress)) leaveQueue ??= await context.queueToMerge();
      const turn = await takeTurn(context, progress, services);
      // Acceptance gets new ones, which run the code that was committed.
      if (turn.end || (turn.changes?.stage ?? progress.stage) !== progress.stage) await services.down(progress);
      const goesOn = !turn.end || turn.end.state === 'standby';
      progress = { ...progress, ...turn.changes, step: progress.step + (goesOn ? 1 : 0) };
      await context.record(progress, turn);
      if (turn.end) return;
      if (!isInQueue(progress)) {
        leaveQueue?.();
        leaveQueue = undefined;
      }
    }
  } finally {
    await services.down(from);
    services.release();
    lease.release();
    leaveQueue?.();
  }
}

async function takeTurn(context: LaneContext, progress: Progress, services: LaneServices): Promise<Turn> {
  const { stage } = progress;
  const { signal } = context;
  // The stages with a job must run even so, to stop it. A stopped lane still commits, and tidies up if it has landed.
  if (signal.aborted && (stage === 'prepare' || stage === 'merge')) return failed(signal.reason);
  let turn: Turn = {};
  try {
    turn = (await withoutServices(context, progress, services)) ?? (await STAGES[stage](context, progress));
    if (turn.end?.state === 'failed' && turn.end.failure.cause === 'stopped' && signal.aborted) {
      turn = { ...turn, ...failed({ ...turn.end.failure, ...(signal.reason as Failure) }) };
    }
    // A merge that the agent is still resolving stays open, so that its markers cannot pass for work.
    if (stage !== 'work' || !turn.end || !context.lane.write || progress.conflicts) return turn;
    return { ...turn, changes: { ...turn.changes, commit: await saveWork(context, progress) } };
  } catch (error) {
    if (signal.aborted) return { ...turn, ...failed(signal.reason) };
    const cause = stage === 'prepare' ? 'spawn' : 'crashed';
    return { ...turn, ...failed({ cause, reason: `its ${stage} stage failed: ${messageOf(error)}` }) };
  }
}

/** Brings the lane's services up for a stage that uses them. Gives a turn only if the stage cannot go on without. */
async function withoutServices(
  context: LaneContext,
  progress: Progress,
  services: LaneServices,
): Promise<Turn | undefined> {
  const { stage, worktree } = progress;
  if (!progress.services || (stage !== 'work' && stage !== 'accept') || context.signal.aborted) return undefined;
  const trouble = await services.up(progress);
  if (stage === 'accept') return trouble && tryAgain(progress, { cause: 'acceptance', ...trouble });
  // Once the lane has worked, a broken service may be its own doing, and is for it to mend.
  if (laneJobs(context.wave.dir, context.lane.id).some((job) => job.stage === 'work')) return undefined;
  if (worktree) await noteByproducts(context, progress);
  return trouble && failed({ cause: 'setup', ...trouble });
}
