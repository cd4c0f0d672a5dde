import { once } from 'node:events';
import { constants } from 'node:os';
import { attempt } from '../errno.ts';
import { withDescendants } from '../lineage.ts';
import { drainPipes, pauseWhile } from '../pipes.ts';
import {
  type Exit,
  type Family,
  type Foreground,
  GONE,
  type Processes,
  type ProcessId,
  type Spawned,
  type SpawnRequest,
} from '../types.ts';
import { childProcess, processTable } from './table.ts';

const PARENT_CHECK_MS = 500;

export const portableProcesses: Processes = {
  guarantee: {
    name: 'best-effort',
    caveat:
      'On this system a process that has left its parent may be missed, and left running. ' +
      'Listening ports are not listed.',
  },
  identify,
  describe,
  describeInside: describe,
  signal({ pid, born }, ...signals) {
    if (rowOf(pid)?.born === born) for (const name of signals) attempt(() => process.kill(pid, name));
  },
  spawn,
  newTag: () => null,
  ownTag: () => null,
  remains: ({ main }) => lineageOf(main, false),
  descendants: (root) => lineageOf(root, false).census().members.slice(1),
  adoptOrphansOf: () => undefined,
  endWithParent(parent) {
    // Windows never changes a ppid, and elsewhere a dead parent answers signals until it is collected.
    const lives = () => process.ppid === parent && attempt(() => process.kill(parent, 0));
    setInterval(() => lives() || process.emit('SIGTERM'), PARENT_CHECK_MS);
  },
  watchFolder: () => () => [],
};

export const portableForeground: Foreground = {
  inheritedDescriptors: () => [],
  ownsTerminal: () => [0, 2].some(process.getBuiltinModule('node:tty').isatty),
  saveTerminal: () => () => {},
  exit: (code) => process.exit(code),
};

function rowOf(pid: number) {
  return processTable().find((row) => row.pid === pid);
}

function describe({ pid }: ProcessId) {
  return { pid, command: rowOf(pid)?.command ?? GONE, ports: [] };
}

function identify(pid: number): ProcessId | undefined {
  const row = rowOf(pid);
  return row && { pid, born: row.born };
}

async function spawn({ program, argv, cwd, env, attached, input, sinks }: SpawnRequest): Promise<Spawned> {
  const output = sinks ? 'pipe' : 'inherit';
  const stdin = attached ? 'inherit' : input === undefined ? 'ignore' : 'pipe';
  const detached = process.platform !== 'win32' && !(attached && portableForeground.ownsTerminal());
  const child = childProcess().spawn(program, argv.slice(1), {
    cwd,
    env,
    detached,
    stdio: [stdin, output, output],
    windowsHide: true,
  });
  const exited = new Promise<Exit>((resolve) => {
    child.once('exit', (exitCode, name) => resolve({ exitCode, signal: name && constants.signals[name] }));
  });
  await once(child, 'spawn');

  child.stdin?.on('error', () => {}).end(input);
  const pipes = (['stdout', 'stderr'] as const).flatMap((name) => {
    const pipe = child[name];
    return pipe?.on('data', (chunk: Buffer) => pauseWhile(pipe, sinks?.[name](chunk))) ?? [];
  });
  const pid = Number(child.pid);
  const main = identify(pid) ?? { pid, born: '' };
  return { main, exited, family: lineageOf(main, detached), drain: () => drainPipes(pipes) };
}

/** A process and all that were ever seen to descend from it. Only its starter may vouch for its group. */
function lineageOf(main: ProcessId | undefined, leadsGroup: boolean): Family {
  const known = new Map(main ? [[main.pid, main.born]] : []);
  return {
    census() {
      const members = withDescendants(
        processTable(),
        ({ pid, born, group }) => known.get(pid) === born || (leadsGroup && group === main?.pid),
      );
      for (const { pid, born } of members) known.set(pid, born);
      return { members, empty: members.length === 0 };
    },
  };
}
