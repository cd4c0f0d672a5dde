import {
  CancellationScope,
  condition,
  continueAsNew,
  defineQuery,
  defineSignal,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import { firstProgress } from '../../lane/progress.ts';
import { eventFor } from '../../wave/core/intents.ts';
import { nextAlarm, schedule } from '../../wave/core/scheduler.ts';
import { laneState, type Phase } from '../../wave/core/state.ts';
import type { Briefing, News, Post, Report, WaveInput } from '../protocol.ts';
import { dispatch } from './dispatch.ts';
import { Ledger } from './ledger.ts';

/** Temporal takes 2 MB in one value. */
const LARGEST_RESULT = 1_000_000;

/** A conductor for a cluster: the same scheduler, with Temporal for its timers and workers for its lanes. */
export async function wave(input: WaveInput): Promise<News> {
  const ledger = new Ledger(input);
  const { state, tickets } = ledger;
  const scopes = new Map<string, CancellationScope>();
  let changes = 0;
  const changing =
    <T>(act: (message: T) => void) =>
    (message: T) => {
      act(message);
      changes++;
    };
  setHandler(
    defineSignal<[Post]>('post'),
    changing((post) => ledger.receive(post)),
  );
  setHandler(
    defineSignal<[Report]>('report'),
    changing((report) => ledger.hear(report)),
  );
  setHandler(defineQuery<Briefing, [string, number]>('brief'), (lane, ticket) => ledger.brief(lane, ticket));
  setHandler(defineQuery<News, [number]>('news'), (since) => ledger.news(since));

  const isLong = () => workflowInfo().historyLength > input.cluster.historyLength;
  for (;;) {
    // A running activity cannot be handed to the next run, so a long one starts no more and waits for those.
    if (isLong() && scopes.size === 0) return continueAsNew<typeof wave>({ ...input, ...ledger.carriedOver() });
    const actions = schedule(state.plan, state, ledger.outlook).filter(({ type }) => type !== 'start' || !isLong());
    const starts = new Map<string, { phase: Phase; isFirst: boolean }>();
    for (const action of actions) {
      if (action.type === 'start') {
        const { phase, progress } = laneState(state, action.lane.id);
        starts.set(action.lane.id, { phase, isFirst: progress === undefined });
      }
      // Where a resumed lane picks up depends on what its worker still has, and so is for the worker to say.
      ledger.append(eventFor(action, state, (lane, { progress }) => progress ?? firstProgress(lane)));
    }
    if (state.endedAt) return result(ledger, input);

    for (const lane of state.plan.lanes) {
      const { phase, stop } = laneState(state, lane.id);
      if (stop || (isLong() && !tickets.get(lane.id)?.isTaken)) scopes.get(lane.id)?.cancel();
      if (phase.name !== 'active' || scopes.has(lane.id) || isLong()) continue;
      const scope = new CancellationScope();
      scopes.set(lane.id, scope);
      void scope
        .run(() => dispatch(ledger, input, lane, starts.get(lane.id)))
        .then(changing(() => scopes.delete(lane.id)));
    }
    if (actions.length > 0) continue;
    const [seen, alarm] = [changes, nextAlarm(state.plan, state, Date.now(), Number.POSITIVE_INFINITY)];
    await (Number.isFinite(alarm) ? condition(() => changes > seen, alarm) : condition(() => changes > seen));
  }
}

/** The result can be read with no worker left to answer a query. */
function result(ledger: Ledger, input: WaveInput): News {
  const all = ledger.news(input.state.serial, Number.POSITIVE_INFINITY);
  return JSON.stringify(all).length < LARGEST_RESULT && !workflowInfo().continuedFromExecutionRunId
    ? all
    : ledger.news(-1);
}
