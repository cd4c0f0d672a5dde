import { join } from 'node:path';
import { isLocked, type Lock, tryLock } from '../../os/lock.ts';
import { listFolder } from '../../store/files.ts';
import { makeFolder } from '../../store/home.ts';

const audienceFolder = (waveDir: string) => join(waveDir, 'audience');

/** Shows, until the lock is released or this process dies, that a person would see the wave's questions. */
export function attend(waveDir: string): Lock | undefined {
  return tryLock(join(makeFolder(audienceFolder(waveDir)), `${process.pid}.lock`));
}

export function isAttended(waveDir: string): boolean {
  const folder = audienceFolder(waveDir);
  return listFolder(folder).some((file) => isLocked(join(folder, file)));
}
