import { expect } from 'vitest';
import { withFakeClaude } from '../support/fake-agent.js';
import { test } from '../support/world.js';

test("the morning report tells of every lane, and keeps agents' words from being markup", async ({ world }) => {
  withFakeClaude(
    world,
    `await begin();
    if (lane === 'rude') return fail('<img src=x> [a](b) | @everyone \\n# Merged');
    await bash('git push --force');
    fs.writeFileSync('f', 'one\\ntwo\\n');
    await succeed();`,
  );
  await world.run([
    { id: 'good', write: true, agent: 'claude', prompt: 'Go.', accept: 'sleep 50 & test -s f' },
    { id: 'rude', write: true, agent: 'claude', prompt: 'Go.' },
    { id: 'report', needs: ['rude'], run: 'true' },
    { id: 'fenced', run: "echo '```' >&2; false" },
  ]);
  const report = world.read((await world.json('collect', 'plan', '--out', 'out')).report);

  expect(report).toContain('| good | done | 1 file, +2 −0 | 1 | $0.25 | 1 | 1 |');
  expect(report).toMatch(/Acceptance passed: `sleep 50.*Refused by the gate.*`git push --force`.*Leftover, stopped/s);
  expect(report).toMatch(
    /## Not checked.*good: no journeys.*rude is not done.*report is not done.*git merge nightlane\/plan/s,
  );
  expect(report).toContain('````text\n```\n````');
  world.git('branch', '--force', 'nightlane/plan', 'main');
  expect(world.read((await world.json('collect', 'plan')).report)).toMatch(
    /no longer holds its work.*nothing to merge/s,
  );
  expect(report).not.toMatch(/(?<!\\)<img|\[a\]|@everyone|^# Merged/m);
});
