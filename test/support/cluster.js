import { join } from 'node:path';
import { freePort } from './services.js';
import { needPrograms, until } from './world.js';

const LIFETIME_MS = 58_000;

/** A real Temporal server on loopback, a bare remote, and workers that each have a state folder of their own. */
export async function startCluster(world, skip, config = {}) {
  needPrograms({ skip }, 'temporal');
  const port = await freePort(world);
  world.env.TEMPORAL_ADDRESS = `127.0.0.1:${port}`;
  const limited = { timeout: LIFETIME_MS, killSignal: 'SIGKILL' };
  const startServer = async () => {
    const args = ['--headless', '--ip', '127.0.0.1', '--port', port, '--db-filename', join(world.root, 'temporal.db')];
    const server = world.spawn('temporal', ['server', 'start-dev', ...args], limited);
    await until(() => /Server:/.test(server.seen.stdout));
    return server;
  };
  const settings = world.has('nightlane.yaml') ? JSON.parse(world.read('nightlane.yaml')) : {};
  world.commit({ 'nightlane.yaml': { ...settings, cluster: { heartbeat: '4s', ...config } } });
  const remote = join(world.root, 'remote.git');
  world.git('init', '-q', '--bare', remote);
  world.git('remote', 'add', 'origin', remote);

  let count = 0;
  const startWorker = async (options = [], env = {}) => {
    const own = { NIGHTLANE_HOME: join(world.root, `worker-${++count}`), ...env };
    const worker = world.start(['worker', ...options], { env: own, cwd: world.root, ...limited });
    const [, name] = await until(
      () =>
        /The worker (\S+) runs/.exec(worker.seen.stdout) ??
        (worker.exitCode !== null && Promise.reject(new Error(worker.seen.stderr))),
    );
    const jobs = async () => JSON.parse((await world.start(['ps', '--json'], { env: own }).done).stdout).jobs;
    return Object.assign(worker, { name, jobs });
  };
  const onRemote = (...args) => world.git('--git-dir', remote, ...args);
  const history = async (workflow) =>
    (await world.spawn('temporal', ['workflow', 'show', '-w', workflow, '-o', 'json']).done).stdout;
  return { server: await startServer(), startServer, startWorker, onRemote, history };
}
