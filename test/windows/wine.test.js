import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject } from 'vitest';
import { freePort } from '../support/services.js';
import { BIN, DIST, skipUnless, test, until } from '../support/world.js';

/* The Windows code, under Wine or on Windows itself. A grandchild is alive for as long as its port answers. */

const TOOLS = process.env.NIGHTLANE_TEST_WINDOWS ?? '/nowhere';
const isNative = process.platform === 'win32';
const canRun = isNative || (existsSync(join(TOOLS, 'node.exe')) && existsSync(join(BIN, 'wine')));
const root = join(inject('root'), 'windows');
const onWindows = (path) => (isNative ? path : `Z:${path.replaceAll('/', '\\')}`);
const wineEnv = {
  PATH: BIN,
  HOME: root,
  WINEPREFIX: join(root, 'prefix'),
  WINEDEBUG: '-all',
  LANG: 'C.UTF-8',
  WINEPATH: onWindows(TOOLS),
};
const cli = onWindows(join(isNative ? DIST : join(root, 'dist'), 'nightlane.cjs'));

const ESCAPE = `
  const [port, then] = process.argv.slice(2);
  const server = 'require("net").createServer((s) => s.destroy()).listen(' + port + ', "127.0.0.1", () => require("fs").writeFileSync("up-' + port + '", "")); setTimeout(process.exit, 55000)';
  require('child_process').spawn(process.execPath, ['-e', server], { detached: true, stdio: 'ignore' }).unref();
  const timer = setInterval(() => require('fs').existsSync('up-' + port) && then !== 'stay' && clearInterval(timer), 50);
  setTimeout(process.exit, 55000).unref();`;

beforeAll(() => {
  if (!canRun || isNative) return;
  mkdirSync(root);
  cpSync(DIST, join(root, 'dist'), { recursive: true });
  cpSync(join(TOOLS, 'koffi/node_modules'), join(root, 'node_modules'), { recursive: true });
  execFileSync('winecfg', ['-v', 'win10'], { env: wineEnv, stdio: 'ignore' });
}, 180_000);
afterAll(() => canRun && !isNative && execFileSync('wineserver', ['--wait'], { env: wineEnv }), 90_000);

function windows(world, skip) {
  skipUnless({ skip }, canRun, 'Wine or a Windows Node is not installed: see .ci/tools');
  world.write('escape.cjs', ESCAPE);
  let runs = 0;
  // To a file, since a Unix pipe gives a Windows Node EBADF.
  const node = async (...args) => {
    const file = join(world.root, `output-${runs++}`);
    const output = openSync(file, 'a');
    const [program, ...before] = isNative ? [process.execPath] : ['wine', join(TOOLS, 'node.exe')];
    const env = { ...(isNative ? process.env : wineEnv), NIGHTLANE_HOME: onWindows(join(world.root, 'windows-state')) };
    const [code] = await once(
      spawn(program, [...before, ...args], { cwd: world.dir, env, stdio: ['ignore', output, output] }),
      'exit',
    );
    return { code, output: readFileSync(file, 'utf8') };
  };
  const json = async (...args) => {
    const { output } = await node(cli, ...args, '--json');
    expect(output).toMatch(/^\{/);
    return JSON.parse(output);
  };
  const run = (lanes, ...options) => json('run', onWindows(world.plan(lanes, { defaults: { grace: 1 } })), ...options);
  return {
    node,
    json,
    run,
    nightlane: (...args) => node(cli, ...args),
    isUp: (port) => until(() => world.has(`up-${port}`)),
  };
}

const answers = (port) =>
  once(
    connect(port, '127.0.0.1').on('error', () => {}),
    'connect',
  ).then(
    () => true,
    () => false,
  );

describe('on Windows, no detached grandchild is left by', () => {
  test('exec', async ({ world, skip }) => {
    const port = await freePort(world);
    const { code } = await windows(world, skip).nightlane(
      'exec',
      '--grace',
      '1s',
      '--report',
      'job.json',
      '--',
      'node',
      'escape.cjs',
      port,
    );
    expect(JSON.parse(world.read('job.json'))).toMatchObject({
      guarantee: { name: 'job-object' },
      leftovers: [{ how: expect.not.stringMatching('failed') }],
    });
    expect([code, await answers(port)]).toEqual([0, false]);
  });

  test('a wave, or a deadline', async ({ world, skip }) => {
    const ports = [await freePort(world), await freePort(world)];
    const { lanes } = await windows(world, skip).run([
      { id: 'a', run: `node escape.cjs ${ports[0]} && echo "one & two"` },
      { id: 'b', needs: ['a'], run: 'type "%NIGHTLANE_NEEDS%\\a.md" > handed' },
      { id: 'late', run: `node escape.cjs ${ports[1]} stay`, deadline: 8 },
    ]);
    expect([lanes.map(({ state, cause }) => cause ?? state), world.read('handed').trim()]).toEqual([
      ['done', 'done', 'deadline'],
      '"one & two"',
    ]);
    expect([world.has(`up-${ports[1]}`), ...(await Promise.all(ports.map(answers)))]).toEqual([true, false, false]);
  });

  test('a stop, even after its conductor was killed', async ({ world, skip }) => {
    const { run, json, node, isUp } = windows(world, skip);
    const port = await freePort(world);
    const { conductor } = await run([{ id: 'a', run: `node escape.cjs ${port} stay` }], '--detach');
    await isUp(port);
    expect((await json('ps')).jobs[0].processes).toHaveLength(3);
    await node('-e', `process.kill(${conductor})`);
    await until(async () => ![conductor, undefined].includes((await json('status', 'plan')).conductor));
    expect([(await json('stop', 'plan')).lanes[0].cause, await answers(port)]).toEqual(['stopped', false]);
  });

  test('a killed keeper', async ({ world, skip }) => {
    const { run, json, node, isUp } = windows(world, skip);
    const port = await freePort(world);
    await run([{ id: 'a', run: `node escape.cjs ${port} stay` }], '--detach');
    await isUp(port);
    await node('-e', `process.kill(${(await json('ps')).jobs[0].keeper})`);
    await until(async () => !(await answers(port)));
    expect((await json('wait', 'plan')).lanes[0].cause).toBe('lost');
  });
});

describe('on Windows', () => {
  test("arguments reach the program behind npm's shim as they are", async ({ world, skip }) => {
    const { nightlane } = windows(world, skip);
    world.write(
      'tool.cmd',
      '@ECHO off\r\nSET "_prog=node"\r\nendLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "%_prog%"  "%dp0%\\lib\\tool.js" %*\r\n',
    );
    world.write('lib/tool.js', 'console.log(JSON.stringify(process.argv.slice(2)))');
    const words = ['a b', '"q" & echo no', '%PATH%', 'line\nbreak', 'back\\', '^!é', ''];
    expect(JSON.parse((await nightlane('exec', '--', '.\\tool', ...words)).output)).toEqual(words);
  });

  test('a batch file runs, and a line that cmd would cut is refused', async ({ world, skip }) => {
    const { nightlane, run } = windows(world, skip);
    world.write('own.cmd', '@echo %1\r\n@exit /b 3\r\n');
    expect(await nightlane('exec', '--', '.\\own', 'a & b')).toEqual({ code: 3, output: '"a & b"\r\n' });
    expect((await run([{ id: 'a', run: 'echo one\necho two' }])).lanes[0].reason).toContain('cmd takes one line');
  });

  test('a service is restarted and stopped, and doctor names the guarantee', async ({ world, skip }) => {
    const { json } = windows(world, skip);
    const port = await freePort(world);
    world.write('nightlane.yaml', {
      gate: { isolation: 'sandbox' },
      services: { web: { run: `node escape.cjs ${port} stay`, grace: 1 } },
    });
    for (const verb of ['up', 'restart']) expect((await json('service', verb)).services[0].state).toBe('up');
    await until(() => answers(port));
    await json('service', 'down');
    expect(await answers(port)).toBe(false);

    const { checks } = await json('doctor');
    expect(checks[0].detail).toContain('job-object');
    expect((await json('run', onWindows(world.plan([{ id: 'a', run: 'echo' }])))).error.hint).toContain(
      'container, vm or account',
    );
  });
});
