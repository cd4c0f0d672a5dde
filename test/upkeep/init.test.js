import { expect } from 'vitest';
import { test } from '../support/world.js';

test("init writes an allowlist under which the project's own scripts pass, and never overwrites", async ({ world }) => {
  world.write('package.json', { scripts: { test: 'cross-env A=1 vitest run && ./tools/smoke' } });
  world.write('tools/smoke', '#!/bin/sh\nhurl smoke.hurl\n');
  world.write('Cargo.toml', '');
  expect((await world.json('init')).allowPrograms).toEqual(
    expect.arrayContaining(['npm', 'vitest', 'hurl', 'cargo', 'git']),
  );

  const check = async (text) => (await world.nightlane('gate', 'check', '--', text)).code;
  expect([await check('npm test && cargo build && git status | head'), await check('terraform plan')]).toEqual([0, 1]);
  const written = world.read('nightlane.yaml');
  expect((await world.json('init')).code).toBe(2);
  expect(world.read('nightlane.yaml')).toBe(written);
});
