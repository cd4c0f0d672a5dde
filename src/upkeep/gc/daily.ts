import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DAY } from '../../basics/duration.ts';
import { attempt, succeeds } from '../../os/errno.ts';
import { processes } from '../../os/index.ts';
import { spawnOwn } from '../../os/own-process.ts';
import { stateHome } from '../../store/home.ts';

/** Starts a light pass in the background, at most once a day. A new state folder has nothing old, and gets none. */
export function sweepDaily(cwd: string): void {
  const stamp = join(stateHome(), 'gc.stamp');
  const last = attempt(() => statSync(stamp, { throwIfNoEntry: false }))?.mtimeMs;
  // Inside a job, the pass would be that job's leftover.
  if ((last !== undefined && Math.abs(Date.now() - last) < DAY) || processes.ownTag()) return;
  const isStamped = succeeds(() => writeFileSync(stamp, `${new Date().toISOString()}\n`));
  if (isStamped && last !== undefined)
    spawnOwn('sweeper', [cwd], { detached: true, stdio: 'ignore' })
      .on('error', () => {})
      .unref();
}
