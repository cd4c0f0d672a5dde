import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { isSameChange } from '../../git/diff.ts';
import { isMerging, mergeIn, resetTo } from '../../git/merge.ts';
import { checkoutOf, isAncestor, laneBranch } from '../../git/refs.ts';
import { removeWorktree } from '../../git/worktree.ts';
import { messageOf } from '../../store/errors.ts';
import type { LaneContext, StageRunner } from '../context.ts';
import { holdWhile } from '../hold.ts';
import type { Progress } from '../progress.ts';
import { isApproved } from '../review/approval.ts';
import { sandboxFolder } from '../sandbox.ts';
import { failed, noted, type Turn, tryAgain } from '../turn.ts';
import { furnish, gitOf, rescueWork, waveTip, worktreeOf } from '../workspace.ts';
import { checkingTogether } from './verify.ts';

const HOW_TO_RESOLVE =
  'That branch has been merged into your worktree. Resolve each conflict in its file, keeping the intent of both sides. ' +
  'A file without markers was deleted on one side, or is binary: delete it, replace it, or touch it to keep it.';

/** The wave's branch only ever moves forward to a commit that has been checked as it is. */
export const merge: StageRunner = async (context, progress) => {
  const { repository, land } = gitOf(context);
  const { commit = '' } = progress;
  for (;;) {
    const tip = await waveTip(context);
    if (await isAncestor(repository, tip, commit)) {
      await whileCheckedOut(context);
      if (await land(tip, commit)) break;
    } else if (await isAncestor(repository, commit, tip)) break;
    else {
      const notes = (await isMerging(worktreeOf(context, progress), commit)) ? [] : await rescueWork(context, progress);
      return { ...(await combine(context, progress, tip)), aftermath: noted(notes) };
    }
  }
  return { changes: { stage: 'finish', merging: undefined } };
};

export const finish: StageRunner = async (context, progress) => {
  const { worktree } = progress;
  await rm(sandboxFolder(context), { recursive: true, force: true }).catch(() => {});
  if (!worktree) return { end: { state: 'done' } };
  const notes: string[] = [];
  try {
    // Without its git folder, the worktree is one whose removal a kill has cut short.
    if (existsSync(worktree.gitDir) && existsSync(worktree.path)) notes.push(...(await rescueWork(context, progress)));
    await removeWorktree(gitOf(context), worktree.path);
    return { end: { state: 'done' }, changes: { worktree: undefined }, aftermath: noted(notes) };
  } catch (error) {
    // The work has landed. A folder that will not go is no reason to call the lane failed.
    return { end: { state: 'done' }, aftermath: noted([...notes, `its worktree is kept: ${messageOf(error)}`]) };
  }
};

/** Other lanes have landed since this one began, so their work is merged in and the whole is checked again. */
async function combine(context: LaneContext, progress: Progress, tip: string): Promise<Turn> {
  const { lane } = context;
  const { repository, branch } = gitOf(context);
  const { base = '', commit = '', start = base, review } = progress;
  const worktree = worktreeOf(context, progress);
  const merged = await mergeIn(worktree, commit, tip, `Merge ${branch} into ${lane.id}`);
  await furnish(context, progress);
  if ('commit' in merged) {
    // An approval is of a diff, and stands if the lane's own part is still that diff.
    const stands =
      review && isApproved(progress) && (await isSameChange(repository, [base, commit], [tip, merged.commit]));
    const moved = {
      start,
      base: tip,
      commit: merged.commit,
      review: stands ? { ...review, commit: merged.commit } : review,
    };
    return { changes: { ...moved, ...(await checkingTogether(context, tip)) } };
  }

  const { conflicts } = merged;
  const reason = `the work conflicts with ${branch} in ${Object.keys(conflicts).join(', ')}`;
  if (lane.task.kind === 'agent' && progress.attempts < progress.lastAttempt) {
    return {
      changes: {
        ...tryAgain(progress, { cause: 'conflict', reason, remedy: HOW_TO_RESOLVE }).changes,
        start,
        conflicts,
      },
    };
  }
  await resetTo(worktree, commit);
  return failed({
    cause: 'conflict',
    reason,
    remedy: progress.worker
      ? `Check out ${laneBranch(context.wave.name, lane.id)}, run "git merge ${branch}", resolve that and push it. Then resume the lane.`
      : `In its worktree, run "git merge ${branch}" and resolve that. Then resume the lane.`,
  });
}

/** Moving a branch under the person who has it checked out would leave their index and files behind. */
function whileCheckedOut(context: LaneContext): Promise<void> {
  const { repository, branch } = gitOf(context);
  return holdWhile(context, async () => {
    const checkout = await checkoutOf(repository, branch);
    return checkout && `${branch} is checked out in ${checkout}; the lane merges once you switch to another branch`;
  });
}
