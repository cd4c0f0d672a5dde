import { rmSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { withServices } from '../support/services.js';
import { test } from '../support/world.js';

function deployed(world, names, files = {}) {
  const builds = world.flag('builds');
  const one = (name) => {
    world.write(`${name}/main.sh`, 'echo ready; exec sleep 55');
    const build = `echo ${name} >> ${builds.path}; sh -n main.sh && touch built`;
    const copy = { from: name, to: `~/${name}`, build, passive: ['*.md'], ...files };
    return [
      name,
      { run: 'sh main.sh', ready: { log: 'ready' }, errors: { match: 'refused', class: 'fatal' }, files: copy },
    ];
  };
  const settings = Object.fromEntries(names.map(one));
  return { ...withServices(world, settings), settings, builds, at: (path) => join(world.env.HOME, path) };
}

const actions = ({ services }) => Object.fromEntries(services.map(({ name, action }) => [name, action]));

describe.concurrent('service sync', () => {
  test('restarts only what has changed and was meant to run, once', async ({ world }) => {
    const { run, at, builds } = deployed(world, ['edited', 'same', 'docs', 'stopped', 'never', 'failed']);
    world.write('edited/old/gone', '');
    world.write('failed/main.sh', 'echo refused');
    await run('up', 'edited', 'same', 'docs', 'stopped', 'failed');
    await run('down', 'stopped');
    const before = builds.lines().length;
    utimesSync(world.path('same/main.sh'), 0, 0);
    expect(await world.nightlane('service', 'sync')).toMatchObject({ code: 0, stdout: '', stderr: '' });

    for (const name of ['edited', 'stopped', 'never', 'failed'])
      world.write(`${name}/main.sh`, 'echo ready now; exec sleep 55');
    world.write('docs/deep/README.md', 'Words.');
    rmSync(world.path('edited/old'), { recursive: true });
    const all = (await Promise.all([run('sync'), run('sync')])).flatMap(({ services }) => services);
    const done = (action) => all.flatMap((each) => (each.action === action ? each.name : [])).sort();

    expect([done('restarted'), done('skipped')]).toEqual([
      ['edited', 'failed'],
      ['never', 'never'],
    ]);
    expect(builds.lines().slice(before).sort()).toEqual(['edited', 'failed', 'stopped']);
    const paths = ['docs/deep/README.md', 'edited/built', 'edited/old', 'never'];
    expect(paths.map((path) => world.has(at(path)))).toEqual([true, true, false, false]);
    expect((await run('status')).services.map(({ state, restarts }) => `${state} ${restarts}`)).toEqual([
      'up 1',
      'up 0',
      'up 0',
      'stopped 0',
      'stopped 0',
      'up 1',
    ]);
  });

  test('restarts nothing onto a failed build or copy, says so, and tries again', async ({ world }) => {
    const { run, status, at, settings } = deployed(world, ['web']);
    const { pid } = (await run('up')).web;
    world.write('web/main.sh', 'if then');
    for (const _ of [1, 2])
      expect(await world.nightlane('service', 'sync')).toMatchObject({
        code: 1,
        stderr: expect.stringMatching(/SYNC FAILED.*Syntax error/is),
      });
    expect([(await run('restart')).code, (await status('web')).needsPerson]).toEqual([1, true]);

    world.write('web/main.sh', 'echo ready; exec sleep 54');
    world.write('web/sub/file', '');
    world.write(at('web/sub'), 'a file in the way');
    expect((await run('sync')).web.error).toContain('copying');
    expect((await status('web')).pid).toBe(pid);
    rmSync(at('web/sub'));
    expect(actions(await run('sync'))).toEqual({ web: 'restarted' });

    withServices(world, { web: { ...settings.web, env: { NEW: 'yes' } } });
    expect((await run('sync')).web).toMatchObject({ action: 'restarted', built: false });
  });

  test('keeps the environment that up gave, and replaces a deployed link with a folder', async ({ world }) => {
    const { run, at } = deployed(world, ['web']);
    world.write('web/main.sh', 'echo "ready $TOKEN $(cat conf/a)"; exec sleep 55');
    symlinkSync(join(world.write('shared/a', 'one'), '..'), world.path('web/conf'));
    await world.start(['service', 'up'], { env: { TOKEN: 'abc' } }).done;
    rmSync(world.path('web/conf'));
    world.write('web/conf/a', 'one', 0o600);

    expect(actions(await run('sync'))).toEqual({ web: 'restarted' });
    expect((await run('logs')).entries.map(({ text }) => text)).toEqual(['ready abc one', 'ready abc one']);
    expect(statSync(at('web/conf/a')).mode & 0o777).toBe(0o600);
  });

  test('stops first a program that locks its files', async ({ world }) => {
    const pid = world.flag('pid');
    const { run } = deployed(world, ['web'], { stopFirst: true, build: `! kill -0 $(cat ${pid.path})` });
    world.write(pid.path, String((await run('up')).web.pid));
    world.write('web/new', '');
    expect(actions(await run('sync'))).toEqual({ web: 'restarted' });
  });
});
