import { join } from 'node:path';
import { readUserText } from '../config/text.ts';
import { tryGit } from '../git/command.ts';
import type { Project, Repository } from '../git/project.ts';
import { mergeBase, resolveCommit } from '../git/refs.ts';
import { NightlaneError } from '../store/errors.ts';
import { FORMAT, writeAtomic } from '../store/files.ts';

/** The one file that a team commits: the last commit that was shipped. */
export const SHIP_FILE = 'nightlane.reference.json';

export interface Reference {
  commit: string;
  chosenBy: 'against' | 'ship' | 'merge-base' | 'HEAD';
}

export type GitProject = Project & { repository: Repository };

export function requireRepository(project: Project): GitProject {
  if (project.repository) return project;
  throw new NightlaneError(
    'usage',
    `A check compares with a commit, but ${project.whyPlain}.`,
    'Commit what works first.',
  );
}

export async function chooseReference(project: GitProject, against?: string): Promise<Reference> {
  const place = { gitDir: project.repository.gitDir };
  const named = against ?? shippedCommit(project.dir);
  const commit = await resolveCommit(place, named ?? 'HEAD');
  if (commit && named) return { commit, chosenBy: against ? 'against' : 'ship' };
  if (!commit) {
    const source = against ? '--against' : SHIP_FILE;
    const hint = against
      ? 'Give a branch, a tag or a commit.'
      : 'Fetch it (git fetch --unshallow), or use --against REF.';
    throw named
      ? new NightlaneError('usage', `${source} names ${named}, which is no commit here.`, hint)
      : new NightlaneError('usage', 'This repository has no commit to compare with.', 'Commit what works first.');
  }

  // The local default branch first: work that is on it is taken to work, pushed or not.
  const remote = (await tryGit(place, ['symbolic-ref', '--quiet', '--short', 'refs/remotes/origin/HEAD'])).stdout
    .toString()
    .trim();
  const names = [remote.replace(/^origin\//, ''), 'main', 'master', 'trunk'].filter(Boolean);
  for (const ref of names.flatMap((name) => [`refs/heads/${name}`, `refs/remotes/origin/${name}`])) {
    const base = await mergeBase(place, commit, ref);
    if (base) return { commit: base, chosenBy: base === commit ? 'HEAD' : 'merge-base' };
  }
  return { commit, chosenBy: 'HEAD' };
}

export function shippedCommit(dir: string): string | undefined {
  const path = join(dir, SHIP_FILE);
  const read = readUserText(path);
  if ('problem' in read && read.problem === 'does not exist') return undefined;
  const commits = 'text' in read ? [...read.text.matchAll(/"commit"\s*:\s*"([\da-f]{40,64})"/g)] : [];
  if (commits.length === 1) return commits[0]?.[1];
  throw new NightlaneError(
    'invalid-config',
    `${path} does not name exactly one commit.`,
    'Resolve its conflict, restore it from git, or delete it.',
  );
}

export function recordShip(dir: string, commit: string): void {
  writeAtomic(
    join(dir, SHIP_FILE),
    `${JSON.stringify({ format: FORMAT, commit, shippedAt: new Date().toISOString() }, null, 2)}\n`,
  );
}
