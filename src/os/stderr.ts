import { writeSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { attempt } from './errno.ts';

/**
 * For a process that shares its stderr with a command. Node's own `process.stderr` makes a pipe non-blocking for
 * everyone who holds it, so that their writes fail when it is full, and Node opens it whenever any socket closes.
 */
export function keepStderrBlocking(): void {
  let stream: Writable | undefined;
  const open = () =>
    new (process.getBuiltinModule('node:stream').Writable)({
      write(chunk, _, done) {
        attempt(() => writeSync(2, chunk));
        done();
      },
    });
  Object.defineProperty(process, 'stderr', { get: () => (stream ??= open()) });
}
