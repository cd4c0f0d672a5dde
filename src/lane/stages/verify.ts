import { listed } from '../../basics/wording.ts';
import { treeOf } from '../../git/commit.ts';
import { cleanWorktree, unresolvedPaths } from '../../git/merge.ts';
import { isAncestor, mergeBase, resolveCommit } from '../../git/refs.ts';
import { succeeded } from '../../job/describe.ts';
import type { LaneContext, StageRunner } from '../context.ts';
import { refusalOf } from '../gate.ts';
import { failureOf, runShell } from '../jobs.ts';
import type { Progress } from '../progress.ts';
import { boundTo } from '../review/approval.ts';
import { type Failure, failed, noted, tryAgain } from '../turn.ts';
import { unlandedWork } from '../unlanded.ts';
import {
  apartFromUser,
  furnish,
  gitOf,
  nestedWork,
  noteByproducts,
  saveWork,
  undoCheck,
  waveTip,
  worktreeOf,
} from '../workspace.ts';

const NO_CHANGE: Failure = { cause: 'no-change', reason: 'the lane is meant to write, and changed no file' };

export const commit: StageRunner = async (context, progress) => {
  const { lane } = context;
  if (!lane.write) return { changes: checking(context, lane.accept) };

  const worktree = worktreeOf(context, progress);
  const unresolved = await unresolvedPaths(worktree, progress.conflicts ?? {});
  if (unresolved.length > 0) {
    const failure: Failure = { cause: 'conflict', reason: `the conflict in ${unresolved.join(', ')} is not resolved` };
    return lane.task.kind === 'agent' ? tryAgain(progress, failure) : failed(failure);
  }

  const commit = await saveWork(context, progress);
  // The wave's branch may have been merged in since the lane began, and that is not the lane's own work.
  const base = (await mergeBase(worktree, commit, await waveTip(context))) ?? progress.base ?? commit;
  const { start = progress.base } = progress;
  const changes = { start, base, commit, conflicts: undefined, review: boundTo(commit, progress.review) };
  const nested = await nestedWork(context, progress);
  if (nested.length > 0) {
    const reason = `there is work in ${nested.join(', ')}, which is a git repository of its own and so cannot be merged`;
    const remedy =
      'Change a submodule in a wave of its own. If it is a new repository, remove its .git to make it part of the project.';
    const turn = tryAgain(progress, { cause: 'acceptance', reason, remedy });
    return { ...turn, changes: { ...changes, ...turn.changes } };
  }
  const [before, after] = await Promise.all([base, commit].map((each) => treeOf(worktree, each)));
  if (before === after) return { changes, ...failed(NO_CHANGE) };
  // A lane may be meant to supersede what it needs. Any other that landed first did so only by chance.
  const next =
    base === start
      ? checking(context, await checksOn(context, base, context.ancestors()))
      : await checkingTogether(context, base);
  return { changes: { ...changes, ...next }, aftermath: noted(await unlandedWork(context, { ...progress, commit })) };
};

export const accept: StageRunner = async (context, progress) => {
  const [command = '', ...commands] = progress.commands;
  const refusal = await refusalOf(context, progress, 'accept', command);
  if (refusal) return failed(refusal);
  const owner = ownerOf(context, command);
  const job = await apartFromUser(context, progress, () => runShell(context, progress, command, owner?.env));
  const undone = await undoCheck(context, progress);
  const notes =
    undone.length > 0 ? [`the check \`${command}\` changed ${listed(undone, 10)}; that was undone, not merged`] : [];
  const aftermath = { ...job.aftermath, notes };
  const passed = succeeded(job.record);
  if (context.lane.write && (!passed || commands.length === 0)) await noteByproducts(context, progress);
  if (passed) return { aftermath, changes: checking(context, commands) };

  const { merging } = progress;
  const failure = failureOf(
    job,
    `${merging ? 'with the work of other lanes merged in, ' : ''}the check \`${command}\`${owner ? ` of the lane ${owner.id}` : ''}`,
    'acceptance',
  );
  if (failure.cause !== 'acceptance') return { aftermath, ...failed(failure) };
  const setup = context.git?.setup ?? [];
  if (!merging || merging.isFresh || setup.length === 0) return { aftermath, ...tryAgain(progress, failure) };
  // What was merged in may need what setup installs or generates. The lane is blamed only after a fresh setup.
  await cleanWorktree(worktreeOf(context, progress));
  await furnish(context, progress);
  return { aftermath, changes: { stage: 'setup', commands: setup, merging: { ...merging, isFresh: true } } };
};

/** On to these checks or, with none left, to what follows them. */
export function checking({ lane }: LaneContext, commands: string[]): Partial<Progress> {
  if (commands.length > 0) return { stage: 'accept', commands };
  return { stage: lane.write ? 'check' : 'finish', commands, doubts: undefined };
}

/** With the work of others merged in, the whole meets their checks too. */
export async function checkingTogether(context: LaneContext, base: string): Promise<Partial<Progress>> {
  const checks = await checksOn(context, base);
  return { merging: { checks, isFresh: false }, ...checking(context, checks) };
}

/** The lane's own checks and those of the lanes that have landed in `base`, each distinct command once. */
async function checksOn(context: LaneContext, base: string, except = new Set<string>()): Promise<string[]> {
  const all = new Set(context.lane.accept);
  for (const { id, accept, commit } of context.mergers()) {
    if (except.has(id) || accept.every((each) => all.has(each))) continue;
    // Git knows what has landed even if a conductor died between moving the branch and saying so.
    // On a cluster, a commit that has not landed is not even here.
    const { repository } = gitOf(context);
    if ((await resolveCommit(repository, commit)) && (await isAncestor(repository, commit, base)))
      for (const each of accept) all.add(each);
  }
  return [...all];
}

/** The other lane that a check comes from, whose variables it may need. */
function ownerOf({ lane, mergers }: LaneContext, command: string) {
  return lane.accept.includes(command) ? undefined : mergers().find(({ accept }) => accept.includes(command));
}
