import { closeSync } from 'node:fs';
import { constants } from 'node:os';
import { attempt } from '../errno.ts';
import type { ProcessId } from '../types.ts';
import { libc } from './libc.ts';
import { readStat } from './proc.ts';

const syscall = libc<[number, number, number, number, number]>('long syscall(long, long, long, long, long)');
const PIDFD_SEND_SIGNAL = 424;
const PIDFD_OPEN = 434;

export function signal({ pid, born }: ProcessId, ...signals: NodeJS.Signals[]): void {
  // The descriptor pins one process, so an identity that is checked after opening it cannot go stale.
  const pidfd = syscall(PIDFD_OPEN, pid, 0, 0, 0);
  if (readStat(pid)?.born === born) {
    for (const name of signals) {
      if (pidfd >= 0) syscall(PIDFD_SEND_SIGNAL, pidfd, constants.signals[name], 0, 0);
      else attempt(() => process.kill(pid, name));
    }
  }
  if (pidfd >= 0) closeSync(pidfd);
}
