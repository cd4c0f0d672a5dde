import { rm } from 'node:fs/promises';
import { setTimeout as pause } from 'node:timers/promises';
import { mergeIn, resetTo } from '../../git/merge.ts';
import { checkoutOf, isAncestor, moveBranch } from '../../git/refs.ts';
import { removeWorktree } from '../../git/worktree.ts';
import type { LaneContext, StageRunner } from '../context.ts';
import { failed, type Progress, type Turn, tryAgain } from '../progress.ts';
import { sandboxFolder } from '../sandbox.ts';
import { gitOf, waveTip, worktreeOf } from '../workspace.ts';
import { checking } from './verify.ts';

const CHECKOUT_TICK_MS = 2000;
const HOW_TO_RESOLVE =
  'That branch has been merged into your worktree. Resolve each conflict in its file, keeping the intent of both sides. ' +
  'A file without markers was deleted on one side, or is binary: delete it, replace it, or touch it to keep it.';

/** The wave's branch only ever moves forward to a commit that has been checked as it is. */
export const merge: StageRunner = async (context, progress) => {
  const { repository, branch } = gitOf(context);
  const { commit = '' } = progress;
  for (;;) {
    const tip = await waveTip(context);
    if (await isAncestor(repository, tip, commit)) {
      await whileCheckedOut(context);
      if (await moveBranch(repository, branch, tip, commit)) break;
    } else if (await isAncestor(repository, commit, tip)) break;
    else return combine(context, progress, tip);
  }
  return { changes: { stage: 'finish', merging: undefined } };
};

export const finish: StageRunner = async (context, { worktree }) => {
  await rm(sandboxFolder(context), { recursive: true, force: true }).catch(() => {});
  // The work has landed. A folder that will not go is no reason to call the lane failed.
  const removed =
    !worktree ||
    (await removeWorktree(gitOf(context), worktree.path).then(
      () => true,
      () => false,
    ));
  return { end: { state: 'done' }, changes: removed ? { worktree: undefined } : {} };
};

/** Other lanes have landed since this one began, so their work is merged in and the whole is checked again. */
async function combine(context: LaneContext, progress: Progress, tip: string): Promise<Turn> {
  const { lane } = context;
  const { branch } = gitOf(context);
  const { commit = '' } = progress;
  const worktree = worktreeOf(context, progress);
  const merged = await mergeIn(worktree, commit, tip, `Merge ${branch} into ${lane.id}`);
  if ('commit' in merged) {
    const checks = [...new Set([...lane.accept, ...(await landedChecks(context, tip))])];
    return {
      changes: { base: tip, commit: merged.commit, merging: { checks, isFresh: false }, ...checking(context, checks) },
    };
  }

  const { conflicts } = merged;
  const reason = `the work conflicts with ${branch} in ${Object.keys(conflicts).join(', ')}`;
  if (lane.task.kind === 'agent' && progress.attempts < progress.lastAttempt) {
    return {
      changes: { ...tryAgain(progress, { cause: 'conflict', reason, remedy: HOW_TO_RESOLVE }).changes, conflicts },
    };
  }
  await resetTo(worktree, commit);
  return failed({
    cause: 'conflict',
    reason,
    remedy: `In its worktree, run "git merge ${branch}" and resolve that. Then resume the lane.`,
  });
}

async function landedChecks(context: LaneContext, tip: string): Promise<string[]> {
  const checks: string[] = [];
  for (const { accept, commit, landed } of context.mergers()) {
    // A conductor may have died between moving the branch and saying so.
    if (landed || (accept.length > 0 && (await isAncestor(gitOf(context).repository, commit, tip))))
      checks.push(...accept);
  }
  return checks;
}

/** Moving a branch under the person who has it checked out would leave their index and files behind. */
async function whileCheckedOut(context: LaneContext): Promise<void> {
  const { repository, branch } = gitOf(context);
  for (;;) {
    const checkout = await checkoutOf(repository, branch);
    context.hold(
      checkout && `${branch} is checked out in ${checkout}; the lane merges once you switch to another branch`,
    );
    if (!checkout) return;
    await pause(CHECKOUT_TICK_MS, undefined, { signal: context.signal });
  }
}
