import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { GateSettings } from '../../config/gate.ts';
import { CONFIG_FILE } from '../../config/names.ts';
import { attempt } from '../../os/errno.ts';
import { readRecord, writeRecord } from '../../store/files.ts';
import { makeFolder, stateHome } from '../../store/home.ts';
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

  const settings = configured ? await settingsIn(configured) : {};
  const policy = compilePolicy({ ...settings, ...(mode && { mode }) }, folder, process.env);
  return { policy, setting: { role: 'person', cwd, folder, stateHome: realPath(stateHome()), env: process.env } };
}

/** Parsing YAML would double a hook's time, so the result is kept until the file changes. */
async function settingsIn(dir: string): Promise<GateSettings> {
  const { dev, ino, size, ctimeNs } = statSync(join(dir, CONFIG_FILE), { bigint: true });
  const [cache, stamp] = [join(stateHome(), 'cache', `gate-${dev}-${ino}.json`), `${size}/${ctimeNs}`];
  const cached = attempt(() => readRecord<{ stamp: string; settings: GateSettings }>(cache));
  if (cached?.stamp === stamp) return cached.settings;

  const settings = (await import('../../config/config.ts')).loadValidConfig(dir).gate;
  attempt(() => makeFolder(dirname(cache)) && writeRecord(cache, { stamp, settings }));
  return settings;
}

/** An empty .git folder is no repository, to git either. */
function isCheckout(folder: string): boolean {
  const git = attempt(() => statSync(join(folder, '.git'), { throwIfNoEntry: false }));
  return git !== undefined && (git.isFile() || existsSync(join(folder, '.git/HEAD')));
}

function realPath(path: string): string {
  return attempt(() => realpathSync.native(path)) ?? path;
}
