import { describe, expect } from 'vitest';
import { endedJob, exec, numberIn, STAY, startedJob } from '../support/jobs.js';
import { isAlive, needPrograms, test } from '../support/world.js';

const portable = { env: { NIGHTLANE_OS: 'portable' } };

describe.concurrent('the fallback for other systems', () => {
  test.beforeEach(({ skip }) => needPrograms({ skip }, 'ps'));

  test('passes on input, output and the exit code', async ({ world }) => {
    const ended = exec(world, 'cat; exit 4', ['--silence', '1m'], { ...portable, input: 'text' }).ended;
    expect(await ended).toMatchObject({ code: 4, stdout: 'text', stderr: '' });
  });

  test('stops an orphan in the group, and says what it cannot guarantee', async ({ world }) => {
    const { stderr, job } = await exec(world, 'sleep 50 & echo $! >pid', [], portable).ended;
    const pid = Number(world.read('pid'));
    expect(job).toMatchObject({ leftovers: [{ pid, how: 'closed' }], guarantee: { name: 'best-effort' } });
    expect(job.guarantee.caveat).toContain('may be missed');
    expect(stderr).toContain(job.guarantee.caveat);
    expect(isAlive(pid)).toBe(false);
  });

  test('keeps a deadline', async ({ world }) => {
    const { code, job } = await exec(world, STAY, ['--deadline', '100ms'], portable).ended;
    expect({ code, alive: isAlive(job.main.pid) }).toEqual({ code: 124, alive: false });
  });

  test.for([
    ['exec', 'stopped'],
    ['the keeper', 'lost'],
  ])('stops the command when %s is killed', async ([victim, outcome], { world }) => {
    const client = exec(world, STAY, [], portable);
    const pid = await numberIn(world, 'pid');
    const { keeper } = await startedJob(world);
    expect((await world.start(['ps'], portable).done).stdout).toMatch(/sleep 50\n.*may be missed/);
    process.kill(victim === 'exec' ? client.pid : keeper.pid, 'SIGKILL');
    expect(await endedJob(world)).toMatchObject({ outcome });
    expect(isAlive(pid)).toBe(false);
  });
});
