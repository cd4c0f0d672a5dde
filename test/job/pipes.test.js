import { closeSync, openSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { exec, needLinux, numberIn, STAY } from '../support/jobs.js';
import { isAlive, test, waitFor } from '../support/world.js';

/** Under a silence limit, the output goes through the keeper's own pipes. */
const PIPED = ['--silence', '10m'];

describe.concurrent('a job whose output is held open', () => {
  test('by a child that left its group ends when the command exits, and stops that child', async ({ world, skip }) => {
    needLinux({ skip });
    const go = world.flag('go');
    const client = exec(world, `(setsid sh -c '${STAY}' &); ${waitFor(go)}; echo last`, PIPED);
    const pid = await numberIn(world, 'pid');
    go.raise();
    expect(await client.ended).toMatchObject({
      code: 0,
      stdout: 'last\n',
      job: { leftovers: [{ pid, how: 'closed' }] },
    });
    expect(isAlive(pid)).toBe(false);
  });

  test('by its children has them all stopped at its deadline', async ({ world, skip }) => {
    needLinux({ skip });
    const script = 'sleep 50 & echo $! >child; (setsid sleep 50 & echo $! >daemon); wait';
    const { job } = await exec(world, script, [...PIPED, '--deadline', '2s']).ended;
    const pids = ['child', 'daemon'].map((file) => Number(world.read(file)));
    expect(job.outcome).toBe('deadline');
    expect(job.leftovers.map(({ pid }) => pid)).toEqual(expect.arrayContaining(pids));
    expect(pids.filter(isAlive)).toEqual([]);
  });

  test('by a process that is not its own ends all the same', async ({ world, skip, onTestFinished }) => {
    needLinux({ skip });
    const go = world.flag('go');
    const client = exec(world, `echo $$ >pid; ${waitFor(go)}; echo last`, PIPED);
    const held = openSync(`/proc/${await numberIn(world, 'pid')}/fd/2`, 'w');
    onTestFinished(() => closeSync(held));
    go.raise();
    expect(await client.ended).toMatchObject({ code: 0, stdout: 'last\n', job: { leftovers: [] } });
  });
});
