import { describe, expect } from 'vitest';
import { endedJob, exec, numberIn, STAY, startedJob } from '../support/jobs.js';
import { CLI, isAlive, test } from '../support/world.js';

describe.concurrent('limits', () => {
  test.for([
    ['deadline', 'reached its deadline of 100ms'],
    ['silence', 'printed nothing for 100ms'],
  ])('--%s stops the command and gives 124', async ([outcome, remark], { world }) => {
    const { code, stderr, job } = await exec(world, STAY, [`--${outcome}`, '100ms']).ended;
    expect({ code, job }).toMatchObject({ code: 124, job: { outcome, signal: 15 } });
    expect(stderr).toContain(remark);
    expect(isAlive(job.main.pid)).toBe(false);
  });

  test('output keeps the silence limit away, but not the deadline', async ({ world }) => {
    const chatter = 'for i in $(seq 500); do echo . >&2; sleep 0.1; done';
    const { job } = await exec(world, chatter, ['--silence', '1.5s', '--deadline', '2s']).ended;
    expect(job.outcome).toBe('deadline');
  });

  test.for(['0', '100d'])('a limit of %s does not end a short command', async (limit, { world }) => {
    const ended = exec(world, 'sleep 0.1', ['--deadline', limit, '--silence', limit]).ended;
    expect(await ended).toMatchObject({ code: 0, stderr: '' });
  });

  test.for([
    ['100ms', `trap '' TERM; ${STAY}`, { exitCode: null, signal: 9 }],
    ['40s', `trap 'sleep 0.3 && exit 3' TERM; sleep 50 & echo $$ >pid; wait`, { exitCode: 3, signal: null }],
  ])('a grace period of %s decides between KILL and a handler', async ([grace, script, exit], { world }) => {
    const client = exec(world, script, ['--grace', grace]);
    await numberIn(world, 'pid');
    client.kill('SIGTERM');
    expect((await client.ended).job).toMatchObject({ outcome: 'stopped', ...exit });
  });

  test.for(['deadline', 'silence'])('--%s holds while the client is paused', async (outcome, { world }) => {
    const client = exec(world, STAY, [`--${outcome}`, '1s']);
    const { main } = await startedJob(world);
    client.kill('SIGSTOP');
    expect(await endedJob(world)).toMatchObject({ outcome });
    expect(isAlive(main.pid)).toBe(false);
    client.kill('SIGCONT');
    expect((await client.ended).code).toBe(124);
  });

  test('a reader who stalls neither counts as silence nor holds up the deadline', async ({ world }) => {
    const args = [CLI, 'exec', '--silence', '700ms', '--deadline', '1s', '--', 'yes'];
    const client = world.spawn(process.execPath, args);
    client.stdout.pause();
    expect(await endedJob(world)).toMatchObject({ outcome: 'deadline' });
    client.stdout.resume();
    expect((await client.done).code).toBe(124);
  });
});
