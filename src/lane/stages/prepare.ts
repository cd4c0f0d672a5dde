import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { laneBranch, mergeBase, moveBranch } from '../../git/refs.ts';
import { addWorktree, worktreeAt } from '../../git/worktree.ts';
import { succeeded } from '../../job/describe.ts';
import { diskShortage } from '../../store/disk.ts';
import { makeFolder } from '../../store/home.ts';
import type { LaneContext, StageRunner } from '../context.ts';
import { refusalOf } from '../gate.ts';
import { holdWhile } from '../hold.ts';
import { failureOf, runShell } from '../jobs.ts';
import { handOverMessages } from '../messages.ts';
import { laneJobs, lanePaths } from '../paths.ts';
import type { Progress } from '../progress.ts';
import { holdBack } from '../recovery/converse.ts';
import { failed, noted } from '../turn.ts';
import { apartFromUser, furnish, gitOf, noteByproducts, waveTip } from '../workspace.ts';
import { checking } from './verify.ts';

export const prepare: StageRunner = async (context, progress) => {
  const { wave, lane } = context;
  const { task, write } = lane;
  // A lane whose agent cannot be called yet should not hold a worktree meanwhile.
  const holding =
    task.kind === 'agent' &&
    (await holdBack(
      context,
      { agents: [task.agent, ...task.fallback], write, dialogue: progress.dialogue },
      async (account) => account.cooling(),
    ));
  if (holding) return { end: holding.end, changes: { dialogue: holding.dialogue } };

  await whileDiskIsFull(context);
  handOverMessages(context);
  if (lane.place === 'project') return { changes: toWork(progress) };

  const git = gitOf(context);
  const branch = laneBranch(wave.name, lane.id);
  const tip = await waveTip(context);
  // The branch is there already if an earlier conductor died in this stage, or if the worktree has been removed.
  const isOld = lane.write && !(await moveBranch(git.repository, branch, undefined, progress.commit ?? tip));
  const base = (isOld || progress.commit ? await mergeBase(git.repository, tip, `refs/heads/${branch}`) : tip) ?? tip;
  const path = lanePaths(wave.dir, lane.id).worktree;
  // A later job shows that a damaged journal has lost the end of this stage, and that the worktree may hold work.
  const isInUse = existsSync(path) && laneJobs(wave.dir, lane.id).some(({ step }) => step > progress.step);
  const worktree = isInUse
    ? worktreeAt(path)
    : await addWorktree(git, path, lane.write ? { branch } : { commit: base });
  // The project's subfolder may hold no committed file yet.
  makeFolder(join(worktree.path, git.subfolder));
  const next = git.setup.length > 0 ? ({ stage: 'setup', commands: git.setup } as const) : toWork(progress);
  const notes = isInUse ? [] : await furnish(context, { ...progress, worktree, commit: undefined });
  return { changes: { worktree, base, start: progress.start ?? base, ...next }, aftermath: noted(notes) };
};

export const setup: StageRunner = async (context, progress) => {
  const [command = '', ...commands] = progress.commands;
  const refusal = await refusalOf(context, progress, 'setup', command);
  if (refusal) return failed(refusal);
  const { merging } = progress;
  const job = await apartFromUser(context, progress, () => runShell(context, progress, command));
  const { aftermath } = job;
  if (!succeeded(job.record))
    return { aftermath, ...failed(failureOf(job, `the setup command \`${command}\``, 'setup')) };
  if (commands.length > 0) return { aftermath, changes: { commands } };
  await noteByproducts(context, progress);
  return { aftermath, changes: merging ? checking(context, merging.checks) : { commands, ...toWork(progress) } };
};

function whileDiskIsFull(context: LaneContext): Promise<void> {
  return holdWhile(context, () => {
    const shortage = diskShortage(context.home, context.minFreeDisk);
    return shortage && `${shortage}; the lane starts once you free some`;
  });
}

function toWork(progress: Progress): Partial<Progress> {
  const { attempts } = progress;
  if (progress.isWorkDone) return { stage: 'commit', isWorkDone: undefined };
  return { stage: 'work', attempts: Math.max(1, attempts) };
}
