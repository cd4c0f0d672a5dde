import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CLI } from './scratch.js';

export const CASES = fileURLToPath(new URL('proof-cases', import.meta.url));

/** Commits one of the proof cases in the scratch folder. It gets the caller's environment, for npm's sake. */
export function proofProject(scratch, name, folder = name) {
  const cwd = join(scratch.root, folder);
  const options = { cwd, encoding: 'utf8', env: { ...process.env, NIGHTLANE_HOME: scratch.state } };
  cpSync(join(CASES, name), cwd, { recursive: true });
  commitAll(cwd);
  return {
    cwd,
    verdict: () => JSON.parse(spawnSync(process.execPath, [CLI, 'check', '--json'], options).stdout).verdict,
  };
}

export function commitAll(cwd) {
  const identity = ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', '-c', 'commit.gpgSign=false'];
  for (const args of [
    ['init', '-q'],
    ['add', '-A'],
    [...identity, 'commit', '-qm', 'Works'],
  ])
    execFileSync('git', args, { cwd });
}
