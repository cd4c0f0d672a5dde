import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder, readIfThere } from '../store/files.ts';
import { makeFolder } from '../store/home.ts';
import { homePaths } from '../store/layout.ts';
import { type EndedJob, type Ending, hasKeeper, type JobRecord, type RunningJob, readJob, writeJob } from './record.ts';

/* `live/` has one small file for each job without an outcome, so that finished jobs cost nothing to skip. */

export interface OpenJob {
  dir: string;
  record: RunningJob;
}

export function openJob(home: string, { dir, record }: OpenJob): void {
  makeFolder(homePaths(home).live);
  writeFileSync(markerOf(home, record), dir);
  writeJob(dir, record);
}

export function closeJob(home: string, { dir, record }: OpenJob, ending: Ending): EndedJob {
  const ended: EndedJob = { ...record, state: 'ended', endedAt: new Date().toISOString(), ...ending };
  writeJob(dir, ended);
  rmSync(markerOf(home, record), { force: true });
  return ended;
}

/** Every job without an outcome, whether its keeper lives or not. */
export function listOpenJobs(home: string): OpenJob[] {
  return markers(home).flatMap(({ dir }) => {
    const record = readJob(dir);
    return record?.state === 'running' ? { dir, record } : [];
  });
}

/** The folders of the open jobs that have no keeper. Drops the markers that a kill left without such a job. */
export function listAbandoned(home: string): string[] {
  return markers(home).flatMap(({ marker, dir }) => {
    if (hasKeeper(dir)) return [];
    if (readJob(dir)?.state === 'running') return dir;
    rmSync(marker, { force: true });
    return [];
  });
}

function markers(home: string): { marker: string; dir: string }[] {
  return listFolder(homePaths(home).live).flatMap((name) => {
    const marker = join(homePaths(home).live, name);
    const dir = readIfThere(marker);
    return dir ? { marker, dir } : [];
  });
}

function markerOf(home: string, { startedAt, keeper }: JobRecord): string {
  return join(homePaths(home).live, `${Date.parse(startedAt)}-${keeper.pid}`);
}
