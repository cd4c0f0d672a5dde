import { closeSync, constants, openSync } from 'node:fs';
import { errnoOf } from './errno.ts';
import { flock } from './linux/flock.ts';
import { openLocked } from './portable/open-locked.ts';
import { sleepSync } from './sleep.ts';

/**
 * A lock that the kernel releases when its last holder dies. A child that is given `fd` holds it too.
 * Lock files are never deleted: a new file of the same name would be a second lock.
 */
export interface Lock {
  fd: number;
  release(): void;
}

const RETRY_MS = 20;

export function tryLock(path: string): Lock | undefined {
  for (;;) {
    const fd = acquire(path, 'exclusive');
    if (fd !== undefined) return inheritedLock(fd);
    // A process that is only looking holds a shared lock for a moment. That is no reason to give up.
    if (isLocked(path)) return undefined;
  }
}

export function isLocked(path: string): boolean {
  try {
    const fd = acquire(path, 'shared');
    if (fd !== undefined) closeSync(fd);
    return fd === undefined;
  } catch (error) {
    if (errnoOf(error) === 'ENOENT') return false;
    throw error;
  }
}

/** For locks that are held briefly. */
export async function awaitLock(path: string): Promise<Lock> {
  for (;;) {
    const lock = tryLock(path);
    if (lock) return lock;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** Blocks the whole process, at no cost, until the lock is free. */
export function sleepOnLock(path: string): Lock {
  for (;;) {
    const fd = acquire(path, 'exclusive', true);
    if (fd !== undefined) return inheritedLock(fd);
    sleepSync(500);
  }
}

export function inheritedLock(fd: number): Lock {
  return { fd, release: () => closeSync(fd) };
}

function acquire(path: string, mode: 'shared' | 'exclusive', wait = false): number | undefined {
  const flags = mode === 'shared' ? constants.O_RDONLY : constants.O_RDWR | constants.O_CREAT;
  if (process.platform !== 'linux') return openLocked(path, flags, mode, wait);
  const fd = openSync(path, flags, 0o600);
  if (flock(fd, mode, wait)) return fd;
  closeSync(fd);
  return undefined;
}
