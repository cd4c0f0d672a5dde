import type { Environment } from '../types.ts';
import { errnoName, libc, systemError } from './libc.ts';

type Strings = (string | null)[];

const spawn = libc<[Int32Array, string, Buffer, Buffer, Strings, Strings]>(
  'int posix_spawn(void *, const char *, void *, void *, const char **, const char **)',
);
const initActions = libc<[Buffer]>('int posix_spawn_file_actions_init(void *)');
const addDup2 = libc<[Buffer, number, number]>('int posix_spawn_file_actions_adddup2(void *, int, int)');
const initAttributes = libc<[Buffer]>('int posix_spawnattr_init(void *)');
const setFlags = libc<[Buffer, number]>('int posix_spawnattr_setflags(void *, short)');
const setDefaultSignals = libc<[Buffer, Buffer]>('int posix_spawnattr_setsigdefault(void *, void *)');

const SETSIGDEF = 0x04;
const SETSIGMASK = 0x08;
const SETSID = 0x80;
/** Larger than these opaque structures are in any C library. */
const OPAQUE_BYTES = 1024;

export interface PosixSpawn {
  program: string;
  argv: string[];
  env: Environment;
  /** Pairs of our descriptor and the child's. Node marks all of its own close-on-exec, even stdout. */
  descriptors: [number, number][];
  newSession: boolean;
}

/** Used instead of `child_process`, which reports death by a real-time signal as exit 0. */
export function posixSpawn(request: PosixSpawn): number {
  const { program, argv, env, descriptors, newSession } = request;
  const actions = Buffer.alloc(OPAQUE_BYTES);
  initActions(actions);
  for (const [ours, theirs] of descriptors) addDup2(actions, ours, theirs);

  const attributes = Buffer.alloc(OPAQUE_BYTES);
  initAttributes(attributes);
  // Node ignores SIGPIPE, and the child would inherit that.
  setDefaultSignals(attributes, Buffer.alloc(128, 0xff));
  setFlags(attributes, SETSIGDEF | SETSIGMASK | (newSession ? SETSID : 0));

  const variables = Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));
  const pid = new Int32Array(1);
  const errno = spawn(pid, program, actions, attributes, [...argv, null], [...variables, null]);
  if (errno === 0) return Number(pid[0]);

  const code = errnoName(errno);
  if (code !== 'ENOEXEC' || program === '/bin/sh') throw systemError('posix_spawn', code);
  // As in a shell, an executable with no #! line is a shell script.
  return posixSpawn({ ...request, program: '/bin/sh', argv: ['sh', program, ...argv.slice(1)] });
}
