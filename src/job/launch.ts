import type { ChildProcess, StdioOptions } from 'node:child_process';
import type { Writable } from 'node:stream';
import { processes } from '../os/index.ts';
import { spawnOwn } from '../os/own-process.ts';
import { makeFolder } from '../store/home.ts';
import type { JobSpec } from './record.ts';

export interface Assignment {
  spec: JobSpec;
  tag: string | null;
}

/** Starts a keeper and hands it its job, on the first descriptor that the job itself does not need. */
export function launchKeeper(spec: JobSpec): ChildProcess {
  makeFolder(spec.dir);
  const { attached } = spec;
  const passed = attached ? [0, 1, 2, ...attached.descriptors] : [];
  const channel = Math.max(2, ...passed) + 1;
  const stdio: StdioOptions = Array.from({ length: channel }, (_, fd) => (passed.includes(fd) ? fd : 'ignore'));
  const keeper = spawnOwn('keeper', [String(channel), spec.id], { stdio: [...stdio, 'pipe'], detached: !attached });

  const assignment: Assignment = {
    spec: { ...spec, env: attached ? spec.env : { ...spec.env, PWD: spec.cwd } },
    tag: processes.newTag(),
  };
  // A keeper that dies before it has read this leaves no record, which is how its client finds out.
  const pipe = keeper.stdio?.[channel] as Writable | undefined;
  pipe?.on('error', () => {}).end(JSON.stringify(assignment), () => pipe.destroy());
  return keeper;
}
