import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cachedSection } from '../../config/cached.ts';
import { CONFIG_FILE } from '../../config/names.ts';
import { attempt } from '../../os/errno.ts';
import { stateHome } from '../../store/home.ts';
import type { Mode, Policy, Setting } from '../types.ts';
import { compilePolicy } from './compile.ts';

/** The policy of the project around a folder, outside any wave. It starts no program, since a hook waits on it. */
export async function localGate(start: string, mode?: Mode): Promise<{ policy: Policy; setting: Setting }> {
  const cwd = realPath(start);
  const above = [cwd];
  for (let folder = cwd; !isCheckout(folder) && dirname(folder) !== folder; folder = dirname(folder))
    above.push(dirname(folder));
  const top = above.at(-1) ?? cwd;
  const candidates = isCheckout(top) ? above : [cwd];
  const configured = candidates.find((folder) => existsSync(join(folder, CONFIG_FILE)));
  const folder = configured ?? candidates.at(-1) ?? cwd;

  const settings = configured ? await cachedSection(configured, 'gate') : {};
  const policy = compilePolicy({ ...settings, ...(mode && { mode }) }, folder, process.env);
  return { policy, setting: { role: 'person', cwd, folder, stateHome: realPath(stateHome()), env: process.env } };
}

/** An empty .git folder is no repository, to git either. */
function isCheckout(folder: string): boolean {
  const git = attempt(() => statSync(join(folder, '.git'), { throwIfNoEntry: false }));
  return git !== undefined && (git.isFile() || existsSync(join(folder, '.git/HEAD')));
}

function realPath(path: string): string {
  return attempt(() => realpathSync.native(path)) ?? path;
}
