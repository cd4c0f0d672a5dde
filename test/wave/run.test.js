import { describe, expect } from 'vitest';
import { withFakeClaude } from '../support/fake-agent.js';
import { unjudged } from '../support/waves.js';
import { isAlive, test, until, waitFor } from '../support/world.js';

describe.concurrent('a wave', () => {
  test("runs lanes in order, hands over messages, and skips a failed lane's dependents only", async ({ world }) => {
    const { code, state, branch, lane } = await world.run([
      { id: 'last', needs: ['first'], run: 'cp "$NIGHTLANE_NEEDS/first.md" got.txt; cat' },
      { id: 'first', run: 'echo hello' },
      { id: 'bad', run: 'echo why >&2; exit 3' },
      { id: 'child', needs: ['bad'], run: 'touch never' },
      { id: 'grandchild', needs: ['child', 'first'], run: 'touch never' },
    ]);

    expect({ code, state, branch }).toEqual({ code: 1, state: 'failed', branch: null });
    expect(world.read('got.txt')).toBe('hello\n');
    expect(lane.bad).toMatchObject({ state: 'failed', cause: 'exit', attempts: 1, stderr: 'why' });
    expect(lane.grandchild).toMatchObject({ state: 'skipped', cause: 'dependency' });
    expect(world.has('never')).toBe(false);
  });

  test('runs `parallel` lanes at a time, and a wait that times out is a status', async ({ world }) => {
    const [go, started] = [world.flag('go'), world.flag('started')];
    const lanes = ['a', 'b', 'c'].map((id) => ({ id, run: `echo ${id} >> ${started.path}; ${waitFor(go)}` }));
    expect(await world.run(lanes, { parallel: 2 }, '--detach')).toMatchObject({ code: 0, state: 'running' });
    await until(() => started.lines().length === 2);

    const waited = await world.json('wait', 'plan', '--timeout', '200ms');
    expect(waited.code).toBe(3);
    expect(waited.lanes.map(({ state }) => state)).toEqual(['running', 'running', 'waiting']);
    go.raise();
    expect(await world.wait()).toMatchObject({ code: 0, state: 'done' });
  });

  test('gives each way of ending its own cause', async ({ world }) => {
    world.write('nightlane.yaml', { agents: { broken: { argv: ['./broken'] } } });
    world.write('broken', '#!/no/such/interpreter\n', 0o755);
    const { lane } = await world.run([
      { id: 'deadline', run: 'sleep 50', deadline: '300ms' },
      { id: 'silence', run: 'sleep 50', silence: '300ms' },
      { id: 'crashed', run: 'kill -SEGV $$' },
      { id: 'spawn', agent: 'broken', prompt: 'Go.' },
      { id: 'acceptance', run: 'true', accept: ['true', 'false'] },
    ]);
    for (const [id, status] of Object.entries(lane)) expect(status).toMatchObject({ state: 'failed', cause: id });
  });

  test('takes a free name, and of several runs that race for one name exactly one wins', async ({ world }) => {
    world.commit();
    const plan = world.plan([{ id: 'a', run: 'true', in: 'worktree' }]);
    const race = (...args) => Promise.all([1, 2, 3].map(() => world.json('run', plan, ...args)));

    const named = await race('--wave', 'one');
    expect(named.map(({ code, error }) => [code, error?.code]).sort()).toEqual([
      [0, undefined],
      [2, 'name-taken'],
      [2, 'name-taken'],
    ]);
    world.git('branch', 'nightlane/plan-2');
    expect((await race()).map(({ wave }) => wave).sort()).toEqual(['plan', 'plan-3', 'plan-4']);
  });

  test('cannot be started from inside a lane, even with the marks cleared from its environment', async ({ world }) => {
    world.write('inner.yaml', { lanes: [{ id: 'x', run: 'touch inner' }] });
    const { lane } = await world.run([
      { id: 'a', run: unjudged(world, 'unset NIGHTLANE_LANE NIGHTLANE_WAVE; nightlane run inner.yaml') },
    ]);
    expect(lane.a.state).toBe('failed');
    expect(lane.a.stderr).toContain('a lane cannot start waves');
    expect(world.has('inner')).toBe(false);
  });

  test('may be one --prompt, which reaches the agent as text', async ({ world }) => {
    const agent = withFakeClaude(world, 'await begin(); await succeed();');
    const prompt = '--help $(touch pwned) "quoted"';
    expect(await world.json('run', `--prompt=${prompt}`, '--agent', 'claude')).toMatchObject({
      wave: 'prompt',
      state: 'done',
    });
    expect(agent.calls()[0].prompt).toBe(`Task:\n\n${prompt}\n`);
    expect(agent.calls()[0].args).toContain('dontAsk');
  });

  test("gives its lanes the caller's environment, and writes none of it to disk", async ({ world }) => {
    const plan = world.plan([{ id: 'a', run: 'echo "$SOME_TOKEN $NODE_OPTIONS $OWN" > seen', env: { OWN: 1 } }]);
    await world.start(['run', plan], { env: { SOME_TOKEN: 'hunter2-hunter2', NODE_OPTIONS: '--no-warnings' } }).done;
    expect(world.read('seen')).toBe('hunter2-hunter2 --no-warnings 1\n');
    expect((await world.spawn('grep', ['-r', 'hunter2', world.state]).done).code).toBe(1);
  });
});

describe.concurrent('stopping', () => {
  const sleeper = (pids) => `sleep 50 & echo $! >> ${pids.path}; wait`;

  test('a lane ends its processes and lets the rest go on; a wave leaves every unfinished lane stopped', async ({
    world,
  }) => {
    const [a, b] = [world.flag('a'), world.flag('b')];
    await world.run(
      [
        { id: 'a', run: sleeper(a) },
        { id: 'b', run: sleeper(b) },
        { id: 'c', needs: ['b'], run: 'true' },
      ],
      {},
      '--detach',
    );
    await until(() => a.lines().length + b.lines().length === 2);
    const alive = () => [a, b].map((flag) => isAlive(flag.lines()[0]));

    expect(await world.json('stop', 'plan/a')).toMatchObject({ code: 0, state: 'running' });
    expect(alive()).toEqual([false, true]);
    const { state, lanes } = await world.json('stop', 'plan');
    expect(alive()).toEqual([false, false]);
    expect([state, ...lanes.map(({ cause }) => cause)]).toEqual(['failed', 'stopped', 'stopped', 'stopped']);
    expect(lanes[1].leftovers).toEqual([{ pid: Number(b.lines()[0]), command: 'sleep 50', ports: [], how: 'closed' }]);
  });

  test.for([
    ['SIGINT', 'failed'],
    ['SIGHUP', 'running'],
    ['SIGKILL', 'running'],
  ])('`run` with %s leaves the wave %s', async ([signal, state], { world }) => {
    const pids = world.flag('pids');
    const run = world.start(['run', world.plan([{ id: 'a', run: sleeper(pids) }])], { detached: true });
    await until(() => pids.lines().length === 1);
    process.kill(-run.pid, signal);
    await run.done;
    expect((await world.status()).state).toBe(state);
    expect(isAlive(pids.lines()[0])).toBe(state === 'running');
  });
});

test.runIf(process.platform === 'linux')(
  "a memory ceiling counts all of a lane's processes together",
  async ({ world }) => {
    world.write('hog.cjs', 'globalThis.kept = Buffer.alloc(100e6, 1); setTimeout(() => {}, process.argv[2] * 1000);');
    const { lane } = await world.run(
      [
        { id: 'many', run: '(setsid node hog.cjs 50 &); node hog.cjs 50 & node hog.cjs 50' },
        { id: 'one', run: 'node hog.cjs 2' },
      ],
      { defaults: { memory: '250MB' } },
    );
    expect([lane.one.state, lane.many.cause, lane.many.reason]).toEqual([
      'done',
      'memory',
      expect.stringContaining('250 MB'),
    ]);
    expect((await world.json('ps')).jobs).toEqual([]);
  },
);

test('what will go wrong is said beforehand, and a resume says that it keeps the old settings', async ({ world }) => {
  world.commit({ 'uv.lock': '' });
  expect((await world.json('doctor')).checks).toContainEqual(
    expect.objectContaining({ name: 'setup', status: 'problem' }),
  );
  world.write('nightlane.yaml', { setup: false });
  const { notes, lane } = await world.run([
    { id: 'a', write: true, run: 'touch a', accept: [`${world.dir}/.venv/bin/python -m pytest`] },
  ]);
  expect(lane.a.cause).toBe('denied');
  expect(notes.join('\n')).toMatch(/committed nightlane.yaml.*the gate may refuse .*pytest.*confinement/s);
  world.write('nightlane.yaml', { setup: 'true' });
  expect((await world.json('resume', 'plan')).warnings).toEqual([expect.stringContaining('keeps its old settings')]);
});
