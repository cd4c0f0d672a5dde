import { existsSync } from 'node:fs';
import { type Stamps, stampChanges, stampNestedWork, undoEdits } from '../git/changes.ts';
import type { GitPlace } from '../git/command.ts';
import { commitWork } from '../git/commit.ts';
import { branchTip, laneBranch } from '../git/refs.ts';
import { placeOf } from '../git/worktree.ts';
import { readRecord, writeRecord } from '../store/files.ts';
import type { LaneContext, LaneGit } from './context.ts';
import { lanePaths } from './paths.ts';
import type { Progress } from './progress.ts';

const SUMMARY_LENGTH = 72;

export function gitOf({ git }: LaneContext): LaneGit {
  if (!git) throw new Error('this wave has no git repository');
  return git;
}

export function worktreeOf(context: LaneContext, { worktree }: Progress): GitPlace {
  if (!worktree || !existsSync(worktree.path))
    throw new Error('its worktree is gone; resume it to get a new one from its branch');
  return placeOf(gitOf(context).repository, worktree);
}

export async function waveTip(context: LaneContext): Promise<string> {
  const { repository, branch } = gitOf(context);
  const tip = await branchTip(repository, branch);
  if (!tip) throw new Error(`the branch ${branch} has been deleted; create it again, then resume the wave`);
  return tip;
}

/** Commits what the lane has done to its own branch. */
export function saveWork(context: LaneContext, progress: Progress): Promise<string> {
  return commitWork(worktreeOf(context, progress), {
    branch: laneBranch(context.wave.name, context.lane.id),
    message: commitMessage(context),
    since: progress.commit ?? progress.base ?? 'HEAD',
    byproducts: byproductsOf(context).files,
  });
}

/** The repositories inside the worktree in which the lane has worked. A commit cannot carry that. */
export async function nestedWork(context: LaneContext, progress: Progress): Promise<string[]> {
  const { nested } = byproductsOf(context);
  const found = Object.entries(await stampNestedWork(worktreeOf(context, progress)));
  return found.flatMap(([path, stamp]) => (nested[path] === stamp ? [] : path));
}

/** Takes back a check's edits to committed files, so that the next check too sees what would land. */
export async function undoCheck(context: LaneContext, progress: Progress): Promise<string[]> {
  return progress.commit ? undoEdits(worktreeOf(context, progress), progress.commit, byproductsOf(context).files) : [];
}

/** Notes what setup or a check has left in the worktree, so that it is not taken for the lane's work. */
export async function noteByproducts(context: LaneContext, progress: Progress): Promise<void> {
  if (!context.lane.write) return;
  const worktree = worktreeOf(context, progress);
  const [files, nested] = await Promise.all([stampChanges(worktree), stampNestedWork(worktree)]);
  writeRecord(lanePaths(context.wave.dir, context.lane.id).byproducts, { files, nested });
}

function byproductsOf({ wave, lane }: LaneContext): { files: Stamps; nested: Stamps } {
  return readRecord(lanePaths(wave.dir, lane.id).byproducts) ?? { files: {}, nested: {} };
}

function commitMessage({ wave, lane: { id, task } }: LaneContext): string {
  const [line = ''] = (task.kind === 'agent' ? task.prompt : task.run).replace(/^[\s#]+/, '').split('\n', 1);
  const summary = line.length > SUMMARY_LENGTH ? `${line.slice(0, SUMMARY_LENGTH - 3)}...` : line;
  return `${id}: ${summary}\n\nNightlane-Lane: ${wave.name}/${id}\n`;
}
