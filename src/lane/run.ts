import { messageOf } from '../store/errors.ts';
import type { LaneContext, StageRunner } from './context.ts';
import { failed, type Progress, type Stage, type Turn } from './progress.ts';
import { finish, merge } from './stages/merge.ts';
import { prepare, setup } from './stages/prepare.ts';
import { accept, commit } from './stages/verify.ts';
import { work } from './stages/work.ts';
import { saveWork } from './workspace.ts';

const STAGES: Record<Stage, StageRunner> = { prepare, setup, work, commit, accept, merge, finish };
const STOPPED = failed({ cause: 'stopped', reason: 'the lane was stopped' });

/** Takes a lane from where it stands to its end. Every stage can be run again after a kill, to the same effect. */
export async function runLane(context: LaneContext, from: Progress): Promise<void> {
  let leaveQueue: (() => void) | undefined;
  const isInQueue = ({ stage, merging }: Progress) => stage === 'merge' || merging === true;
  try {
    for (let progress = from; ; ) {
      if (isInQueue(progress)) leaveQueue ??= await context.queueToMerge();
      const turn = await takeTurn(context, progress);
      progress = { ...progress, ...turn.changes, step: progress.step + (turn.end ? 0 : 1) };
      context.record(progress, turn);
      if (turn.end) return;
      if (!isInQueue(progress)) {
        leaveQueue?.();
        leaveQueue = undefined;
      }
    }
  } finally {
    leaveQueue?.();
  }
}

async function takeTurn(context: LaneContext, progress: Progress): Promise<Turn> {
  const { stage } = progress;
  // The stages with a job must run even so, to stop it. A stopped lane still commits, and tidies up if it has landed.
  if (context.signal.aborted && (stage === 'prepare' || stage === 'merge')) return STOPPED;
  let turn: Turn = {};
  try {
    turn = await STAGES[stage](context, progress);
    if (stage !== 'work' || !turn.end || !context.lane.write) return turn;
    return { ...turn, changes: { ...turn.changes, commit: await saveWork(context, progress) } };
  } catch (error) {
    if (context.signal.aborted) return { ...turn, ...STOPPED };
    const cause = stage === 'prepare' ? 'spawn' : 'crashed';
    return { ...turn, ...failed({ cause, reason: `its ${stage} stage failed: ${messageOf(error)}` }) };
  }
}
