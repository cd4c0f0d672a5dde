import type { WorktreeHost } from '../git/worktree.ts';
import type { Environment } from '../os/types.ts';
import type { Lane } from '../plan/plan.ts';
import type { Progress, Turn } from './progress.ts';

/** All that a lane knows of the world. Whoever drives it provides this. */
export interface LaneContext {
  lane: Lane;
  wave: { name: string; dir: string };
  home: string;
  project: string;
  env: Environment;
  /** Present in a wave that has worktrees. */
  git?: LaneGit;
  /** Aborted when a person stops the lane. */
  signal: AbortSignal;
  /** Makes a stage's result durable. */
  record(progress: Progress, turn: Turn): void;
  /** Shows that the lane waits for a person, or with no reason that it no longer does. */
  hold(reason?: string): void;
  /** Resolves when it is this lane's turn to merge, with the function that ends the turn. */
  queueToMerge(): Promise<() => void>;
  /** The other writing lanes that have got as far as their merge. */
  mergers(): { accept: string[]; commit: string; landed: boolean }[];
}

export interface LaneGit extends WorktreeHost {
  branch: string;
  subfolder: string;
  setup: string[];
}

export type StageRunner = (context: LaneContext, progress: Progress) => Promise<Turn>;
