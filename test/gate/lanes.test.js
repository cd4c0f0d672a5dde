import { describe, expect } from 'vitest';
import { withFakeClaude } from '../support/fake-agent.js';
import { verdictsOf } from '../support/waves.js';
import { test } from '../support/world.js';

const gate = { denyPatterns: ['canary'] };
const AGENT = { id: 'a', agent: 'claude', prompt: 'Go.' };

describe.concurrent('the gate in a lane', () => {
  test('run, accept and setup commands are refused before they start, and not retried', async ({ world }) => {
    const canary = `touch ${world.flag('canary').path}`;
    world.commit({ 'nightlane.yaml': { gate } });
    const { code, lane } = await world.run([
      { id: 'run', run: canary, attempts: 3 },
      { id: 'accept', run: 'true', accept: canary, attempts: 3 },
    ]);
    world.commit({ 'nightlane.yaml': { gate, setup: canary } });
    const second = await world.run([{ id: 'setup', run: 'true', write: true }]);

    const denied = { state: 'failed', cause: 'denied', reason: expect.stringContaining('Rule deny-pattern') };
    expect(code).toBe(1);
    expect(lane).toMatchObject({ run: { ...denied, attempts: 1 }, accept: { ...denied, attempts: 1 } });
    expect(second.lane.setup).toMatchObject(denied);
    expect(world.has(world.flag('canary').path)).toBe(false);
    expect([...verdictsOf(world, 'accept'), ...verdictsOf(world, 'setup', 'plan-2')]).toMatchObject([
      { role: 'run', command: 'true', decision: 'allow', rule: null, at: expect.any(String) },
      { role: 'accept', command: canary, decision: 'deny', rule: 'deny-pattern' },
      { role: 'setup', decision: 'deny' },
    ]);
  });

  test("an agent's refusals reach it, the status and the logs, without secrets", async ({ world }) => {
    world.env.MY_TOKEN = 'hunter2-hunter2';
    const body = `await begin();
      await reply({ type: 'tool_use', id: 'refused-by-the-cli', name: 'Bash', input: { command: 'ls' } });
      const [refusal] = await Promise.all([bash('touch canary ' + process.env.MY_TOKEN), bash('echo 1'), bash('echo 1')]);
      await answer('refused-by-the-cli', 'Permission denied.', true);
      await bash('touch elsewhere', { cwd: '/usr' });
      await succeed(refusal);`;
    withFakeClaude(world, body, { gate });
    const { lane } = await world.run([AGENT]);

    const command = 'touch canary [secret MY_TOKEN]';
    expect(lane.a).toMatchObject({ state: 'done', refusals: [{ command }, { rule: 'confinement' }] });
    expect(world.git('status', '--porcelain')).toBe('');
    expect(world.read((await world.json('collect', 'plan')).lanes[0].file)).toMatch(/^Rule deny-pattern/);
    expect((await world.nightlane('status', 'plan')).stdout).toContain(`refused (deny-pattern): ${command}`);
    expect((await world.nightlane('logs', 'plan/a')).stdout).toContain(`! the gate refused \`${command}\``);
    expect(verdictsOf(world, 'a')).toHaveLength(4);
    expect(JSON.stringify(verdictsOf(world, 'a'))).not.toContain('hunter2');
  });

  test('an agent may signal what it started, and not its own CLI', async ({ world }) => {
    const body = `await begin();
      const pid = (await bash('sleep 40 > /dev/null 2>&1 & echo $!')).trim();
      await bash('kill -CONT ' + process.pid);
      await bash('kill ' + pid);
      await succeed();`;
    withFakeClaude(world, body);
    await world.run([AGENT]);

    expect(verdictsOf(world, 'a')).toMatchObject([
      { decision: 'allow' },
      { rule: 'kill', reason: expect.stringMatching(/owns: \d+ \(sleep 40\)\.$/) },
      { decision: 'allow' },
    ]);
  });

  test('a command that ran unseen stops the lane, even if the agent then succeeds', async ({ world }) => {
    const body = `await begin(); await bash('true');
      await reply({ type: 'tool_use', id: 'x', name: 'Bash', input: { command: 'echo unseen' } });
      await (lane === 'a' ? answer('x', 'unseen').then(succeed) : answer('x', 'Exit code 1', true).then(hang));`;
    const agent = withFakeClaude(world, body);
    const { lane } = await world.run([AGENT, { ...AGENT, id: 'b' }]);

    const ungated = { state: 'failed', cause: 'ungated', reason: expect.stringContaining('echo unseen') };
    expect(lane).toMatchObject({ a: ungated, b: ungated });
    expect(agent.calls()).toHaveLength(2);
  });

  test('the hook blocks on garbage, and when it cannot reach its keeper', async ({ world }) => {
    const body = `await begin();
      const garbage = await hook('{');
      fs.rmSync(process.env.NIGHTLANE_NEEDS + '/../scratch/gate.sock');
      await succeed(garbage.stdout + await bash('touch out.txt'));`;
    withFakeClaude(world, body);
    await world.run([AGENT]);

    const message = world.read((await world.json('collect', 'plan')).lanes[0].file);
    expect(message).toMatch(/"permissionDecision":"deny".*\n.*it is blocked: connect ENOENT/);
    expect(world.has('out.txt')).toBe(false);
  });
});
