import { describe, expect } from 'vitest';
import { elapsed } from '../../src/basics/duration.ts';
import { withFakeClaude } from '../support/fake-agent.js';
import { test, until, waitFor } from '../support/world.js';

describe.concurrent('what a person is told', () => {
  test('a lane that the gate has ended names each refusal once, and offers no resume', async ({ world }) => {
    withFakeClaude(world, `await begin(); await bash('pkill node'); fs.writeFileSync('a', ''); await succeed();`);
    const lane = { id: 'a', agent: 'claude', prompt: 'Go.', write: true, accept: 'git push --force' };
    const { stdout } = await world.nightlane('run', world.plan([lane]));
    const summary = stdout.slice(stdout.lastIndexOf('\na: '));

    expect(summary).toMatch(/run the plan again.*refused \(kill\): pkill node.*nightlane gate check/s);
    expect(summary).not.toMatch(/nightlane resume|refused \(git-internals\)/);
    expect((await world.nightlane('logs', 'plan/a')).stdout.match(/Rule kill:/g)).toHaveLength(1);
  });

  test('a pipe is told of a setup that stalls, by run and by check', async ({ world }) => {
    const flag = world.flag('go');
    const config = { setup: waitFor(flag), check: { commands: [{ name: 'one', run: 'echo 1' }] } };
    world.commit({ 'nightlane.yaml': config });
    const run = world.start(['run', world.plan([{ id: 'a', in: 'worktree', run: 'true' }])]);
    const check = world.start(['check', '--json']);

    await until(() => run.seen.stdout.includes('a  running  setup: for i in'));
    await until(() => check.seen.stderr.includes('waiting for the setup command `for i in'));
    flag.raise();
    expect([(await run.done).code, JSON.parse((await check.done).stdout).verdict]).toEqual([0, 'same']);
  });

  test('the time before a resume is not counted as work', async ({ world }) => {
    const first = await world.run([{ id: 'a', run: 'test -e ready' }]);
    world.write('ready', '');
    await world.nightlane('resume', 'plan');
    const second = await world.wait();

    for (const [before, after] of [
      [first, second],
      [first.lane.a, second.lane.a],
    ]) {
      expect([before.pausedMs, after.startedAt]).toEqual([undefined, before.startedAt]);
      expect(after.pausedMs).toBeGreaterThan(0);
      expect(after.pausedMs).toBeLessThan(Date.parse(after.endedAt) - Date.parse(before.endedAt));
    }
    expect(elapsed({ startedAt: '2026-01-01T20:00Z', endedAt: '2026-01-02T08:00Z', pausedMs: 41_400_000 })).toBe('30m');
  });

  test('gc says why a finished wave stays', async ({ world }) => {
    await world.run([{ id: 'a', run: 'true' }]);
    expect((await world.nightlane('gc')).stdout).toMatch(/retention.waves has not passed: plan in .*gc --wave NAME/);
    expect((await world.json('gc')).recent).toEqual([`plan in ${world.dir}`]);
  });
});
