import { describe, expect } from 'vitest';
import { bash, exec, killBoth, needLinux, numberIn, records, STAY, startedJob } from '../support/jobs.js';
import { isAlive, test, until } from '../support/world.js';

const SERVER = `
  const server = require('net').createServer().listen(0, '127.0.0.1', () => {
    require('fs').writeFileSync('port', String(server.address().port));
  });
  setTimeout(process.exit, 50_000);`;
const waitFor = (file) => `for i in $(seq 2000); do [ -s ${file} ] && break; sleep 0.02; done`;

describe.concurrent('what a job leaves', () => {
  test('is recorded with its pid, command, ports and how it went', async ({ world, skip }) => {
    needLinux({ skip });
    world.write('server.cjs', SERVER);
    const script = `node server.cjs & echo $! >server; trap '' TERM; sleep 49 & echo $! >deaf; ${waitFor('port')}`;
    const { code, stderr, job } = await exec(world, script, ['--grace', '1s']).ended;
    const [server, deaf, port] = ['server', 'deaf', 'port'].map((file) => Number(world.read(file)));
    expect(job.leftovers).toEqual([
      { pid: server, command: 'node server.cjs', ports: [port], how: 'closed' },
      { pid: deaf, command: 'sleep 49', ports: [], how: 'forced' },
    ]);
    expect(stderr).toContain(`stopped a leftover: ${server} node server.cjs (listening on ${port})`);
    expect({ code, alive: [server, deaf].filter(isAlive) }).toEqual({ code: 0, alive: [] });
  });

  test('does not include a stranger in its folder, who is reported and left alone', async ({ world, skip }) => {
    needLinux({ skip });
    const old = world.spawn('sleep', ['48']);
    const client = exec(world, waitFor('go'));
    await startedJob(world);
    const stranger = world.spawn('sleep', ['47']);
    world.spawn('sleep', ['46'], { cwd: world.root });
    world.write('go', 'go');
    const { stderr, job } = await client.ended;
    expect(job).toMatchObject({ leftovers: [], strangers: [{ pid: stranger.pid, command: 'sleep 47' }] });
    expect(stderr).toContain('left alone');
    expect([old.pid, stranger.pid].map(isAlive)).toEqual([true, true]);
  });

  test('does not include a child that exec inherited from its shell', async ({ world, skip }) => {
    needLinux({ skip });
    const script = `sleep 50 >/dev/null 2>&1 & echo $! >sibling; exec nightlane exec -- sh -c '${STAY}'`;
    const done = bash(world, script);
    const [{ keeper }, pid, sibling] = [
      await startedJob(world),
      await numberIn(world, 'pid'),
      await numberIn(world, 'sibling'),
    ];
    process.kill(keeper.pid, 'SIGKILL');
    expect(await done).toMatchObject({ code: 125, stderr: expect.stringContaining('lost its keeper') });
    expect([pid, sibling].map(isAlive)).toEqual([false, true]);
    process.kill(sibling);
  });
});

describe.concurrent('a job inside a job', () => {
  const nested = (world, script) => exec(world, `nightlane exec -- sh ${world.write('inner.sh', script)}; :`);
  const bothStarted = (world) => until(() => records(world).filter(({ main }) => main).length === 2 && records(world));

  test('ends with it, and is asked only once', async ({ world, skip }) => {
    needLinux({ skip });
    const client = nested(world, `trap 'sleep 0.5 && echo tidied; exit' TERM; sleep 50 & echo $$ >pid; wait`);
    await numberIn(world, 'pid');
    client.kill('SIGTERM');
    expect((await client.ended).stdout).toBe('tidied\n');
    const [outer, inner] = records(world);
    expect([outer, inner]).toMatchObject([{ outcome: 'stopped' }, { outcome: 'stopped', parentTag: outer.tag }]);
  });

  test('is recovered with it when both keepers and both clients are killed', async ({ world, skip }) => {
    needLinux({ skip });
    const client = nested(world, `(setsid env -i sh -c '${STAY}' &); exec sleep 50`);
    const pid = await numberIn(world, 'pid');
    const [outer, inner] = await bothStarted(world);
    const innerClient = Number(inner.id.split('-').at(-1));
    await killBoth(client, outer);
    process.kill(innerClient, 'SIGSTOP');
    for (const each of [inner.keeper.pid, innerClient]) process.kill(each, 'SIGKILL');
    expect(isAlive(pid)).toBe(true);

    await world.nightlane('exec', '--', 'true');
    expect([pid, inner.main.pid, outer.main.pid].filter(isAlive)).toEqual([]);
    expect(records(world).map(({ outcome }) => outcome)).toEqual(['lost', 'lost', 'exit']);
  });
});

describe.concurrent('ps', () => {
  test('lists a live job with its processes and ports, from any folder, and no job that ended', async ({
    world,
    skip,
  }) => {
    needLinux({ skip });
    world.write('server.cjs', SERVER);
    const client = exec(world, 'node server.cjs; :');
    const port = await numberIn(world, 'port');
    const { jobs } = JSON.parse((await world.start(['ps', '--json'], { cwd: '/' }).done).stdout);
    const processes = [{ command: 'sh -c node server.cjs; :' }, { command: 'node server.cjs', ports: [port] }];
    expect(jobs).toMatchObject([{ state: 'running', cwd: world.dir, processes }]);
    expect((await world.nightlane('ps')).stdout).toContain(`node server.cjs (listening on ${port})`);

    client.kill('SIGTERM');
    await client.ended;
    expect(await world.nightlane('ps')).toMatchObject({ code: 0, stdout: 'No live jobs.\n' });
  });

  test('shows a lost job and changes nothing', async ({ world, skip }) => {
    needLinux({ skip });
    const client = exec(world, STAY);
    const pid = await numberIn(world, 'pid');
    await killBoth(client, await startedJob(world));
    expect((await world.json('ps')).jobs).toMatchObject([{ state: 'lost', processes: [{ pid }] }]);
    expect(isAlive(pid)).toBe(true);

    await world.nightlane('exec', '--', 'true');
    expect(records(world)[0]).toMatchObject({ outcome: 'lost', leftovers: [{ pid, how: 'closed' }] });
  });
});
