import { existsSync } from 'node:fs';
import type { Lane } from '../plan/plan.ts';
import { type Failure, feedbackOn, type Progress } from './progress.ts';
import { UNUSED } from './recovery/dialogue.ts';

/** Where a failed lane picks up when a person resumes it: in the same worktree and conversation. */
export function resumedProgress(lane: Lane, progress: Progress, failure: Failure, note?: string): Progress {
  const { step, stage, attempts, worktree, merging } = progress;
  const dialogue = { ...progress.dialogue, used: UNUSED, refused: undefined, limitedSince: undefined };
  const resumed = withNote(
    { ...progress, dialogue, step: step + 1, lastAttempt: attempts + lane.attempts, merging: undefined },
    note,
  );
  if (worktree && !existsSync(worktree.path)) return { ...resumed, stage: 'prepare', conflicts: undefined };
  if (stage === 'prepare' || (stage === 'setup' && !merging)) return resumed;

  if (stage === 'work' && failure.cause !== 'exit') {
    // The attempt was cut off, and goes on.
    return {
      ...resumed,
      lastAttempt: resumed.lastAttempt - 1,
      dialogue: { ...dialogue, resumes: dialogue.resumes + 1 },
    };
  }
  const workIsAtFault = stage === 'work' || ['acceptance', 'regression', 'no-change'].includes(failure.cause);
  // Otherwise the work stands, with whatever the person has done to it by hand, and is checked again.
  if (!workIsAtFault && !(note && lane.task.kind === 'agent')) return { ...resumed, stage: 'commit' };
  const feedback = stage === 'work' ? progress.feedback : feedbackOn(failure);
  return withNote({ ...resumed, stage: 'work', attempts: attempts + 1, feedback }, note);
}

export function withNote(progress: Progress, note: string | undefined): Progress {
  if (!note) return progress;
  return {
    ...progress,
    feedback: [progress.feedback, `A note from the user:\n\n${note}`].filter(Boolean).join('\n\n'),
  };
}
