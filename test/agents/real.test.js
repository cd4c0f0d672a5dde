import { describe, expect } from 'vitest';
import { REAL_AGENTS, useRealAgents } from '../support/real-agents.js';
import { isAlive, test } from '../support/world.js';

describe.each(Object.entries(REAL_AGENTS))('the real %s', (agent, { shell, reportsCost }) => {
  test('writes, is handed a failed check in the same conversation, and lands', async ({ world, skip }) => {
    const model = await useRealAgents({ skip }, world, [agent], {
      'WRITE-TASK': [
        { tool: shell('echo wrong > out.txt') },
        { text: 'First try.' },
        { tool: shell('echo right > out.txt') },
        { text: 'All done.' },
      ],
    });
    const { lane } = await world.run([
      {
        id: 'a',
        agent,
        prompt: 'WRITE-TASK',
        write: true,
        accept: 'grep right out.txt || { echo EVIDENCE-$((6 * 7)); false; }',
      },
    ]);

    expect(lane.a).toMatchObject({
      state: 'done',
      attempts: 2,
      toolCalls: 2,
      tokens: 480,
      session: expect.any(String),
    });
    expect(lane.a.turns).toBeGreaterThanOrEqual(2);
    expect(lane.a.cost).toEqual(reportsCost ? expect.any(Number) : null);
    expect(world.git('show', 'nightlane/plan:out.txt')).toBe('right');
    expect(world.git('diff', '--name-only', 'main', 'nightlane/plan')).toBe('out.txt');
    expect(model.requests('WRITE-TASK')[2].raw).toMatch(/First try\..*EVIDENCE-42/s);
    expect((await world.nightlane('logs', 'plan/a')).stdout).toMatch(/> \$ .*echo right > out\.txt.*All done\./s);
    expect(world.read((await world.json('collect', 'plan')).lanes[0].file)).toBe('All done.');
  });

  test('cannot write in a lane that does not say so', async ({ world, skip }) => {
    const model = await useRealAgents({ skip }, world, [agent], {
      'READ-TASK': [{ tool: shell('echo oops > out.txt') }, { text: 'I looked.' }],
    });
    const { lane } = await world.run([{ id: 'a', agent, prompt: 'READ-TASK' }]);

    expect(lane.a.state).toBe('done');
    expect(model.requests('READ-TASK')).toHaveLength(2);
    expect(world.git('status', '--porcelain')).toBe('');
  });

  test("fails with the provider's words and the way back into the conversation", async ({ world, skip }) => {
    await useRealAgents({ skip }, world, [agent], { 'FAIL-TASK': [{ fail: 'billing' }] });
    const { code, lane } = await world.run([{ id: 'a', agent, prompt: 'FAIL-TASK' }]);

    expect(code).toBe(1);
    expect(lane.a).toMatchObject({ state: 'failed', reason: expect.stringMatching(/credit balance|billing/i) });
    expect(lane.a.conversation).toContain(lane.a.session);
  });
});

test('Claude Code and Codex work through one plan, onto one branch, leaving nothing', async ({ world, skip }) => {
  const { claude, codex } = REAL_AGENTS;
  const model = await useRealAgents({ skip }, world, ['claude', 'codex'], {
    SURVEY: [{ text: 'Dates are parsed in two places.' }],
    LEFT: [
      { tool: claude.shell('echo left > left.txt; nohup sleep 47 > /dev/null 2>&1 &') },
      { text: 'Left is done.' },
    ],
    RIGHT: [{ tool: codex.shell('echo right > right.txt') }, { text: 'Right is done.' }],
  });
  const { state, lane } = await world.run([
    { id: 'survey', agent: 'codex', prompt: 'SURVEY' },
    { id: 'left', agent: 'claude', prompt: 'LEFT', needs: ['survey'], write: true, accept: 'test -s left.txt' },
    { id: 'right', agent: 'codex', prompt: 'RIGHT', write: true, accept: 'test -s right.txt' },
    { id: 'both', needs: ['left', 'right'], run: 'test "$(cat left.txt right.txt | wc -l)" = 2' },
  ]);

  expect(state).toBe('done');
  expect(model.requests('LEFT')[0].raw).toContain('Dates are parsed in two places.');
  expect(world.git('diff', '--name-only', 'main', 'nightlane/plan')).toBe('left.txt\nright.txt');
  const sleeper = lane.left.leftovers.find(({ command }) => command === 'sleep 47');
  expect(isAlive(sleeper.pid)).toBe(false);
});
