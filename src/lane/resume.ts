import { existsSync } from 'node:fs';
import type { Lane } from '../plan/plan.ts';
import type { Progress } from './progress.ts';
import { type Dialogue, UNUSED } from './recovery/dialogue.ts';
import { objection } from './stages/review.ts';
import { type Failure, feedbackOn } from './turn.ts';

/** Where a failed or held lane picks up when a person resumes it: in the same worktree and conversation. */
export function resumedProgress(lane: Lane, progress: Progress, failure: Failure, note?: string): Progress {
  const { stage, attempts, worktree, merging, review } = progress;
  const resumed = withNote(renewed(lane, progress), note);
  if (worktree && !existsSync(worktree.path)) return { ...resumed, stage: 'prepare', conflicts: undefined };
  if (stage === 'prepare' || (stage === 'setup' && !merging)) return resumed;

  if (stage === 'work' && failure.cause !== 'exit') {
    // The attempt was cut off, and goes on.
    const { dialogue, lastAttempt } = resumed;
    return { ...resumed, lastAttempt: lastAttempt - 1, dialogue: { ...dialogue, resumes: dialogue.resumes + 1 } };
  }
  const isRejected = failure.cause === 'review' && review?.verdict === 'rejected' && review.commit === progress.commit;
  const workIsAtFault =
    stage === 'work' || isRejected || ['acceptance', 'regression', 'no-change'].includes(failure.cause);
  // Otherwise the work stands, with whatever the person has done to it by hand, and is checked again.
  if (!workIsAtFault && !(note && lane.task.kind === 'agent')) return { ...resumed, stage: 'commit' };
  const feedback = stage === 'work' ? progress.feedback : feedbackOn(isRejected ? objection(review) : failure);
  return withNote({ ...resumed, stage: 'work', attempts: attempts + 1, feedback }, note);
}

/** A person's word replaces the reviewer's. The commands and the check run again. */
export function approvedProgress(lane: Lane, progress: Progress, by: string): Progress {
  const isGone = progress.worktree !== undefined && !existsSync(progress.worktree.path);
  return {
    ...renewed(lane, progress),
    stage: isGone ? 'prepare' : 'commit',
    isWorkDone: isGone || undefined,
    review: { verdict: 'approved', role: 'person', by, commit: '', reason: '' },
  };
}

/** A lane that is done answers once more, in the same conversation. */
export function recalledProgress(lane: Lane, progress: Progress, feedback: string): Progress {
  return { ...renewed(lane, progress), stage: 'work', attempts: progress.attempts + 1, feedback };
}

export function withNote(progress: Progress, note: string | undefined): Progress {
  if (!note) return progress;
  return {
    ...progress,
    feedback: [progress.feedback, `A note from the user:\n\n${note}`].filter(Boolean).join('\n\n'),
  };
}

function renewed(lane: Lane, progress: Progress): Progress {
  const { step, attempts, dialogue, reviewer, arbiter } = progress;
  const renew = (each: Dialogue) => ({ ...each, used: UNUSED, refused: undefined, limitedSince: undefined });
  return {
    ...progress,
    dialogue: renew(dialogue),
    reviewer: reviewer && renew(reviewer),
    arbiter: arbiter && renew(arbiter),
    step: step + 1,
    lastAttempt: attempts + lane.attempts,
    merging: undefined,
  };
}
