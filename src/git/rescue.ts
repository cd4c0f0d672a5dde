import { copyFileSync, lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { listPaths, pathList, stampPaths } from './changes.ts';
import { type GitPlace, git } from './command.ts';
import { type NotWork, workAmong } from './commit.ts';
import { commitTree, stagePaths } from './objects.ts';
import { resolveCommit } from './refs.ts';

export interface RescueRequest extends NotWork {
  ref: string;
  /** A commit that is safe already. */
  kept: string;
  /** Ignored files and folders to take along, if they are few and small. */
  ignored?: string[];
}

const MAX_IGNORED = { files: 1000, bytes: 20e6 };
const HEAD_LINE = '# branch.oid ';
/** What stands before the path in a line of `status --porcelain=v2`. */
const STATUS_FIELDS = /^(\?|1( \S+){7}|u( \S+){9}) /;

/** Saves what the worktree holds beyond a commit, tracked or not, to a ref. False if it holds nothing more. */
export async function rescue(place: GitPlace, request: RescueRequest): Promise<boolean> {
  const { ref, kept } = request;
  const paths = await unsavedWork(place, request);
  if (!paths) return false;

  const index = join(place.gitDir, 'index.rescue');
  const aside = { ...place, env: { ...place.env, GIT_INDEX_FILE: index } };
  rmSync(`${index}.lock`, { force: true });
  copyFileSync(join(place.gitDir, 'index'), index);
  await stagePaths(aside, paths);
  await git(aside, ['update-index', '--force-remove', '-z', '--stdin'], pathList(request.included));
  const earlier = await resolveCommit(place, ref);
  const parents = [(await resolveCommit(place, 'HEAD')) ?? kept, earlier ?? []].flat();
  const commit = await commitTree(place, await git(aside, ['write-tree']), parents, 'Save unmerged work\n');
  await git(place, ['update-ref', ref, commit, earlier ?? '']);
  return true;
}

/** The paths that `rescue` would save, which are none if only HEAD has moved. Undefined if there is nothing to save. */
export async function unsavedWork(place: GitPlace, request: Omit<RescueRequest, 'ref'>): Promise<string[] | undefined> {
  const { kept, ignored = [] } = request;
  const options = ['--porcelain=v2', '-z', '--branch', '--no-renames', '--untracked-files=all', '--ignore-submodules'];
  const lines = await listPaths(place, ['status', ...options]);
  const head = lines.find((line) => line.startsWith(HEAD_LINE))?.slice(HEAD_LINE.length) ?? kept;
  const changed = lines.flatMap((line) => (line.startsWith('#') ? [] : line.replace(STATUS_FIELDS, '')));
  const paths = workAmong(stampPaths(place, [...changed, ...(await filesIn(place, ignored))]), request);
  return paths.length === 0 && head === kept ? undefined : paths;
}

async function filesIn(place: GitPlace, ignored: string[]): Promise<string[]> {
  if (ignored.length === 0 || ignored.length > MAX_IGNORED.files) return [];
  const files = await listPaths(place, ['--literal-pathspecs', 'ls-files', '-z', '--others', '--', ...ignored]);
  const bytes = () => files.reduce((sum, path) => sum + lstatSync(join(place.workTree ?? '', path)).size, 0);
  return files.length > MAX_IGNORED.files || bytes() > MAX_IGNORED.bytes ? [] : files;
}
