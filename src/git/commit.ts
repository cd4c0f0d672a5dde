import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { listPaths, pathList, revealFiles, type Stamps, stampChanges } from './changes.ts';
import { type GitPlace, git } from './command.ts';
import { commitTree, OWN_IDENTITY, stagePaths } from './objects.ts';
import { branchTip, isAncestor, mergeBase, moveBranch, resolveCommit } from './refs.ts';

/** What is in a worktree, and yet is not the lane's work. */
export interface NotWork {
  /** What setup and checks left behind. It is the lane's once the lane has touched it. */
  byproducts: Stamps;
  /** Copied from the user's checkout, and never committed. */
  included: string[];
}

export interface CommitRequest extends NotWork {
  branch: string;
  /** The branch that the lane may have merged in. */
  upstream: string;
  message: string;
  /** The runner's last commit here. */
  since: string;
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
  const [parent = request.since, ...merged] = [
    ...(await cleanHistory(place, request, tip)),
    ...(merging ? [merging] : []),
  ];
  const isUnchanged = merged.length === 0 && tree === (await treeOf(place, parent));

  const commit = isUnchanged ? parent : await commitTree(place, tree, [parent, ...merged], message);
  if (commit !== tip && !(await moveBranch(place, branch, tip, commit))) return commitWork(place, request);
  if (merging) await git(place, ['merge', '--quit']);
  await git(place, ['symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
  return commit;
}

/** Puts the branch and the index back to a commit, and leaves the files as they are. */
export async function returnTo(place: GitPlace, branch: string, commit: string): Promise<void> {
  await git(place, ['symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
  await git(place, ['reset', '--quiet', commit]);
}

/** A path that ends in a slash is a repository of its own, whose files git cannot take. */
export function workAmong(changes: Stamps, { byproducts, included }: NotWork): string[] {
  const copied = new Set(included);
  return Object.keys(changes).filter(
    (path) => byproducts[path] !== changes[path] && !copied.has(path) && !path.endsWith('/'),
  );
}

export function treeOf(place: GitPlace, commit: string): Promise<string> {
  return git(place, ['rev-parse', `${commit}^{tree}`]);
}

/** Settings that let git commit for a user who has never given it a name. */
export async function identitySettings(place: GitPlace): Promise<string[]> {
  const keys = (await git(place, ['config', '--list', '--name-only'])).split('\n');
  return OWN_IDENTITY.filter((setting) => !keys.some((key) => setting.startsWith(`${key}=`)));
}

/** What the next commit follows. The lane's own commits are dropped if one holds an included file: it would stay in history. */
async function cleanHistory(
  place: GitPlace,
  { since, upstream, included }: CommitRequest,
  tip = since,
): Promise<string[]> {
  if (included.length === 0 || tip === since) return [tip];
  const log = [
    'log',
    '-z',
    '-m',
    '--format=',
    '--name-only',
    '--no-renames',
    tip,
    '--not',
    since,
    `refs/heads/${upstream}`,
  ];
  const touched = new Set(await listPaths(place, log));
  if (!included.some((path) => touched.has(path))) return [tip];
  const shared = await mergeBase(place, tip, `refs/heads/${upstream}`);
  return shared && !(await isAncestor(place, shared, since)) ? [since, shared] : [since];
}

async function stage(place: GitPlace, request: CommitRequest): Promise<void> {
  const { since, byproducts, included } = request;
  await revealFiles(place);
  if (Object.keys(byproducts).length + included.length > 0) {
    // The lane's own `git add -A` takes byproducts along. Unstaged, they are judged like any other file.
    const staged = await listPaths(place, ['diff-index', '--cached', '--name-only', '-z', since]);
    const taken = staged.filter((path) => Object.hasOwn(byproducts, path) || included.includes(path));
    const reset = ['--literal-pathspecs', 'reset', '--quiet', since, '--pathspec-from-file=-', '--pathspec-file-nul'];
    if (taken.length > 0) await git(place, reset, pathList(taken));
  }
  const paths = workAmong(await stampChanges(place), request);
  await stagePaths(place, paths);
}
