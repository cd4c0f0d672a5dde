import { constants } from 'node:os';
import { formatDuration } from '../basics/duration.ts';
import { formatSize } from '../basics/size.ts';
import type { EndedJob } from './record.ts';

export function succeeded({ outcome, exitCode }: EndedJob): boolean {
  return outcome === 'exit' && exitCode === 0;
}

/** Completes a sentence that begins with the command. */
export function describeEnding(job: EndedJob): string {
  switch (job.outcome) {
    case 'exit':
      return `exited with code ${job.exitCode}`;
    case 'crashed':
      return `was killed by ${signalName(job.signal)}`;
    case 'spawn':
      return `could not start: ${job.error?.message}`;
    case 'deadline':
      return `reached its deadline of ${formatDuration(job.limits.deadline ?? 0)}`;
    case 'silence':
      return `printed nothing for ${formatDuration(job.limits.silence ?? 0)}`;
    case 'memory':
      return `used more than its ${formatSize(job.limits.memory ?? 0)} of memory`;
    case 'stopped':
      return 'was stopped';
    case 'lost':
      return 'lost its keeper, so how it would have ended is unknown';
  }
}

function signalName(signal: number | null): string {
  return Object.entries(constants.signals).find(([, number]) => number === signal)?.[0] ?? `signal ${signal}`;
}
