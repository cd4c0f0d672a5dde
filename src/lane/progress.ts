import type { Stamps } from '../git/changes.ts';
import type { Worktree } from '../git/worktree.ts';
import type { Lane } from '../plan/plan.ts';
import type { ChangeProof } from '../proof/change.ts';
import { type Dialogue, NEW_DIALOGUE } from './recovery/dialogue.ts';
import type { Review } from './review/approval.ts';

export type Stage =
  'prepare' | 'setup' | 'work' | 'commit' | 'accept' | 'check' | 'review' | 'arbitrate' | 'merge' | 'finish';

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
