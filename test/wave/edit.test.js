import { describe, expect } from 'vitest';
import { test, until, waitFor } from '../support/world.js';

describe.concurrent("editing a lane's needs", () => {
  test('meets the rules of a plan, and moves the lane to where it sees the work', async ({ world }) => {
    world.commit();
    const go = world.flag('go');
    const lanes = [
      { id: 'slow', run: waitFor(go) },
      { id: 'reader', needs: ['slow'], run: 'test -e written' },
      { id: 'later', needs: ['reader'], run: 'test -e written' },
      { id: 'pinned', needs: ['slow'], in: 'project', run: 'true' },
      { id: 'writer', needs: ['slow'], write: true, run: 'touch written' },
    ];
    await world.run(lanes, {}, '--detach');
    await until(async () => (await world.status()).lane.slow.state === 'running');
    const refusal = async (lane, needs) => (await world.json('edit', `plan/${lane}`, '--needs', needs)).error.message;
    expect(await refusal('reader', 'later')).toContain('reader -> later -> reader');
    expect(await refusal('reader', 'writr')).toContain('did you mean "writer"');
    expect(await refusal('pinned', 'writer')).toContain('in: project');
    expect(await refusal('slow', '')).toContain('has started');

    expect((await world.json('edit', 'plan/reader', '--needs', 'slow,writer')).lanes[1].needs).toEqual([
      'slow',
      'writer',
    ]);
    go.raise();
    expect((await world.wait()).state).toBe('done');
  });

  test('releases a lane that was skipped, with those behind it', async ({ world }) => {
    await world.run([
      { id: 'a', run: 'false' },
      { id: 'b', needs: ['a'], run: 'true' },
      { id: 'c', needs: ['b'], run: 'true' },
    ]);
    await world.nightlane('edit', 'plan/b', '--needs', '');
    expect((await world.wait()).lanes.map(({ state }) => state)).toEqual(['failed', 'done', 'done']);
  });
});
