import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { listPaths, pathList, type Stamps, stampChanges } from './changes.ts';
import { type GitPlace, git } from './command.ts';
import { branchTip, moveBranch, resolveCommit } from './refs.ts';

export interface CommitRequest {
  branch: string;
  message: string;
  /** The runner's last commit here. */
  since: string;
  /** What setup and checks left behind. Those that are untouched since are not the lane's work. */
  byproducts: Stamps;
}

/** Commits the worktree as it stands onto the branch, whatever the lane did to its HEAD, and returns the tip. */
export async function commitWork(place: GitPlace, request: CommitRequest): Promise<string> {
  const { branch, message } = request;
  // No process of the lane is alive by now, so a lock in its own git folder is a dead one's.
  for (const lock of ['index.lock', 'HEAD.lock']) rmSync(join(place.gitDir, lock), { force: true });
  await stage(place, request);

  const [tree, tip, merging] = await Promise.all([
    git(place, ['write-tree']),
    branchTip(place, branch),
    resolveCommit(place, 'MERGE_HEAD'),
  ]);
  const parent = tip ?? request.since;
  const isUnchanged = !merging && tree === (await treeOf(place, parent));
  const parents = ['-p', parent, ...(merging ? ['-p', merging] : [])];
  const commit = isUnchanged ? parent : await git(place, ['commit-tree', tree, ...parents], message);
  if (commit !== tip && !(await moveBranch(place, branch, tip, commit))) return commitWork(place, request);
  if (merging) await git(place, ['merge', '--quit']);
  await git(place, ['symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
  return commit;
}

export function treeOf(place: GitPlace, commit: string): Promise<string> {
  return git(place, ['rev-parse', `${commit}^{tree}`]);
}

/** Settings that let git commit for a user who has never given it a name. */
export async function identitySettings(place: GitPlace): Promise<string[]> {
  const keys = (await git(place, ['config', '--list', '--name-only'])).split('\n');
  const fallbacks = { 'user.name': 'nightlane', 'user.email': 'nightlane@localhost' };
  return Object.entries(fallbacks).flatMap(([key, value]) => (keys.includes(key) ? [] : `${key}=${value}`));
}

async function stage(place: GitPlace, { since, byproducts }: CommitRequest): Promise<void> {
  if (Object.keys(byproducts).length > 0) {
    // The lane's own `git add -A` takes byproducts along. Unstaged, they are judged like any other file.
    const staged = await listPaths(place, ['diff-index', '--cached', '--name-only', '-z', since]);
    const taken = staged.filter((path) => Object.hasOwn(byproducts, path));
    const reset = ['--literal-pathspecs', 'reset', '--quiet', since, '--pathspec-from-file=-', '--pathspec-file-nul'];
    if (taken.length > 0) await git(place, reset, pathList(taken));
  }
  const changes = Object.entries(await stampChanges(place));
  // A path that ends in a slash is a repository of its own, whose files git cannot take.
  const paths = changes.flatMap(([path, stamp]) => (byproducts[path] === stamp || path.endsWith('/') ? [] : path));
  await git(place, ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], pathList(paths));
}
