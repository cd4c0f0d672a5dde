import { closeSync, openSync } from 'node:fs';
import type { OnReadOpts, Socket, SocketConstructorOpts } from 'node:net';
import { drainPipes, pauseWhile } from '../pipes.ts';
import type { Exit, Sink, Spawned, SpawnRequest } from '../types.ts';
import { libc, systemError } from './libc.ts';
import { posixSpawn } from './posix-spawn.ts';
import { readStat } from './proc.ts';
import { becomeSubreaper, reapedFamily } from './reaper.ts';
import { withTag } from './tag.ts';

const pipe2 = libc<[Int32Array, number]>('int pipe2(void *, int)');
const setsid = libc<[]>('int setsid()');
const O_CLOEXEC = 0x80000;

export async function spawn(request: SpawnRequest): Promise<Spawned> {
  const { attached, sinks } = request;
  const stdin = attached ? 0 : inputDescriptor(request.input);
  const outputs = sinks ? [outputPipe(sinks.stdout), outputPipe(sinks.stderr)] : [];
  const standard = [stdin, outputs[0]?.writeEnd ?? 1, outputs[1]?.writeEnd ?? 2];
  const descriptors = [
    ...standard.map((fd, index): [number, number] => [fd, index]),
    ...(attached?.descriptors ?? []).map((fd): [number, number] => [fd, fd]),
  ];

  becomeSubreaper();
  let onExit: (pid: number, exit: Exit) => void = () => {};
  let lastExit: Exit | undefined;
  const family = reapedFamily((pid, exit) => {
    lastExit = exit;
    onExit(pid, exit);
  });

  process.chdir(request.cwd);
  const pid = withTag(request.tag, () => posixSpawn({ ...request, descriptors, newSession: !attached }));
  process.chdir('/');
  // The command stays in the caller's group and session, for /dev/tty and Ctrl-Z. The keeper leaves them only
  // now, so that a kill of that whole group does not take it too.
  if (attached) setsid();
  for (const fd of standard) if (fd > 2) closeSync(fd);

  return {
    main: { pid, born: readStat(pid)?.born ?? '' },
    exited: new Promise((resolve) => {
      onExit = (reaped, exit) => reaped === pid && resolve(exit);
    }),
    family,
    lastExit: () => lastExit,
    drain: () => drainPipes(outputs.map(({ reader }) => reader)),
  };
}

function inputDescriptor(input: string | undefined): number {
  if (input === undefined) return openSync('/dev/null', 'r');
  const { readEnd, writeEnd } = pipe();
  // A command is free not to read its input.
  const writer = openSocket({ fd: writeEnd, readable: false }).on('error', () => {});
  writer.write(input, () => writer.destroy());
  return readEnd;
}

function outputPipe(sink: Sink): { writeEnd: number; reader: Socket } {
  const { readEnd, writeEnd } = pipe();
  // One buffer for all reads, so that memory stays flat however much is printed.
  const buffer = Buffer.allocUnsafe(65536);
  const callback = (length: number) => {
    const busy = sink(buffer.subarray(0, length));
    pauseWhile(reader, busy);
    return !busy;
  };
  const reader = openSocket({ fd: readEnd, writable: false, onread: { buffer, callback } }).resume();
  return { writeEnd, reader };
}

/** Loads `net` on demand: it costs a tenth of a keeper's start, and plain `exec` has no use for it. */
function openSocket(options: SocketConstructorOpts & { onread?: OnReadOpts }): Socket {
  return new (process.getBuiltinModule('node:net').Socket)(options);
}

/** A real pipe: /dev/stdout cannot be opened on the socket pairs that Node would make. */
function pipe(): { readEnd: number; writeEnd: number } {
  const ends = new Int32Array(2);
  if (pipe2(ends, O_CLOEXEC) !== 0) throw systemError('pipe2');
  return { readEnd: Number(ends[0]), writeEnd: Number(ends[1]) };
}
