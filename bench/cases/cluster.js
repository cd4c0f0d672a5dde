import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { until } from '../measure.js';
import { CLI, onPath } from '../scratch.js';

const [LANES, SLOTS, SLEEP_SECONDS] = [200, 5, 5];

export default async function cluster(scratch) {
  const temporal = onPath('temporal');
  if (!temporal) throw new Error('temporal is not on the PATH: .ci/tools installs it');
  const lanes = Array.from({ length: LANES }, (_, index) => ({ id: `l${index}`, run: `sleep ${SLEEP_SECONDS}` }));
  scratch.write('plan.json', JSON.stringify({ parallel: LANES, lanes }));
  scratch.commit();
  scratch.git('init', '-q', '--bare', '../remote.git');
  scratch.git('remote', 'add', 'origin', join(scratch.root, 'remote.git'));

  const port = await freePort();
  scratch.env.TEMPORAL_ADDRESS = `127.0.0.1:${port}`;
  const server = await start(
    temporal,
    ['server', 'start-dev', '--headless', '--ip', '127.0.0.1', '--port', port],
    scratch.env,
    /Server:/,
  );
  try {
    const seconds = {};
    for (const count of [4, 2, 1]) seconds[count] = await timeOn(count, scratch);
    const share = (count) => (100 * seconds[1]) / seconds[count] / count;
    return {
      what: `${LANES} sleeping lanes on 2 and 4 workers, at worst`,
      value: 100 - Math.min(share(2), share(4)),
      limit: 20,
      unit: '% short of the ideal speed-up',
      detail: [1, 2, 4]
        .map((count) => `${count}: ${seconds[count].toFixed(1)} s, ${share(count).toFixed(0)}%`)
        .join('; '),
    };
  } finally {
    await server.end();
  }
}

async function timeOn(count, scratch) {
  const workers = await Promise.all(
    Array.from({ length: count }, (_, index) => {
      const env = { ...scratch.env, NIGHTLANE_HOME: join(scratch.root, `worker-${count}-${index}`) };
      return start(process.execPath, [CLI, 'worker', '--slots', `${SLOTS}`], env, /The worker \S+ runs/);
    }),
  );
  try {
    const began = performance.now();
    execFileSync(process.execPath, [CLI, 'run', 'plan.json', '--cluster'], {
      cwd: scratch.dir,
      env: scratch.env,
      stdio: 'ignore',
    });
    return (performance.now() - began) / 1000;
  } finally {
    await Promise.all(workers.map(({ end }) => end()));
  }
}

async function start(program, args, env, ready) {
  const child = spawn(program, args, { env, stdio: ['ignore', 'pipe', 'ignore'] });
  const ended = once(child, 'exit');
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  await until(() => ready.test(output));
  return { end: () => child.kill() && ended };
}

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return `${port}`;
}
