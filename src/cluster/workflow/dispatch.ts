import {
  ActivityCancellationType,
  ActivityFailure,
  CancellationScope,
  proxyActivities,
  rootCause,
  TimeoutFailure,
} from '@temporalio/workflow';
import { firstProgress } from '../../lane/progress.ts';
import { type Failure, noted } from '../../lane/turn.ts';
import type { Lane } from '../../plan/plan.ts';
import { laneState, type Phase } from '../../wave/core/state.ts';
import { type Activities, DEFAULT_QUEUE, queueOfWorker, type Ticket, type WaveInput } from '../protocol.ts';
import type { Ledger } from './ledger.ts';

/** A lane that takes its workers down must not take them all. */
const MAX_TRIES = { silent: 5, failed: 3 };
/** The lane's own deadlines bound it. Temporal wants some figure. */
const LONGEST_LANE = '365 days';

/** Has workers run a lane until one brings it to an end. It returns early, with the lane still active, if it is cancelled with no stop. */
export async function dispatch(
  ledger: Ledger,
  input: WaveInput,
  lane: Lane,
  start?: { phase: Phase; isFirst: boolean },
): Promise<void> {
  const known = laneState(ledger.state, lane.id);
  const { heartbeat } = input.cluster;
  const end = (failure: Failure) =>
    ledger.append({ type: 'lane-ended', lane: lane.id, end: { state: 'failed', failure } });
  const tries = { silent: 0, failed: 0 };
  let own = start && known.progress?.worker;
  let { phase, isFirst = false } = start ?? {};
  let isRetry = !start;

  while (!known.stop && !CancellationScope.current().consideredCancelled) {
    const number = ledger.state.serial;
    ledger.tickets.set(lane.id, { number, isTaken: false });
    const { runLane } = proxyActivities<Activities>({
      taskQueue: own ? queueOfWorker(own) : (lane.queue ?? DEFAULT_QUEUE),
      scheduleToStartTimeout: own ? heartbeat : undefined,
      startToCloseTimeout: LONGEST_LANE,
      heartbeatTimeout: heartbeat,
      retry: { maximumAttempts: 1 },
      cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
      allowEagerDispatch: false,
    });
    try {
      const ticket: Ticket = {
        wave: input.name,
        cluster: input.cluster,
        number,
        lane: essentialsOf(lane),
        progress: known.progress,
        phase,
        isFirst,
        isRetry,
      };
      return ledger.append(...(await runLane(ticket)));
    } catch (error) {
      if (known.stop || CancellationScope.current().consideredCancelled) break;
      const timeout =
        error instanceof ActivityFailure && error.cause instanceof TimeoutFailure ? error.cause.timeoutType : undefined;
      const { isTaken } = ledger.tickets.get(lane.id) ?? {};
      const worker = isTaken || own ? `the worker ${known.progress?.worker}` : 'a worker';
      const kind = timeout ? 'silent' : 'failed';
      const reason = timeout ? `${worker} went silent` : `${worker} could not run it: ${rootCause(error)}`;
      if (++tries[kind] >= MAX_TRIES[kind]) return end({ cause: timeout ? 'lost' : 'spawn', reason });
      // This also gives the next ticket a higher number.
      ledger.append({
        type: 'lane-advanced',
        lane: lane.id,
        progress: known.progress ?? firstProgress(lane),
        aftermath: noted([`${reason}, so it was handed out again`]),
      });
      [own, isFirst, isRetry] = [undefined, false, isRetry || timeout !== 'SCHEDULE_TO_START'];
      if (isTaken) phase = undefined;
    } finally {
      ledger.release(lane.id);
    }
  }
  if (known.stop) end(known.stop);
}

function essentialsOf({ id, needs, place, follows, task }: Lane): Ticket['lane'] {
  return { id, needs, place, follows, followUp: follows && task.kind === 'agent' ? task.prompt : undefined };
}
