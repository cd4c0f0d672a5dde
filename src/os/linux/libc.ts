import { constants } from 'node:os';
import { koffi, library } from '../native.ts';

/** The C library that Node itself is linked with. */
export const libc = library(null);

export function lastErrno(): string {
  return errnoName(koffi().errno());
}

export function errnoName(errno: number): string {
  return Object.entries(constants.errno).find(([, number]) => number === errno)?.[0] ?? `E${errno}`;
}

export function systemError(call: string, code = lastErrno()): Error {
  return Object.assign(new Error(`${call} failed with ${code}`), { code });
}
