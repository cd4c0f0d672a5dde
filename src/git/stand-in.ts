import { appendFileSync, copyFileSync, existsSync, lstatSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type GitPlace, git } from './command.ts';
import { placeOf, type Worktree } from './worktree.ts';

/**
 * Runs `use` with the worktree attached to a private copy of the repository, which shares only its objects.
 * Install scripts write git settings and hooks, and a worktree would share those with the user.
 */
export async function withStandIn<T>(
  repository: GitPlace,
  worktree: Worktree,
  standIn: string,
  use: () => Promise<T>,
): Promise<T> {
  const attachTo = (gitDir: string) => writeFileSync(join(worktree.path, '.git'), `gitdir: ${gitDir}\n`);
  if (!existsSync(standIn)) await copyRepository(repository, worktree, standIn);
  // A job that an earlier conductor started may be using the copy at this moment.
  else if (!isMarked(standIn)) await copyState(repository, worktree, standIn);
  if (!isMarked(standIn)) writeFileSync(join(standIn, IN_USE), '', { flag: 'wx' });
  attachTo(standIn);
  try {
    return await use();
  } finally {
    attachTo(worktree.gitDir);
    rmSync(join(standIn, IN_USE), { force: true, recursive: true });
  }
}

const IN_USE = 'nightlane-in-use';

async function copyRepository(repository: GitPlace, worktree: Worktree, standIn: string): Promise<void> {
  const staging = `${standIn}.new`;
  rmSync(staging, { recursive: true, force: true });
  await git(repository, [
    '-c',
    'protocol.file.allow=always',
    'clone',
    '--quiet',
    '--mirror',
    '--shared',
    repository.gitDir,
    staging,
  ]);
  copyFileSync(join(repository.gitDir, 'config'), join(staging, 'config'));
  appendFileSync(join(staging, 'config'), `\n[core]\n\tbare = false\n\tworktree = ${JSON.stringify(worktree.path)}\n`);
  await copyState(repository, worktree, staging);
  renameSync(staging, standIn);
}

function isMarked(standIn: string): boolean {
  return lstatSync(join(standIn, IN_USE), { throwIfNoEntry: false }) !== undefined;
}

async function copyState(repository: GitPlace, worktree: Worktree, standIn: string): Promise<void> {
  // An earlier setup may have left links here, which must not be written through.
  for (const name of ['HEAD', 'index']) rmSync(join(standIn, name), { force: true, recursive: true });
  writeFileSync(join(standIn, 'HEAD'), `${await git(placeOf(repository, worktree), ['rev-parse', 'HEAD'])}\n`);
  copyFileSync(join(worktree.gitDir, 'index'), join(standIn, 'index'));
}
