import type { ChildProcess } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { isLocked, type Lock, tryLock } from '../os/lock.ts';
import { spawnOwn } from '../os/own-process.ts';
import { type Wave, wavePaths } from './wave.ts';

/** A wave's crew is its conductor and that conductor's sentinel. Each is given the crew's lock here. */
export const CREW_LOCK_FD = 3;

export function hasCrew(wave: Wave): boolean {
  return isLocked(wavePaths(wave.dir).crewLock);
}

/** Gives the wave a conductor, with this process's environment, unless it has one. */
export function startCrew(
  wave: Wave,
  lock: Lock | undefined = tryLock(wavePaths(wave.dir).crewLock),
): ChildProcess | undefined {
  if (!lock) return undefined;
  try {
    return spawnMember(wave.dir, lock.fd, 'conductor', 0);
  } finally {
    lock.release();
  }
}

/** `strikes` counts the conductors in a row that died young. */
export function spawnMember(
  dir: string,
  lockFd: number,
  role: 'conductor' | 'sentinel',
  strikes: number,
): ChildProcess {
  const log = openSync(wavePaths(dir).log, 'a', 0o600);
  try {
    const member = spawnOwn('conductor', [dir, role, String(strikes)], {
      detached: true,
      stdio: ['ignore', log, log, lockFd],
    });
    member.on('error', () => {}).unref();
    return member;
  } finally {
    closeSync(log);
  }
}
