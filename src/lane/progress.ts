import type { FaultClass } from '../agents/classify.ts';
import type { Stamps } from '../git/changes.ts';
import type { Worktree } from '../git/worktree.ts';
import type { Leftover } from '../job/record.ts';
import type { ProcessDetails } from '../os/types.ts';
import type { Lane } from '../plan/plan.ts';
import type { ChangeProof } from '../proof/change.ts';
import { type Dialogue, NEW_DIALOGUE } from './recovery/dialogue.ts';
import type { Review } from './review/approval.ts';

export type Stage =
  'prepare' | 'setup' | 'work' | 'commit' | 'accept' | 'check' | 'review' | 'arbitrate' | 'merge' | 'finish';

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

/**
 * Where a lane stands. It is journalled before the stage that it names is begun, and it is all that the stage
 * goes by, so a new conductor carries on from it.
 */
export interface Progress {
  /** Grows with every stage, and so gives each job a name that is never used twice. */
  step: number;
  stage: Stage;
  attempts: number;
  /** The highest attempt allowed. `resume` raises it. */
  lastAttempt: number;
  /** The setup or acceptance commands still to run, the current one first. */
  commands: string[];
  worktree?: Worktree;
  /** On a cluster, the machine that has its worktree and its conversation. */
  worker?: string;
  /** Set while it gets a new worktree for work that only needs checking. */
  isWorkDone?: boolean;
  /** The lane's own `$PORT`, and the port of each of its services. */
  port?: number;
  services?: Record<string, number>;
  /** The commit that the lane began on. `base` differs once the work of others has been merged in. */
  start?: string;
  /** The lane's work is the difference between these two. */
  base?: string;
  commit?: string;
  /** Set while the lane is first in the merge queue, and is checked with the work of others merged in. */
  merging?: { checks: string[]; isFresh: boolean };
  /** The files of an open merge that the agent has been asked to resolve. */
  conflicts?: Stamps;
  /** What the last check of its journeys came to, and why each try at it was inconclusive. */
  check?: ChangeProof['verdict'];
  doubts?: string[];
  review?: Review;
  /** What was wrong with each reply of the present reviewer or arbiter that held no verdict. */
  misreadings?: string[];
  /** The tasks that its arbiter has left for further lanes. */
  followUps?: string[];
  /** With the writer, the reviewer and the arbiter. */
  dialogue: Dialogue;
  reviewer?: Dialogue;
  arbiter?: Dialogue;
  /** What to tell the agent at its next call, besides its task. */
  feedback?: string;
  /** Why its last attempt did not pass. */
  setback?: string;
}

export interface Failure {
  cause: Cause;
  reason: string;
  /** What a person can do about it. */
  remedy?: string;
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

export function firstProgress(lane: Lane): Progress {
  return {
    step: 0,
    stage: 'prepare',
    attempts: 0,
    lastAttempt: lane.attempts,
    commands: [],
    dialogue: NEW_DIALOGUE,
  };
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
