import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive, skipUnless, until } from './world.js';

/** A script that writes its pid to the file `pid` and stays. */
export const STAY = 'echo $$ >pid; exec sleep 50';

export const needLinux = (context) => skipUnless(context, process.platform === 'linux', 'it needs Linux');

/** Starts `nightlane exec` on a shell script. `ended` gives its exit, its output and the job's record. */
export function exec(world, script, flags = [], options = {}) {
  const child = world.start(['exec', '--report', 'report.json', ...flags, '--', 'sh', '-c', script], options);
  const report = () => (world.has('report.json') ? JSON.parse(world.read('report.json')) : undefined);
  child.ended = child.done.then((result) => ({ ...result, job: report() }));
  return child;
}

/** Runs a bash script in which `nightlane` is the build under test. */
export const bash = (world, script, options) => world.spawn('bash', ['-c', script], options).done;

/** The records of all `exec` jobs, oldest first. */
export function records({ state }) {
  const folder = join(state, 'jobs');
  const files = existsSync(folder) ? readdirSync(folder).map((id) => join(folder, id, 'job.json')) : [];
  return files
    .sort()
    .filter(existsSync)
    .map((file) => JSON.parse(readFileSync(file, 'utf8')));
}

export const startedJob = (world) => until(() => records(world).find((job) => job.main));
export const endedJob = (world) => until(() => records(world).find((job) => job.state === 'ended'));

/** Waits for a script to write a number to this file. */
export const numberIn = (world, file) => until(() => world.has(file) && Number(world.read(file)));

export const isPaused = (pid) => /\) T /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));

/** Kills `exec` and its keeper so that neither can answer for the other. */
export async function killBoth(client, { keeper }) {
  client.kill('SIGSTOP');
  await until(() => isPaused(client.pid));
  process.kill(keeper.pid, 'SIGKILL');
  client.kill('SIGKILL');
  await until(() => client.signalCode && threadsOf(keeper.pid) <= 1 && !isAlive(keeper.pid));
}

/** A lock is held until the last thread has gone. */
function threadsOf(pid) {
  try {
    return readdirSync(`/proc/${pid}/task`).length;
  } catch {
    return 0;
  }
}
