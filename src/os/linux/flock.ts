import { lastErrno, libc, systemError } from './libc.ts';

const call = libc<[number, number]>('int flock(int, int)');
const OPERATION = { shared: 1, exclusive: 2 };
const LOCK_NB = 4;

export function flock(fd: number, mode: keyof typeof OPERATION, wait: boolean): boolean {
  if (call(fd, OPERATION[mode] | (wait ? 0 : LOCK_NB)) === 0) return true;
  const code = lastErrno();
  if (code === 'EAGAIN' || code === 'EINTR') return false;
  throw systemError('flock', code);
}
