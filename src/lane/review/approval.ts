import type { Lane } from '../../plan/plan.ts';
import type { Progress } from '../progress.ts';
import { type Dialogue, NEW_DIALOGUE } from '../recovery/dialogue.ts';

/** The last word on a lane's work. It holds for that commit alone. */
export interface Review {
  verdict: 'approved' | 'rejected';
  role: 'reviewer' | 'arbiter' | 'person';
  by: string;
  commit: string;
  reason: string;
}

export function isApproved({ review, commit }: Progress): boolean {
  return review?.verdict === 'approved' && review.commit === commit;
}

/** A person approves the worktree as it stands, which has no commit until the runner has made one. */
export function boundTo(commit: string, review: Review | undefined): Review | undefined {
  return review?.commit === '' ? { ...review, commit } : review;
}

/** What follows the checks. A lane under review leaves the merge queue, or none behind it could land meanwhile. */
export function afterChecks(lane: Lane, progress: Progress): Partial<Progress> {
  if (!lane.review || isApproved(progress)) return { stage: 'merge' };
  return { stage: 'review', reviewer: anew(progress.reviewer), misreadings: undefined, merging: undefined };
}

/** Each diff is judged in a conversation of its own, so that a verdict cannot be about an earlier one. */
export function anew(dialogue: Dialogue = NEW_DIALOGUE): Dialogue {
  return { ...dialogue, fresh: true };
}
