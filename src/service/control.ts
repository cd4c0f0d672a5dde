import { setTimeout as pause } from 'node:timers/promises';
import { formatDuration } from '../config/duration.ts';
import { hasCrew, startCrew } from '../job/crew.ts';
import { hasKeeper } from '../job/record.ts';
import { recoverJob } from '../job/recover.ts';
import { stopJob } from '../job/run.ts';
import { processes } from '../os/index.ts';
import { awaitLock } from '../os/lock.ts';
import { Changes } from '../store/changes.ts';
import { writeRecord } from '../store/files.ts';
import { makeFolder } from '../store/home.ts';
import type { Entry } from './catalog.ts';
import { readDeployment } from './deploy/record.ts';
import { changeState, type Order, readOrder, readState, servicePaths } from './state.ts';
import { type ServiceStatus, serviceStatus } from './status.ts';

const STOP_CHECK_MS = 10;
/** Lets a run's own timeout come first, since that knows the reason. */
const VERDICT_MS = 1500;

/** One change to a service at a time, so that two at once start one process. */
export async function inControl<T>({ dir }: Entry, change: () => Promise<T>): Promise<T> {
  const lock = await awaitLock(servicePaths(makeFolder(dir)).controlLock);
  try {
    return await change();
  } finally {
    lock.release();
  }
}

/** Starts a supervisor, with this process's environment. The service must have been halted. */
export function launch(home: string, entry: Entry, { isRestart = false } = {}): void {
  const { dir, service, project } = entry;
  const { runs, stuck } = readState(dir);
  changeState(dir, { state: 'starting', runs: isRestart ? runs : 0, failures: stuck, lastExit: undefined });
  const revision = service.files && readDeployment(home, service.files).revision;
  writeOrder(dir, { wanted: 'up', project, service, revision });
  startCrew('supervisor', entry);
}

/** Returns once the supervisor and every process of the service are seen gone. */
export async function halt(home: string, entry: Entry, wanted: Exclude<Order['wanted'], 'up'>): Promise<void> {
  const { dir, service, project } = entry;
  writeOrder(dir, { ...(readOrder(dir) ?? { project, service }), wanted });
  const run = () => servicePaths(dir).run(readState(dir).run);
  // The supervisor would do this too, if there is one and it is not paused.
  if (hasKeeper(run())) stopJob(run());
  const supervisor = hasCrew(entry) && processes.identify(readState(dir).supervisor ?? 0);
  if (supervisor && processes.describe(supervisor).command.startsWith('nightlane supervisor'))
    processes.signal(supervisor, 'SIGCONT');
  while (hasCrew(entry) || hasKeeper(run())) await pause(STOP_CHECK_MS);
  if (readState(dir).isOpen && makeFolder(run())) {
    // A keeper that a dead supervisor launched may still be on its way.
    stopJob(run());
    await recoverJob(home, run());
  }
  changeState(dir, { state: 'stopped', isOpen: false, retryAt: undefined, waitsFor: undefined });
}

/** Why the service has not come up in time. Undefined once it is up. `onSetback` hears of each failed run. */
export async function whyNotUp(entry: Entry, timeoutMs?: number, onSetback?: (status: ServiceStatus) => void) {
  const patience = timeoutMs ?? entry.service.ready.timeout;
  const end = performance.now() + patience + (timeoutMs === undefined ? VERDICT_MS : 0);
  const changes = new Changes(entry.dir, (file) => file === 'state.json');
  try {
    for (let told: string | undefined; ; await changes.next(Math.min(end - performance.now(), 500))) {
      const status = serviceStatus(entry);
      const { state, reason, lastExit } = status;
      if (state === 'up') return undefined;
      if (state === 'fatal') return reason;
      if (status.interrupted) return 'its supervisor keeps dying; read supervisor.log beside its log';
      if (readOrder(entry.dir)?.wanted === 'down') return 'it was stopped';
      if (performance.now() >= end) {
        const why = reason ?? lastExit?.reason;
        return why?.startsWith('it was not ready')
          ? why
          : `it was not ready within ${formatDuration(patience)}${why ? `: ${why}` : ''}`;
      }
      if (status.retryAt && lastExit?.at !== told) onSetback?.(status);
      told = status.retryAt ? lastExit?.at : told;
    }
  } finally {
    changes.close();
  }
}

function writeOrder(dir: string, order: Order): void {
  writeRecord(servicePaths(dir).order, order, { durable: true });
}
