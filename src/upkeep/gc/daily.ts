import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../os/errno.ts';
import { processes } from '../../os/index.ts';
import { spawnOwn } from '../../os/own-process.ts';
import { stateHome } from '../../store/home.ts';

const DAY_MS = 86_400_000;

/** Starts a light pass in the background, at most once a day. A new state folder has nothing old, and gets none. */
export function sweepDaily(cwd: string): void {
  const stamp = join(stateHome(), 'gc.stamp');
  const last = attempt(() => statSync(stamp, { throwIfNoEntry: false }))?.mtimeMs;
  // Inside a job, the pass would be that job's leftover.
  if ((last !== undefined && Math.abs(Date.now() - last) < DAY_MS) || processes.ownTag()) return;
  const isStamped = attempt(() => writeFileSync(stamp, `${new Date().toISOString()}\n`) ?? true);
  if (isStamped && last !== undefined)
    spawnOwn('sweeper', [cwd], { detached: true, stdio: 'ignore' })
      .on('error', () => {})
      .unref();
}
