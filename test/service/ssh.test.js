import { execFileSync } from 'node:child_process';
import { chmodSync, chownSync, realpathSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { expect } from 'vitest';
import { answerAt, freePort, holdPort, withServices } from '../support/services.js';
import { BIN, needPrograms, test, until } from '../support/world.js';

/** Not nobody, whose account systemd reports as locked. */
const DAEMON_UID = 1;

/** A real sshd on loopback, with keys and settings of its own. As root it would need a user and a folder of the system's. */
async function startHost(world) {
  const isRoot = process.getuid() === 0;
  const key = (name) => {
    const path = join(world.root, name);
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', path], { env: world.env });
    if (isRoot && name.startsWith('host')) chownSync(path, DAEMON_UID, DAEMON_UID);
    return path;
  };
  chmodSync(world.root, 0o755);
  const [port, identity, usual] = [await freePort(world), key('user'), key('host')];
  const options = [
    `ListenAddress=127.0.0.1:${port}`,
    `AuthorizedKeysFile=${identity}.pub`,
    'StrictModes=no',
    'UsePAM=no',
    'PidFile=none',
  ];
  const start = async (hostKey = usual) => {
    const sshd = [
      realpathSync(join(BIN, 'sshd')),
      '-D',
      '-e',
      '-f',
      '/dev/null',
      '-h',
      hostKey,
      ...options.map((each) => `-o${each}`),
    ];
    const unprivileged = isRoot ? ['setpriv', `--reuid=${DAEMON_UID}`, `--regid=${DAEMON_UID}`, '--clear-groups'] : [];
    // As a job, so that stopping it ends its sessions too.
    const server = world.start(['exec', '--deadline', '55s', '--', ...unprivileged, ...sshd]);
    await until(() => server.seen.stderr.includes('Server listening'));
    return () => server.kill('SIGTERM') && server.done;
  };
  const args = ['-F', '/dev/null', '-o', `UserKnownHostsFile=${join(world.root, 'known')}`, '-o', 'IdentityAgent=none'];
  return { start, key, ssh: { host: `${isRoot ? 'daemon' : userInfo().username}@127.0.0.1`, port, identity, args } };
}

test("a tunnel survives its host's restart, marks a held port, and is fatal on a wrong or changed key", async ({
  world,
  skip,
}) => {
  needPrograms({ skip }, 'sshd', 'ssh', 'setpriv');
  const { start, key, ssh } = await startHost(world);
  let stop = await start();
  const [web, remote, local] = [await freePort(world), await freePort(world), await freePort(world)];
  const quick = { backoff: '200ms', stuckBackoff: '50ms', stuckAfter: 3, provenAfter: '300ms' };
  const { run, reaches } = withServices(world, {
    web: { run: 'ANSWER=hello node server.cjs', port: web },
    tunnel: { ssh: { ...ssh, remote: `${remote}:127.0.0.1:${web}`, local: `${local}:127.0.0.1:${web}` }, ...quick },
    stranger: { ssh: { ...ssh, identity: key('wrong'), remote }, ...quick },
  });
  const [reverse, forward] = [`tunnel-${remote}`, `tunnel-${local}`];
  expect((await run('up', 'web', 'tunnel', '--timeout', '15s')).services.flatMap(({ error }) => error ?? [])).toEqual(
    [],
  );
  expect([await answerAt(remote), await answerAt(local)]).toEqual(['hello', 'hello']);
  expect((await run('up', 'stranger')).stranger).toMatchObject({
    state: 'fatal',
    error: expect.stringContaining('Permission denied'),
  });

  await stop();
  await reaches(reverse, ({ lastExit }) => lastExit?.class === 'transient' && lastExit.reason.includes('refused'));
  const release = await holdPort(remote);
  stop = await start();
  expect((await reaches(reverse, ({ marker }) => marker)).marker.reason).toContain('remote port forwarding failed');
  await reaches(forward, ({ state }) => state === 'up');
  await release();
  await reaches(reverse, ({ state, marker }) => state === 'up' && !marker);
  expect([await answerAt(remote), await answerAt(local)]).toEqual(['hello', 'hello']);

  const settings = JSON.parse(world.read('nightlane.yaml'));
  settings.services.tunnel.ssh.local = null;
  world.write('nightlane.yaml', settings);
  expect((await run('sync', 'tunnel')).services.map(({ action }) => action)).toEqual([
    'stopped',
    'stopped',
    'restarted',
  ]);

  await stop();
  stop = await start(key('host2'));
  expect((await reaches('tunnel', ({ state }) => state === 'fatal')).marker.remedy).toContain('ssh-keygen -R');
  await stop();
});
