import { describe, expect } from 'vitest';
import { withFakeClaude } from '../support/fake-agent.js';
import { test, until } from '../support/world.js';

const lane = (id, more) => ({ id, agent: 'claude', prompt: 'Go.', ...more });
const limitFor = (seconds) =>
  `await fail('Claude AI usage limit reached|' + (Math.ceil(Date.now() / 1000) + ${seconds}))`;

describe.concurrent('standby', () => {
  test('ends by itself for every parked lane, each once and in its own conversation', async ({ world }) => {
    const [ids, arrived] = [['a', 'b', 'c'], world.flag('arrived')];
    const agent = withFakeClaude(
      world,
      `await begin();
      if (call > 1) return succeed();
      await sh('echo >> ${arrived.path}; for i in $(seq 1000); do [ $(wc -l < ${arrived.path}) = 3 ] && break; sleep 0.05; done');
      ${limitFor(2)};`,
    );
    const { lanes } = await world.run(
      ids.map((id) => lane(id)),
      { parallel: 3 },
    );

    expect(lanes).toMatchObject(ids.map(() => ({ state: 'done', resumes: 1 })));
    for (const id of ids)
      expect(agent.calls(id).slice(1)).toMatchObject([
        { args: expect.arrayContaining(['--resume', `${id}-session-1`]) },
      ]);
  });

  test('is shown with its cause and its end', async ({ world }) => {
    withFakeClaude(world, `await begin(); ${limitFor(3600)};`);
    await world.run([lane('a')], {}, '--detach');
    const { resumeAt } = await until(async () => [await world.status()].find(({ state }) => state === 'standby'));
    const time = resumeAt.slice(0, 19).replace('T', ' ');

    expect((await world.nightlane('status', 'plan')).stdout).toMatch(
      new RegExp(`a +standby .*quota until ${time}.*carries on by itself at ${time}`, 's'),
    );
  });

  test('does not renew a budget: calls before and after it count together', async ({ world }) => {
    const agent = withFakeClaude(world, `await begin(); ${limitFor(2)};`);
    const { lanes } = await world.run([lane('a', { budget: { cost: 0.4 } })]);
    expect(lanes).toMatchObject([{ state: 'failed', cause: 'budget', cost: 0.5 }]);
    expect(agent.calls()).toHaveLength(2);
  });
});
