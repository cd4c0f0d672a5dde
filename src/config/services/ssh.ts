import { resolveUserPath } from '../paths.ts';
import type { ServiceSettings } from './schema.ts';

const OPTIONS = [
  'BatchMode=yes',
  'StrictHostKeyChecking=accept-new',
  'ServerAliveInterval=15',
  'ServerAliveCountMax=3',
  'ConnectTimeout=15',
  'ExitOnForwardFailure=yes',
  // Through a shared connection, the forward would belong to a process that is not ours.
  'ControlMaster=no',
  'ControlPath=none',
];

/** Only with -v does ssh say that a remote port is bound. The rest of what that prints is dropped. */
const CHATTER = String.raw`^(debug\d:|OpenSSH_|Authenticated to |Transferred: |Bytes per second)`;

const ERRORS = [
  {
    match: 'REMOTE HOST IDENTIFICATION HAS CHANGED|Host key verification failed',
    class: 'fatal',
    remedy: "If the host's key was meant to change, remove the old one with ssh-keygen -R HOST.",
  },
  { match: 'Identity file .* not accessible', class: 'fatal', remedy: 'Mend ssh.identity.' },
  {
    match: String.raw`Permission denied \(|Too many authentication failures`,
    class: 'fatal',
    remedy:
      'Authorise your key on the host, or name the right one in ssh.identity. One with a passphrase needs ssh-agent.',
  },
  {
    match: "Bad configuration option|Can't open user config file|^usage: ssh",
    class: 'fatal',
    remedy: 'Mend ssh.args, or your ssh configuration.',
  },
  {
    match: 'remote port forwarding failed',
    class: 'stuck',
    remedy:
      'Free the port on the host. An old session often holds it: ClientAliveInterval in its sshd_config ends those. Or the host forbids forwarding.',
  },
] as const;

/** One connection for each port, so that a port that is held does not take the others down. */
export function tunnelsOf(name: string, ssh: NonNullable<ServiceSettings['ssh']>, dir: string) {
  const { host, port, identity, args, remote, local } = ssh;
  const common = [
    // Of two values for an option, ssh takes the first.
    ...['ssh', ...args, '-N', '-T', '-v', ...OPTIONS.flatMap((option) => ['-o', option])],
    ...(port ? ['-p', String(port)] : []),
    ...(identity ? ['-i', resolveUserPath(dir, identity), '-o', 'IdentitiesOnly=yes'] : []),
  ];
  const forwards = [...remote.map((each) => ['-R', each] as const), ...local.map((each) => ['-L', each] as const)];
  return forwards.map(([flag, forward]) => {
    const [listen = '', ...rest] = forward.split(':');
    const target = rest.length > 1 ? rest.join(':') : `localhost:${rest[0] ?? listen}`;
    return {
      name: forwards.length > 1 ? `${name}-${listen}` : name,
      // With no address, ssh would be content to get only the IPv6 half of the port.
      run: [...common, flag, `127.0.0.1:${listen}:${target}`, '--', host],
      port: Number(listen),
      ready:
        flag === '-R' ? { log: `remote forward success for: listen (\\S+:)?${listen},` } : { port: Number(listen) },
      errors: ERRORS,
      chatter: CHATTER,
    };
  });
}
