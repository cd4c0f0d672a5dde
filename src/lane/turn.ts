import type { FaultClass } from '../agents/classify.ts';
import type { Leftover } from '../job/leftover.ts';
import type { ProcessDetails } from '../os/types.ts';
import type { Progress } from './progress.ts';

export type Cause =
  | 'spawn'
  | 'exit'
  | 'crashed'
  | 'deadline'
  | 'silence'
  | 'memory'
  | 'stopped'
  | 'lost'
  | 'dependency'
  | 'setup'
  | 'denied'
  | 'ungated'
  | 'no-change'
  | 'acceptance'
  | 'regression'
  | 'inconclusive'
  | 'review'
  | 'conflict'
  | FaultClass;

export interface Failure {
  cause: Cause;
  reason: string;
  /** What a person can do about it. */
  remedy?: string;
  /** Set if a resume could only fail in the same way. */
  final?: true;
  /** The last lines from the command that failed. */
  stderr?: string;
  stdout?: string;
}

export interface Aftermath {
  leftovers: Leftover[];
  strangers: ProcessDetails[];
  /** What a result would otherwise leave unsaid. */
  notes: string[];
}

export type LaneEnd =
  | { state: 'done' }
  /** `bars` names an agent that no other lane of the wave should call either. */
  | { state: 'failed'; failure: Failure; bars?: string }
  /** The lane gives up its slot until a person resumes, approves or stops it. */
  | { state: 'held'; failure: Failure }
  /** The lane gives up its slot, and is started again later. `account` names the agent whose limit it waits for. */
  | { state: 'standby'; failure: Failure; resumeAt: string; account?: string };

/** What a stage comes to: changes to the progress, and the lane's end if it has one. */
export interface Turn {
  changes?: Partial<Progress>;
  end?: LaneEnd;
  aftermath?: Aftermath;
}

export function failed(failure: Failure): Turn {
  return { end: { state: 'failed', failure } };
}

export function noted(notes: string[]): Aftermath | undefined {
  return notes.length > 0 ? { leftovers: [], strangers: [], notes } : undefined;
}

/** Gives the work back for another attempt, or fails the lane if that was its last. */
export function tryAgain(progress: Progress, failure: Failure): Turn {
  if (progress.attempts >= progress.lastAttempt) return failed(failure);
  return {
    changes: {
      stage: 'work',
      attempts: progress.attempts + 1,
      merging: undefined,
      feedback: feedbackOn(failure),
      setback: failure.reason,
    },
  };
}

export function feedbackOn({ reason, remedy, stdout, stderr }: Failure): string {
  const output = [stdout, stderr].filter(Boolean).join('\n');
  const evidence = output && `The end of its output:\n\n${output.replace(/^/gm, '    ')}`;
  return [`The task is not finished: ${reason}.`, evidence, remedy].filter(Boolean).join('\n\n');
}
