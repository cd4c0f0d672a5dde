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

test('init switches on only harmless journeys, and what it writes passes check', async ({ world }) => {
  world.commit({
    'package.json': { name: '@shop/till', bin: 'cli.js', main: 'sum.js', scripts: { start: 'node server.js' } },
    'cli.js':
      "const command = process.argv[2];\nif (command === 'deploy') process.exit(9);\nconsole.log('Usage: till');",
    'sum.js': 'exports.sum = (a, b) => a + b;',
    'server.js': `const isKnown = ({ url }) => url === '/items' || url === '/logout';
      require('node:http').createServer((request, out) => out.end(String(isKnown(request)))).listen(process.env.PORT, '127.0.0.1');`,
  });
  expect((await world.json('init')).journeys).toEqual({ on: 3, commentedOut: 2 });
  expect(world.read('nightlane.yaml')).toMatch(/# - \{ name: till deploy.*# - GET \/logout/s);
  expect(await world.json('check')).toMatchObject({ code: 0, verdict: 'same', compared: 3 });
});

test('init has a library that could do harm listed and never called, and a new export is additive', async ({
  world,
}) => {
  const source = "const fs = require('node:fs');\nexports.wipe = (path) => fs.rmSync(path);\n";
  world.commit({ 'package.json': { main: 'index.js' }, 'index.js': source });
  await world.nightlane('init');
  world.write('index.js', `${source}exports.more = () => 1;`);
  expect(await world.json('check')).toMatchObject({
    verdict: 'additive',
    notChecked: expect.arrayContaining([expect.stringContaining('not called')]),
  });
  world.write('index.js', 'exports.more = () => 1;');
  expect((await world.json('check')).findings).toMatchObject([{ summary: 'wipe is gone' }]);
});

test('init judges a library that is not built yet by its source', async ({ world }) => {
  world.commit({
    'package.json': { main: 'dist/index.js', scripts: { build: 'tsc' } },
    'src/index.ts': "export * from './sum.js';",
    'src/sum.ts': 'export const sum = 1;',
  });
  await world.nightlane('init');
  expect(world.read('nightlane.yaml')).toContain('libraries:\n    - dist/index.js\n');
});

test('init finds a server that has no start script, and says why it leaves one off', async ({ world }) => {
  world.write('package.json', { main: 'app.js' });
  world.write('app.js', "require('node:http').createServer().listen(3000);");
  await world.json('init');
  expect(world.read('nightlane.yaml')).toMatch(/# Off, since it was not seen to read PORT.*start: node app.js/s);
});
