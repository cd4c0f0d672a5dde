import { treeOf } from '../../git/commit.ts';
import { withConflictMarkers } from '../../git/merge.ts';
import { succeeded } from '../../job/describe.ts';
import type { LaneContext, StageRunner } from '../context.ts';
import { failureOf, runShell } from '../jobs.ts';
import { failed, type Progress, tryAgain } from '../progress.ts';
import { noteByproducts, saveWork, worktreeOf } from '../workspace.ts';

export const commit: StageRunner = async (context, progress) => {
  const { lane } = context;
  if (!lane.write) return { changes: checking(context, lane.accept) };

  const worktree = worktreeOf(context, progress);
  const unresolved = withConflictMarkers(worktree, progress.conflicts ?? []);
  if (unresolved.length > 0) {
    return tryAgain(progress, { cause: 'conflict', reason: `conflict markers are still in ${unresolved.join(', ')}` });
  }
  const commit = await saveWork(context, progress);
  const [before, after] = await Promise.all([progress.base ?? commit, commit].map((each) => treeOf(worktree, each)));
  if (before === after) {
    return {
      changes: { commit },
      ...failed({ cause: 'no-change', reason: 'the lane is meant to write, and changed no file' }),
    };
  }
  return { changes: { commit, conflicts: undefined, ...checking(context, lane.accept) } };
};

export const accept: StageRunner = async (context, progress) => {
  const [command = '', ...commands] = progress.commands;
  const job = await runShell(context, progress, command);
  const { aftermath } = job;
  const passed = succeeded(job.record);
  if (!passed || commands.length === 0) await noteByproducts(context, progress);
  if (passed) return { aftermath, changes: checking(context, commands) };

  const subject = `${progress.merging ? 'with the work of other lanes merged in, ' : ''}the check \`${command}\``;
  const failure = failureOf(job, subject, 'acceptance');
  return { aftermath, ...(failure.cause === 'acceptance' ? tryAgain(progress, failure) : failed(failure)) };
};

/** On to these checks or, with none left, to what follows them. */
export function checking({ lane }: LaneContext, commands: string[]): Partial<Progress> {
  if (commands.length > 0) return { stage: 'accept', commands };
  return { stage: lane.write ? 'merge' : 'finish', commands };
}
