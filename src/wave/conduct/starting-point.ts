import { firstProgress, type Progress } from '../../lane/progress.ts';
import { approvedProgress, recalledProgress, resumedProgress, withNote } from '../../lane/resume.ts';
import type { Lane } from '../../plan/plan.ts';
import type { LaneState } from '../core/state.ts';

/** Where a lane begins, or picks up again. */
export function startingPoint(
  lane: Lane,
  { phase, progress = firstProgress(lane) }: Pick<LaneState, 'phase' | 'progress'>,
): Progress {
  if (phase.name !== 'waiting') return progress;
  if (phase.approvedBy) return approvedProgress(lane, progress, phase.approvedBy);
  if (phase.feedback) return recalledProgress(lane, progress, phase.feedback);
  return phase.resumedFrom
    ? resumedProgress(lane, progress, phase.resumedFrom, phase.note)
    : withNote(progress, phase.note);
}
