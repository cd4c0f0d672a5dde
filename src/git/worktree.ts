import { existsSync, readFileSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { attempt } from '../os/errno.ts';
import { isSamePath } from '../os/files.ts';
import { withLock } from '../os/lock.ts';
import { listFolder, readIfThere } from '../store/files.ts';
import { makeFolder } from '../store/home.ts';
import { type GitPlace, git } from './command.ts';

export interface Worktree {
  path: string;
  gitDir: string;
}

export interface WorktreeHost {
  repository: GitPlace;
  /** Git does not guard its list of worktrees, so it is changed by one process at a time. */
  lockPath: string;
}

export function placeOf(repository: GitPlace, { path, gitDir }: Worktree): GitPlace {
  return { ...repository, gitDir, workTree: path };
}

export function worktreeAt(path: string): Worktree {
  return { path, gitDir: resolve(path, readFileSync(join(path, '.git'), 'utf8').replace(/^gitdir: |\n$/g, '')) };
}

/** Makes a new worktree, in place of whatever an earlier try left at that path. */
export async function addWorktree(
  host: WorktreeHost,
  path: string,
  at: { branch: string } | { commit: string },
): Promise<Worktree> {
  const target = 'branch' in at ? [path, at.branch] : ['--detach', path, at.commit];
  makeFolder(dirname(path));
  if (existsSync(path)) await removeWorktree(host, path);
  try {
    await inTurn(host, (place) => {
      forgetWorktree(place, path);
      return git(place, ['worktree', 'add', '--quiet', '--no-checkout', ...target]);
    });
    const worktree = worktreeAt(path);
    // The slow part needs no turn.
    await git(placeOf(host.repository, worktree), ['reset', '--hard', '--quiet']);
    return worktree;
  } catch (error) {
    await removeWorktree(host, path);
    throw error;
  }
}

/** Links are removed, never followed. Not `git worktree prune`, which would judge the user's worktrees too. */
export async function removeWorktree(host: WorktreeHost, path: string): Promise<void> {
  await inTurn(host, async (place) => forgetWorktree(place, path));
  await rm(path, { recursive: true, force: true, maxRetries: 2 });
}

function forgetWorktree({ gitDir }: GitPlace, path: string): void {
  for (const name of listFolder(join(gitDir, 'worktrees'))) {
    const entry = join(gitDir, 'worktrees', name);
    const link = attempt(() => readIfThere(join(entry, 'gitdir')))?.replace(/\n$/, '');
    if (link && isSamePath(resolve(entry, link), join(path, '.git'))) rmSync(entry, { recursive: true, force: true });
  }
}

async function inTurn<T>({ repository, lockPath }: WorktreeHost, change: (place: GitPlace) => Promise<T>): Promise<T> {
  makeFolder(dirname(lockPath));
  return withLock(lockPath, ({ fd }) => change({ ...repository, lockFds: [...(repository.lockFds ?? []), fd] }));
}
