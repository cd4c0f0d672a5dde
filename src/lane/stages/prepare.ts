import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { branchTip, laneBranch, moveBranch } from '../../git/refs.ts';
import { addWorktree } from '../../git/worktree.ts';
import { succeeded } from '../../job/describe.ts';
import { makeFolder } from '../../store/home.ts';
import type { StageRunner } from '../context.ts';
import { failureOf, runShell } from '../jobs.ts';
import { handOverMessages } from '../messages.ts';
import { lanePaths } from '../paths.ts';
import { failed } from '../progress.ts';
import { holdBack } from '../recovery/converse.ts';
import { gitOf, noteByproducts, waveTip } from '../workspace.ts';

const FIRST_ATTEMPT = { stage: 'work', attempts: 1 } as const;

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
  if (lane.place === 'project') return { changes: FIRST_ATTEMPT };

  const git = gitOf(context);
  const branch = laneBranch(wave.name, lane.id);
  let base = await waveTip(context);
  // The branch is there already if an earlier conductor died in this stage.
  if (lane.write && !(await moveBranch(git.repository, branch, undefined, base))) {
    base = (await branchTip(git.repository, branch)) ?? base;
  }
  const worktree = await addWorktree(
    git,
    lanePaths(wave.dir, lane.id).worktree,
    lane.write ? { branch } : { commit: base },
  );
  // The project's subfolder may hold no committed file yet.
  makeFolder(join(worktree.path, git.subfolder));
  const next = git.setup.length > 0 ? ({ stage: 'setup', commands: git.setup } as const) : FIRST_ATTEMPT;
  return { changes: { worktree, base, ...next } };
};

export const setup: StageRunner = async (context, progress) => {
  const [command = '', ...commands] = progress.commands;
  // Install scripts such as husky's run `git config`, and a worktree shares its settings with the user.
  const settings = join(makeFolder(lanePaths(context.wave.dir, context.lane.id).scratch), 'gitconfig');
  copyFileSync(join(gitOf(context).repository.gitDir, 'config'), settings);

  const job = await runShell(context, progress, command, { GIT_CONFIG: settings });
  const { aftermath } = job;
  if (!succeeded(job.record))
    return { aftermath, ...failed(failureOf(job, `the setup command \`${command}\``, 'setup')) };
  if (commands.length > 0) return { aftermath, changes: { commands } };
  await noteByproducts(context, progress);
  return { aftermath, changes: { commands, ...FIRST_ATTEMPT } };
};
