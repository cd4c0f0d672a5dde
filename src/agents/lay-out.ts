import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { link } from '../os/files.ts';
import { writeAtomic } from '../store/files.ts';
import { makeFolder } from '../store/home.ts';
import type { Launch } from './types.ts';

/** Puts on disk what a launch needs. `agentHome` is made anew, so that no link that the agent left there is followed. */
export function layOut({ folders = [], files = {}, homeLinks = {} }: Launch, agentHome: string): void {
  folders.forEach(makeFolder);
  for (const [path, content] of Object.entries(files)) {
    makeFolder(dirname(path));
    writeAtomic(path, content);
  }
  rmSync(agentHome, { recursive: true, force: true });
  for (const [name, target] of Object.entries(homeLinks)) {
    makeFolder(dirname(join(agentHome, name)));
    link(target, join(agentHome, name));
  }
}
