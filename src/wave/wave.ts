import { createHash } from 'node:crypto';
import { basename, join } from 'node:path';
import type { Config } from '../config/config.ts';
import { toName } from '../config/names.ts';
import type { Policy } from '../gate/types.ts';
import type { ProgramSettings } from '../git/programs.ts';
import type { Project } from '../git/project.ts';
import type { Plan } from '../plan/plan.ts';
import { readRecord } from '../store/files.ts';

/** All that a wave goes by, fixed at its start. Later edits to the plan or the configuration do not reach it. */
export interface Snapshot extends Pick<Config, 'standby' | 'notify' | 'keepAwake'> {
  name: string;
  project: string;
  startedAt: string;
  plan: Plan;
  policy: Policy;
  /** The user's own folder as the gate sees it: the project's, or its repository if it has no nightlane.yaml. */
  checkout: string;
  /** Present if any lane has a worktree. */
  git?: WaveGit;
  /** The names, never the values, of the credential variables that the wave was started with. */
  credentials: string[];
  /** What the user was told at the start. */
  notes: string[];
}

export interface WaveGit {
  commonDir: string;
  subfolder: string;
  base: string;
  setup: string[];
  /** `key=value` settings for the runner's own git commands. */
  settings: string[];
  programs: ProgramSettings;
}

export interface Wave extends Snapshot {
  dir: string;
}

export const JOURNAL_FILE = 'journal.jsonl';

export function wavePaths(dir: string) {
  return {
    home: join(dir, '../../../..'),
    snapshot: join(dir, 'wave.json'),
    manifest: join(dir, 'manifest.json'),
    journal: join(dir, JOURNAL_FILE),
    inbox: join(dir, 'inbox'),
    notices: join(dir, 'notices'),
    log: join(dir, 'conductor.log'),
    /** Held by the conductor, and by the git commands that it starts. The sentinel sleeps on it. */
    conductorLock: join(dir, 'conductor.lock'),
    /** Handed from the client to the conductor to the sentinel, so it is held for as long as any of them lives. */
    crewLock: join(dir, 'crew.lock'),
  };
}

export function readWave(dir: string): Wave | undefined {
  const snapshot = readRecord<Snapshot>(wavePaths(dir).snapshot);
  return snapshot && { ...snapshot, dir };
}

/** The same for every worktree of a repository. */
export function wavesFolder(home: string, { dir, repository }: Project): string {
  const identity = repository ? join(repository.commonDir, '..', repository.subfolder) : dir;
  const key = `${digest(repository?.commonDir ?? dir)}-${digest(repository?.subfolder ?? '').slice(0, 6)}`;
  return join(home, 'projects', `${toName(basename(identity)) || 'project'}-${key}`, 'waves');
}

export function repositoryLock(home: string, commonDir: string): string {
  return join(home, 'locks', `repository-${digest(commonDir)}.lock`);
}

function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}
