import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../os/errno.ts';
import { type GitPlace, git, tryGit } from './command.ts';

/** Paths, each with a stamp that changes whenever the file does. */
export type Stamps = Record<string, string>;

/** All that differs from the index and is not ignored. */
export async function stampChanges(place: GitPlace): Promise<Stamps> {
  const [changed, unmerged] = await Promise.all([
    listPaths(place, ['ls-files', '-z', '--modified', '--others', '--exclude-standard']),
    unmergedPaths(place),
  ]);
  return stampPaths(place, [...changed, ...unmerged]);
}

/** Has git look again at the files that it has been told to pass over. A sparse checkout's absent ones stay so. */
export async function revealFiles(place: GitPlace): Promise<void> {
  const entries = await listPaths(place, ['ls-files', '-z', '-v']);
  const tagged = (tag: RegExp) => entries.flatMap((entry) => (tag.test(entry) ? entry.slice(2) : []));
  const hidden = {
    '--no-assume-unchanged': tagged(/^[hs] /),
    '--no-skip-worktree': tagged(/^[Ss] /).filter((path) => existsSync(join(place.workTree ?? '', path))),
  };
  for (const [flag, paths] of Object.entries(hidden))
    if (paths.length > 0) await git(place, ['update-index', flag, '-z', '--stdin'], pathList(paths));
}

export function stampPaths({ workTree = '' }: GitPlace, paths: string[]): Stamps {
  const stampOf = (path: string) => {
    const file = attempt(() => lstatSync(join(workTree, path), { bigint: true }));
    return file ? `${file.ino}/${file.size}/${file.ctimeNs}` : 'deleted';
  };
  return Object.fromEntries(paths.map((path) => [path, stampOf(path)]));
}

/** What `git status` shows, from the top of the checkout. A new folder counts as one path. */
export async function uncommittedPaths(place: GitPlace): Promise<string[]> {
  const entries = await listPaths(place, ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=normal']);
  return entries.map((entry) => entry.slice('XY '.length));
}

export async function unmergedPaths(place: GitPlace): Promise<string[]> {
  return [...new Set((await listPaths(place, ['ls-files', '-z', '--unmerged'])).map(afterTab))];
}

/** The paths in which the worktree differs from a commit. */
export async function changedSince(place: GitPlace, commit: string): Promise<string[]> {
  const untracked = ['ls-files', '-z', '--others', '--directory', '--no-empty-directory', '--exclude-standard'];
  return (await Promise.all([editedSince(place, commit), listPaths(place, untracked)])).flat();
}

/** Puts back the commit's own files that have been changed, except for those stamps, and names them. */
export async function undoEdits(place: GitPlace, commit: string, except: Stamps): Promise<string[]> {
  const edits = Object.entries(stampPaths(place, await editedSince(place, commit, '--diff-filter=a')));
  const paths = edits.flatMap(([path, stamp]) => (except[path] === stamp ? [] : path));
  const restore = ['--literal-pathspecs', 'checkout', commit, '--pathspec-from-file=-', '--pathspec-file-nul'];
  if (paths.length > 0) await git(place, restore, pathList(paths));
  return paths;
}

/** The repositories inside the worktree that hold work which exists nowhere else, each with a stamp of that work. */
export async function stampNestedWork(place: GitPlace): Promise<Stamps> {
  const entries = await listPaths(place, ['ls-files', '-z', '--stage', '--others', '--exclude-standard']);
  const stamps: Stamps = {};
  for (const path of [...submodulesAmong(entries), ...entries.filter((entry) => entry.endsWith('/'))]) {
    const workTree = join(place.workTree ?? '', path);
    const nested = { ...place, gitDir: join(workTree, '.git'), workTree };
    if (!existsSync(nested.gitDir)) continue;
    const questions = [
      ['status', '--porcelain', '--ignore-submodules=dirty'],
      ['rev-list', '-n1', 'HEAD', '--not', '--remotes', '--tags'],
    ];
    const answers = await Promise.all(questions.map(async (args) => (await tryGit(nested, args)).stdout.toString()));
    const stamp = (path.endsWith('/') ? 'new ' : '') + answers.join('');
    if (stamp) stamps[path.replace(/\/$/, '')] = stamp;
  }
  return stamps;
}

export async function submodulePaths(place: GitPlace): Promise<string[]> {
  return submodulesAmong(await listPaths(place, ['ls-files', '-z', '--stage']));
}

export async function listPaths(place: GitPlace, args: string[]): Promise<string[]> {
  return (await git(place, args)).split('\0').filter(Boolean);
}

export function pathList(paths: string[]): string {
  return paths.map((path) => `${path}\0`).join('');
}

function editedSince(place: GitPlace, commit: string, ...options: string[]): Promise<string[]> {
  return listPaths(place, [
    'diff',
    '--name-only',
    '--no-renames',
    '--ignore-submodules',
    '-z',
    ...options,
    commit,
    '--',
  ]);
}

function submodulesAmong(entries: string[]): string[] {
  return entries.filter((entry) => entry.startsWith('160000 ')).map(afterTab);
}

function afterTab(entry: string): string {
  return entry.slice(entry.indexOf('\t') + 1);
}
