import { existsSync } from 'node:fs';
import { errnoOf } from '../os/errno.ts';
import { processes } from '../os/index.ts';
import { tryLock } from '../os/lock.ts';
import { findProgram, programExists } from '../os/programs.ts';
import type { Exit, Spawned, SpawnRequest } from '../os/types.ts';
import { messageOf } from '../store/errors.ts';
import { Clocks } from './clocks.ts';
import type { ObserverFactory } from './observer.ts';
import {
  bareEnding,
  type Ending,
  type JobSpec,
  keeperLock,
  type RunningJob,
  readJob,
  stopFile,
  writeJob,
} from './record.ts';
import { closeJob, type OpenJob, openJob } from './registry.ts';
import { sinksFor } from './sinks.ts';
import { sweep } from './sweep.ts';

type Interruption = 'deadline' | 'silence' | 'stopped';

const WINDOWS_STOP_CHECK_MS = 250;
const EXIT_PATIENCE_MS = 1000;

/** The life of a keeper: claim the job, run it, stop what it leaves, record how it ended. */
export async function keep(spec: JobSpec, tag: string | null, observe: ObserverFactory): Promise<void> {
  let interrupt: (why: Interruption) => void = () => {};
  const interrupted = new Promise<Interruption>((resolve) => {
    interrupt = resolve;
  });
  const stop = () => interrupt('stopped');
  listenForStop(spec, stop);

  const job = claim(spec, tag);
  if (!job) return;
  if (existsSync(stopFile(spec.dir))) return void closeJob(spec.home, job, bareEnding('stopped'));

  const observer = await observe(spec, { stop });
  const clocks = new Clocks(spec.limits, interrupt);
  const newcomers = processes.watchFolder(spec.cwd);
  let spawned: Spawned;
  try {
    spawned = await start(spec, { tag, sinks: sinksFor(spec, clocks, observer) });
  } catch (error) {
    const failure = { code: errnoOf(error) ?? 'EINVAL', message: messageOf(error) };
    return void closeJob(spec.home, job, { ...bareEnding('spawn'), error: failure });
  }
  job.record.main = spawned.main;
  writeJob(job.dir, job.record);
  for (const name of ['SIGINT', 'SIGQUIT'] as const) process.on(name, () => processes.signal(spawned.main, name));

  const ending = await supervise(spawned, interrupted, spec.limits.grace);
  clocks.stop();
  await spawned.drain();
  observer?.end();
  const strangers = newcomers()
    .filter(({ pid }) => !ending.leftovers.some((leftover) => leftover.pid === pid))
    .map(processes.describe)
    .filter(({ command }) => !/^nightlane\b/.test(command));
  closeJob(spec.home, job, { ...ending, strangers });
}

function listenForStop({ dir, attached }: JobSpec, stop: () => void): void {
  process.on('SIGTERM', stop).on('SIGHUP', stop);
  if (attached) processes.endWithParent(attached.client);
  // Windows has no signal to ask with. Elsewhere the timer is only there to keep the event loop alive.
  const period = process.platform === 'win32' ? WINDOWS_STOP_CHECK_MS : 2 ** 30;
  setInterval(() => existsSync(stopFile(dir)) && stop(), period);
}

/** The record, tag included, is on disk before the command exists. The lock is held until this process dies. */
function claim(spec: JobSpec, tag: string | null): OpenJob | undefined {
  const { id, dir, command, cwd, limits, owner } = spec;
  if (!tryLock(keeperLock(dir)) || readJob(dir)) return undefined;
  const record: RunningJob = {
    id,
    state: 'running',
    command,
    cwd,
    limits,
    owner,
    guarantee: processes.guarantee,
    tag,
    parentTag: processes.ownTag(),
    keeper: processes.identify(process.pid) ?? { pid: process.pid, born: '' },
    startedAt: new Date().toISOString(),
  };
  openJob(spec.home, { dir, record });
  return { dir, record };
}

async function start(spec: JobSpec, rest: Pick<SpawnRequest, 'tag' | 'sinks'>): Promise<Spawned> {
  const { command: argv, cwd, env, attached, input } = spec;
  const [name = ''] = argv;
  const fail = (code: string, message: string) => Object.assign(new Error(message), { code });
  if (!existsSync(cwd)) throw fail('ENOTDIR', `the folder ${cwd} does not exist`);
  const program = findProgram(name, env, cwd);
  if (!program) {
    throw programExists(name, env, cwd)
      ? fail('EACCES', `${name} is not executable`)
      : fail('ENOENT', `${name} was not found`);
  }
  try {
    return await processes.spawn({ program, argv, cwd, env, attached, input, ...rest });
  } catch (error) {
    const code = errnoOf(error) ?? 'EINVAL';
    const reasons: Record<string, string> = {
      ENOENT: 'its interpreter is missing',
      E2BIG: 'the command line is too long',
    };
    throw fail(code, `${name} could not be started: ${reasons[code] ?? messageOf(error)}`);
  }
}

/** A job ends when its command exits, never when its output does. */
async function supervise(spawned: Spawned, interrupted: Promise<Interruption>, graceMs: number): Promise<Ending> {
  const first = await Promise.race([spawned.exited, interrupted]);
  const leftovers = await sweep(spawned.family, graceMs, spawned.main);
  const unseen = new Promise<Exit>((resolve) =>
    setTimeout(resolve, EXIT_PATIENCE_MS, { exitCode: null, signal: null }),
  );
  const exit = await Promise.race([spawned.exited, unseen]);
  const outcome = typeof first === 'string' ? first : exit.signal === null ? 'exit' : 'crashed';
  return { outcome, ...exit, leftovers, strangers: [] };
}
