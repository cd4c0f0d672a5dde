import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { BIN, DIST, test } from './support/world.js';

const INSTALL_TIMEOUT_MS = 240_000;

/** The project's files as they stand, in a repository of their own. */
function copyProject(world) {
  const files = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    encoding: 'utf8',
  });
  for (const file of files.split('\0').filter((each) => existsSync(each))) cpSync(file, world.path(file));
  world.commit({});
}

/** npm keeps its caller's registry settings and cache, but not those of the `npm test` around it. */
async function npm(world, ...args) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^npm_(?!config_(registry|cache|userconfig)$)/i.test(name),
  );
  const { code, stderr } = await world.spawn('npm', [...args, '--prefer-offline'], {
    env: { ...Object.fromEntries(inherited), PATH: BIN },
  }).done;
  expect(code, stderr).toBe(0);
}

async function expectToRunAPlan(world, prefix) {
  const plan = world.plan([{ id: 'a', write: true, run: 'echo hi > a.txt' }]);
  const { code, stderr } = await world.spawn(join(prefix, 'bin/nightlane'), ['run', plan]).done;
  expect(code, stderr).toBe(0);
  expect(world.git('show', 'nightlane/plan:a.txt')).toBe('hi');
}

describe.concurrent('nightlane', { timeout: INSTALL_TIMEOUT_MS }, () => {
  test('runs a plan when installed from `npm pack`', async ({ world }) => {
    copyProject(world);
    symlinkSync(join(process.cwd(), 'node_modules'), world.path('node_modules'));
    await npm(world, 'pack', '--pack-destination', world.root);
    const prefix = join(world.root, 'global');
    await npm(
      world,
      'install',
      '--global',
      '--prefix',
      prefix,
      join(world.root, `nightlane-${JSON.parse(world.read('package.json')).version}.tgz`),
    );
    await expectToRunAPlan(world, prefix);
  });

  test('runs a plan when installed from a git URL', async ({ world }) => {
    copyProject(world);
    const prefix = join(world.root, 'global');
    await npm(world, 'install', '--global', '--install-links', '--prefix', prefix, `git+file://${world.dir}`);
    await expectToRunAPlan(world, prefix);
  });

  test('runs its example with the scripted agent', async ({ world }) => {
    cpSync('example', world.path('example'), { recursive: true });
    world.write('package.json', { type: 'module' });
    symlinkSync(DIST, world.path('dist'));
    const { code, stdout } = await world.spawn(process.execPath, ['example/start.js']).done;
    expect(code).toBe(0);
    expect(stdout).toMatch(/scripted agent.*4 done.*stopped a leftover.*4 files changed.*--agent claude/s);
  });
});
