import { existsSync } from 'node:fs';
import type { GitPlace } from '../git/command.ts';
import { commitWork, type Stamps, stampChanges } from '../git/commit.ts';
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
  if (!worktree || !existsSync(worktree.path)) throw new Error('its worktree is gone');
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
  const { wave, lane } = context;
  const { stamps = {} } = readRecord<{ stamps: Stamps }>(lanePaths(wave.dir, lane.id).byproducts) ?? {};
  return commitWork(worktreeOf(context, progress), laneBranch(wave.name, lane.id), commitMessage(context), stamps);
}

/** Notes what setup or a check has left in the worktree, so that it is not committed as the lane's work. */
export async function noteByproducts(context: LaneContext, progress: Progress): Promise<void> {
  if (!context.lane.write) return;
  const stamps = await stampChanges(worktreeOf(context, progress));
  writeRecord(lanePaths(context.wave.dir, context.lane.id).byproducts, { stamps });
}

function commitMessage({ wave, lane: { id, task } }: LaneContext): string {
  const [line = ''] = (task.kind === 'agent' ? task.prompt : task.run).replace(/^[\s#]+/, '').split('\n', 1);
  const summary = line.length > SUMMARY_LENGTH ? `${line.slice(0, SUMMARY_LENGTH - 3)}...` : line;
  return `${id}: ${summary}\n\nNightlane-Lane: ${wave.name}/${id}\n`;
}
