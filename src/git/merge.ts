import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../os/errno.ts';
import { type GitPlace, git, gitFailure, tryGit } from './command.ts';

/** Merges `theirs` into `ours` in the worktree. After a conflict the merge stays open, with its markers. */
export async function mergeIn(
  place: GitPlace,
  ours: string,
  theirs: string,
  message: string,
): Promise<{ commit: string } | { conflicts: string[] }> {
  await resetTo(place, ours);
  const args = ['merge', '--no-ff', '--no-edit', '--no-autostash', '--quiet', '-m', message, theirs];
  const result = await tryGit(place, args);
  if (result.code === 0) return { commit: await git(place, ['rev-parse', 'HEAD']) };
  const unmerged = (await git(place, ['ls-files', '-z', '--unmerged'])).split('\0').filter(Boolean);
  if (unmerged.length === 0) throw gitFailure(args, result);
  return { conflicts: [...new Set(unmerged.map((entry) => entry.slice(entry.indexOf('\t') + 1)))] };
}

export async function resetTo(place: GitPlace, commit: string): Promise<void> {
  await git(place, ['reset', '--hard', '--quiet', commit]);
}

export function withConflictMarkers({ workTree = '' }: GitPlace, paths: string[]): string[] {
  return paths.filter((path) =>
    /^(<{7}|>{7}) /m.test(attempt(() => readFileSync(join(workTree, path), 'latin1')) ?? ''),
  );
}

/** A patch that `git apply` takes, whatever the user's diff settings. */
export async function diffCommits(place: GitPlace, from: string, to: string): Promise<Buffer> {
  const args = ['diff-tree', '-r', '--patch', '--binary', '--find-renames', from, to];
  const result = await tryGit(place, args);
  if (result.code !== 0) throw gitFailure(args, result);
  return result.stdout;
}
