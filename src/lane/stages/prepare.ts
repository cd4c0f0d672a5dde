import { join } from 'node:path';
import { laneBranch, mergeBase, moveBranch } from '../../git/refs.ts';
import { withStandIn } from '../../git/stand-in.ts';
import { addWorktree } from '../../git/worktree.ts';
import { succeeded } from '../../job/describe.ts';
import { makeFolder } from '../../store/home.ts';
import type { StageRunner } from '../context.ts';
import { refusalOf } from '../gate.ts';
import { failureOf, runShell } from '../jobs.ts';
import { handOverMessages } from '../messages.ts';
import { lanePaths } from '../paths.ts';
import { failed, type Progress } from '../progress.ts';
import { holdBack } from '../recovery/converse.ts';
import { gitOf, noteByproducts, waveTip } from '../workspace.ts';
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

  handOverMessages(context);
  if (lane.place === 'project') return { changes: toWork(progress) };

  const git = gitOf(context);
  const branch = laneBranch(wave.name, lane.id);
  const tip = await waveTip(context);
  // The branch is there already if an earlier conductor died in this stage, or if the worktree has been removed.
  const isOld = lane.write && !(await moveBranch(git.repository, branch, undefined, progress.commit ?? tip));
  const base = (isOld || progress.commit ? await mergeBase(git.repository, tip, `refs/heads/${branch}`) : tip) ?? tip;
  const worktree = await addWorktree(
    git,
    lanePaths(wave.dir, lane.id).worktree,
    lane.write ? { branch } : { commit: base },
  );
  // The project's subfolder may hold no committed file yet.
  makeFolder(join(worktree.path, git.subfolder));
  const next = git.setup.length > 0 ? ({ stage: 'setup', commands: git.setup } as const) : toWork(progress);
  return { changes: { worktree, base, ...next } };
};

export const setup: StageRunner = async (context, progress) => {
  const [command = '', ...commands] = progress.commands;
  const refusal = await refusalOf(context, progress, 'setup', command);
  if (refusal) return failed(refusal);
  const { worktree, merging } = progress;
  const standIn = join(makeFolder(lanePaths(context.wave.dir, context.lane.id).scratch), 'setup.git');
  const run = () => runShell(context, progress, command);
  const job = await (worktree ? withStandIn(gitOf(context).repository, worktree, standIn, run) : run());
  const { aftermath } = job;
  if (!succeeded(job.record))
    return { aftermath, ...failed(failureOf(job, `the setup command \`${command}\``, 'setup')) };
  if (commands.length > 0) return { aftermath, changes: { commands } };
  await noteByproducts(context, progress);
  return { aftermath, changes: merging ? checking(context, merging.checks) : { commands, ...toWork(progress) } };
};

function toWork({ attempts }: Progress): Partial<Progress> {
  return { stage: 'work', attempts: Math.max(1, attempts) };
}
