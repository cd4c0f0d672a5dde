import { symlinkSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { bash, exec, needLinux, numberIn, records, STAY } from '../support/jobs.js';
import { test } from '../support/world.js';

describe.concurrent('exit codes', () => {
  test.for([
    ['exit 0', 0, { outcome: 'exit', exitCode: 0, signal: null }],
    ['exit 7', 7, { outcome: 'exit', exitCode: 7 }],
    ['kill -KILL $$', 137, { outcome: 'crashed', exitCode: null, signal: 9 }],
    ['kill -PIPE $$', 141, { outcome: 'crashed', signal: 13 }],
  ])('`%s` gives %i and no remark', async ([script, code, job], { world }) => {
    expect(await exec(world, script).ended).toMatchObject({ code, job, stdout: '', stderr: '' });
  });

  test('a real-time signal gives 128+n', async ({ world, skip }) => {
    needLinux({ skip });
    expect(await exec(world, 'kill -40 $$').ended).toMatchObject({ code: 168, job: { signal: 40 } });
  });

  test.for([
    ['no-such-program', 127, 'was not found'],
    ['./not-executable', 126, 'is not executable'],
    ['./no-interpreter', 127, 'its interpreter is missing'],
  ])('%s gives %i', async ([program, code, cause], { world }) => {
    world.write('not-executable', 'true\n');
    world.write('no-interpreter', '#!/no/such/shell\n', 0o755);
    expect(await world.nightlane('exec', '--', program)).toMatchObject({
      code,
      stderr: expect.stringContaining(cause),
    });
    expect(records(world)).toMatchObject([{ outcome: 'spawn' }]);
  });

  test.for([
    ['--deadline', 'soon'],
    ['--report', 'missing/report.json'],
    ['--report', '.'],
  ])('%s %s gives 125 and starts nothing', async (flags, { world }) => {
    const { code, stderr } = await world.nightlane('exec', ...flags, '--', 'touch', 'ran');
    expect({ code, ran: world.has('ran') }).toEqual({ code: 125, ran: false });
    expect(stderr).toContain(flags[1]);
  });

  test('SIGINT reaches the command, and its death by it is raised again', async ({ world }) => {
    const client = exec(world, STAY);
    await numberIn(world, 'pid');
    client.kill('SIGINT');
    expect(await client.ended).toMatchObject({ signal: 'SIGINT', job: { outcome: 'crashed', signal: 2 } });
  });
});

describe.concurrent('descriptors', () => {
  test.for([[[]], [['--silence', '1m']]])(
    'stdin, stdout and stderr pass through with %j',
    async ([flags], { world }) => {
      const input = Array.from({ length: 100_000 }, (_, line) => `é${line}\n`).join('');
      const { stdout, stderr } = await exec(world, 'cat; echo aside >&2', flags, { input }).ended;
      expect({ intact: stdout === input, stderr }).toEqual({ intact: true, stderr: 'aside\n' });
    },
  );

  test.for(['', '3>/dev/null', '4>a 9>b', '3< <(:) 4<&3', '15>a 16>b 17>c 40>d 200>e'])(
    'the command has just the descriptors of its caller: %s',
    async (redirections, { world, skip }) => {
      needLinux({ skip });
      const list = `ls /proc/self/fd ${redirections} | xargs`;
      const [direct, kept] = (await bash(world, `${list}; nightlane exec -- ${list}`)).stdout.split('\n');
      expect(direct).toMatch(/^0 1 /);
      expect(kept).toBe(direct);
    },
  );

  test('a further descriptor leads where the caller pointed it', async ({ world, skip }) => {
    needLinux({ skip });
    await bash(world, `nightlane exec -- sh -c 'echo three >&3; echo five >&5' 3>a 5>b`);
    expect([world.read('a'), world.read('b')]).toEqual(['three\n', 'five\n']);
  });

  test.for(['', '--silence 1m'])(
    'a shared pipe stays blocking, during and after exec %s',
    async (flags, { world, skip }) => {
      needLinux({ skip });
      const show = 'grep flags /proc/self/fdinfo/3';
      const script = `{ ${show}; nightlane exec ${flags} -- sh -c 'sleep 50 & ${show}'; ${show}; } 2>&1 3>&1 | cat`;
      const [before, ...rest] = (await bash(world, script)).stdout.trimEnd().split('\n');
      expect(rest).toEqual([before, expect.stringContaining('stopped a leftover'), before]);
    },
  );

  test('a reader that leaves breaks the pipe, also through --silence', async ({ world, skip }) => {
    needLinux({ skip });
    const { stdout } = await bash(world, 'set -o pipefail; nightlane exec --silence 1m -- yes | head -n 1; echo $?');
    expect(stdout).toBe('y\n141\n');
  });
});

describe.concurrent('environment', () => {
  test("the command gets the caller's, whole and with nothing added", async ({ world }) => {
    const env = { NODE_OPTIONS: '--no-warnings', EMPTY: '', ODD: 'a=b "é"', PWD: world.dir };
    const { stdout } = await world.start(['exec', '--', 'env'], { env }).done;
    const expected = Object.entries({ ...world.env, ...env }).map((pair) => pair.join('='));
    expect(stdout.trimEnd().split('\n').sort()).toEqual(expected.sort());
  });

  test('NODE_OPTIONS reaches the job and not the keeper', async ({ world }) => {
    const preload = world.write('preload.cjs', 'console.log(process.argv[1] ?? "the job")');
    const env = { NODE_OPTIONS: `--require ${preload}` };
    const { stdout } = await world.start(['exec', '--', 'node', '-e', '0'], { env }).done;
    expect(stdout.trimEnd().split('\n')).toEqual([expect.stringContaining('nightlane.cjs'), 'the job']);
  });

  test('a stale PWD is corrected, and one that leads here through a link is kept', async ({ world }) => {
    const link = `${world.root}/link`;
    symlinkSync(world.dir, link);
    const seen = async (PWD) => (await world.start(['exec', '--', 'printenv', 'PWD'], { env: { PWD } }).done).stdout;
    expect([await seen('/'), await seen(link)]).toEqual([`${world.dir}\n`, `${link}\n`]);
  });

  test('arguments arrive as they are, even those that look like options of ours', async ({ world }) => {
    const words = ['', 'a b', '$HOME', '--help', '--deadline', '--', 'é\n'];
    const { stdout } = await world.nightlane('exec', '--', 'printf', '[%s]', ...words);
    expect(stdout).toBe(words.map((word) => `[${word}]`).join(''));
  });

  test('the record does not hold it', async ({ world }) => {
    const { job } = await exec(world, 'true', [], { env: { TOKEN: 'dummy-value' } }).ended;
    expect(job).toMatchObject({ format: 1, state: 'ended', command: ['sh', '-c', 'true'], cwd: world.dir });
    expect(records(world)).toEqual([job]);
    expect(JSON.stringify(job)).not.toContain('dummy-value');
  });
});
