import { userInfo } from 'node:os';
import { attempt } from './errno.ts';

export function userName(): string {
  return attempt(() => userInfo().username) ?? `uid ${process.getuid?.()}`;
}
