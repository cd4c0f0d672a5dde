import { readSync, writeSync } from 'node:fs';
import { errnoOf } from '../../os/errno.ts';
import { sleepSync } from '../../os/sleep.ts';

/* A hook runs before every command, and Node's streams would take longer to load than it takes to judge one. */

/** The one exit code that Claude Code, Codex and Gemini CLI all take for a block. */
const BLOCK = 2;

export function readInput(): string {
  const chunks: Buffer[] = [];
  for (;;) {
    const chunk = Buffer.allocUnsafe(65536);
    const length = whenReady(() => readSync(0, chunk));
    if (length === 0) return Buffer.concat(chunks).toString();
    chunks.push(chunk.subarray(0, length));
  }
}

export function writeOutput(text: string, fd = 1): void {
  const bytes = Buffer.from(text);
  for (let from = 0; from < bytes.length; ) from += whenReady(() => writeSync(fd, bytes, from));
}

export function failClosed(why: string): never {
  try {
    writeOutput(`${blockedBecause(why)}\n`, 2);
  } finally {
    process.exit(BLOCK);
  }
}

export function blockedBecause(why: string): string {
  return `The gate could not judge this call, so it is blocked: ${why}`;
}

function whenReady(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if (errnoOf(error) === 'EOF') return 0;
      if (errnoOf(error) !== 'EAGAIN') throw error;
      sleepSync(1);
    }
  }
}
