import { lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../os/errno.ts';
import { type GitPlace, git } from './command.ts';
import { branchTip, moveBranch, resolveCommit } from './refs.ts';

/** Uncommitted paths, each with a stamp that changes whenever the file does. */
export type Stamps = Record<string, string>;

export async function stampChanges(place: GitPlace): Promise<Stamps> {
  const listed = await git(place, ['ls-files', '-z', '--modified', '--others', '--exclude-standard']);
  return Object.fromEntries(
    listed
      .split('\0')
      .filter(Boolean)
      .map((path) => [path, stampOf(place, path)]),
  );
}

/**
 * Commits the worktree as it stands onto the branch, whatever the lane did to its HEAD, and returns the tip.
 * `byproducts` are what setup and checks left behind; those that are untouched since are not the lane's work.
 */
export async function commitWork(
  place: GitPlace,
  branch: string,
  message: string,
  byproducts: Stamps,
): Promise<string> {
  // No process of the lane is alive by now, so a lock in its own git folder is a dead one's.
  for (const lock of ['index.lock', 'HEAD.lock']) rmSync(join(place.gitDir, lock), { force: true });
  if (Object.keys(byproducts).length === 0) await git(place, ['add', '--all']);
  else {
    const changes = Object.entries(await stampChanges(place)).filter(([path, stamp]) => byproducts[path] !== stamp);
    const paths = changes.map(([path]) => `${path.replace(/\/$/, '')}\0`).join('');
    await git(place, ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], paths);
  }

  const [tree, tip, merging] = await Promise.all([
    git(place, ['write-tree']),
    branchTip(place, branch),
    resolveCommit(place, 'MERGE_HEAD'),
  ]);
  const parent = tip ?? (await git(place, ['rev-parse', 'HEAD']));
  const isUnchanged = !merging && tree === (await treeOf(place, parent));
  const parents = ['-p', parent, ...(merging ? ['-p', merging] : [])];
  const commit = isUnchanged ? parent : await git(place, ['commit-tree', tree, ...parents], message);
  if (commit !== tip && !(await moveBranch(place, branch, tip, commit)))
    return commitWork(place, branch, message, byproducts);
  if (merging) await git(place, ['merge', '--quit']);
  await git(place, ['symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
  return commit;
}

/** The paths in which the worktree differs from a commit. */
export async function changedSince(place: GitPlace, commit: string): Promise<string[]> {
  const lists = await Promise.all([
    git(place, ['diff', '--name-only', '--no-ext-diff', '-z', commit]),
    git(place, ['ls-files', '-z', '--others', '--directory', '--no-empty-directory', '--exclude-standard']),
  ]);
  return lists.flatMap((list) => list.split('\0')).filter(Boolean);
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

function stampOf({ workTree = '' }: GitPlace, path: string): string {
  const file = attempt(() => lstatSync(join(workTree, path), { bigint: true }));
  return file ? `${file.ino}/${file.size}/${file.ctimeNs}` : 'deleted';
}
