import { chmodSync, lstatSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../os/errno.ts';
import { awaitLock, isLocked } from '../os/lock.ts';
import { listFolder } from '../store/files.ts';
import { makeFolder } from '../store/home.ts';
import { recoverLostJobs } from './recover.ts';
import { listOpenJobs } from './registry.ts';

/** Runs `use` with a folder that is removed afterwards or, if this process is killed, by the next that comes here. */
export async function withScratch<T>(home: string, use: (folder: string) => Promise<T>): Promise<T> {
  await recoverLostJobs(home);
  const parent = realpathSync.native(makeFolder(join(home, 'scratch')));
  // Held while a folder exists without its own lock, so that a newborn one is never taken for a dead one.
  const turn = await awaitLock(`${parent}.lock`);
  const dead = deadScratch(realpathSync.native(home));
  const folder = mkdtempSync(join(parent, 'check-'));
  const lock = await awaitLock(join(folder, 'lock'));
  turn.release();
  try {
    for (const each of dead) attempt(() => removeAll(each));
    return await use(folder);
  } finally {
    attempt(() => removeAll(folder));
    lock.release();
  }
}

/** The folders that no process is using. */
export function deadScratch(home: string): string[] {
  const busy = listOpenJobs(home).map(({ dir }) => dir);
  return listFolder(join(home, 'scratch'))
    .map((name) => join(home, 'scratch', name))
    .filter((folder) => !isLocked(join(folder, 'lock')) && !busy.some((dir) => dir.startsWith(`${folder}/`)));
}

/** Some tools leave folders read-only, which their owner must open before emptying them. */
export function removeAll(path: string): void {
  if (attempt(() => rmSync(path, { recursive: true, force: true }) ?? true)) return;
  const open = (folder: string) => {
    if (!lstatSync(folder).isDirectory()) return;
    chmodSync(folder, 0o700);
    for (const name of listFolder(folder)) open(join(folder, name));
  };
  open(path);
  rmSync(path, { recursive: true, force: true });
}
