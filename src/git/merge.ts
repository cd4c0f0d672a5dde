import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../os/errno.ts';
import { type Stamps, stampPaths, unmergedPaths } from './changes.ts';
import { type GitPlace, git, gitFailure, tryGit } from './command.ts';
import { resolveCommit } from './refs.ts';

/** Merges `theirs` into `ours` in the worktree. After a conflict the merge stays open, with its markers. */
export async function mergeIn(
  place: GitPlace,
  ours: string,
  theirs: string,
  message: string,
): Promise<{ commit: string } | { conflicts: Stamps }> {
  await resetTo(place, ours);
  const args = ['merge', '--no-ff', '--no-edit', '--no-autostash', '--quiet', '-m', message, theirs];
  const result = await tryGit(place, args);
  if (result.code === 0) return { commit: await git(place, ['rev-parse', 'HEAD']) };
  const conflicts = await unmergedPaths(place);
  if (conflicts.length === 0) throw gitFailure(args, result);
  return { conflicts: stampPaths(place, conflicts) };
}

/** Whether a merge into this commit has been begun or made here, as by a conductor that was then killed. */
export async function isMerging(place: GitPlace, ours: string): Promise<boolean> {
  if (existsSync(join(place.gitDir, 'MERGE_HEAD'))) return true;
  return (
    (await git(place, ['rev-parse', 'HEAD^@'])).startsWith(`${ours}\n`) &&
    (await resolveCommit(place, 'HEAD^2')) !== undefined
  );
}

export async function resetTo(place: GitPlace, commit: string): Promise<void> {
  await git(place, ['reset', '--hard', '--quiet', commit]);
}

/** Leaves the worktree as a new one would be. */
export async function cleanWorktree(place: GitPlace): Promise<void> {
  await resetTo(place, 'HEAD');
  await git(place, ['clean', '-ffdxq']);
}

/** The conflicts that still have their markers or, like an edit against a deletion, have not been touched at all. */
export async function unresolvedPaths(place: GitPlace, conflicts: Stamps): Promise<string[]> {
  const unmerged = await unmergedPaths(place);
  const stamps = stampPaths(place, [...unmerged, ...Object.keys(conflicts)]);
  const hasMarkers = (path: string) =>
    /^(<{7}|>{7}) /m.test(attempt(() => readFileSync(join(place.workTree ?? '', path), 'latin1')) ?? '');
  return Object.keys(stamps).filter(
    (path) => hasMarkers(path) || (unmerged.includes(path) && stamps[path] === conflicts[path]),
  );
}
