import { setTimeout as pause } from 'node:timers/promises';
import { attend } from '../../gate/asking/audience.ts';
import { giveAnswer, questionsFolder, unansweredQuestions } from '../../gate/asking/questions.ts';
import { branchTip } from '../../git/refs.ts';
import type { LaneContext } from '../../lane/context.ts';
import type { Progress } from '../../lane/progress.ts';
import { isSpoken, partAt } from '../../lane/roles.ts';
import { runLane } from '../../lane/run.ts';
import type { Lock } from '../../os/lock.ts';
import { makeFolder } from '../../store/home.ts';
import { holdReason } from '../../wave/approvals.ts';
import { laneGit, laneSurroundings } from '../../wave/conduct/lane-context.ts';
import { callNow } from '../../wave/conduct/outlook.ts';
import { eventOfTurn } from '../../wave/core/intents.ts';
import { spentIn } from '../../wave/core/meter.ts';
import type { LaneEvent, Ticket } from '../protocol.ts';
import type { Line } from './line.ts';
import { Parcel, Superseded } from './parcel.ts';
import type { Site } from './site.ts';
import { takeUp } from './take-up.ts';

const [TICK_MS, MERGE_TURN_MS] = [2000, 150];
const VOID = { cause: 'stopped', reason: new Superseded().message };
/** One for each wave, since a lock is this process's whichever lane took it. */
const audiences = new Map<string, Lock | undefined>();

export interface Assignment {
  site: Site;
  ticket: Ticket;
  line: Line;
  worker: string;
  /** Aborted with the failure to end on. */
  stopper: AbortController;
}

/** Runs a lane with the very code that a conductor does. Only where its news and its branch go is different. */
export async function runOnWorker({ site, ticket, line, worker, stopper }: Assignment): Promise<LaneEvent[]> {
  const { wave, depot } = site;
  const lane = site.lane(ticket.lane);
  const parcel = new Parcel(site, ticket);
  makeFolder(questionsFolder(wave.dir));
  let progress = await takeUp(site, ticket, parcel, worker);
  let held: string | undefined;
  let hasEnded = false;

  const refresh = async () => {
    const { stop, answers, isAttended } = await line.refresh();
    if (stop) stopper.abort(stop);
    const open = unansweredQuestions(wave.dir).filter(
      (question) => question.lane === lane.id && question.step === progress.step,
    );
    for (const { question, outcome, by } of answers)
      if (open.some(({ id }) => id === question)) giveAnswer(wave.dir, question, { outcome, by });
    if (isSpoken(progress.stage)) hold(open.map(holdReason)[0]);
    if (!isAttended) audiences.get(wave.dir)?.release();
    audiences.set(wave.dir, isAttended ? (audiences.get(wave.dir) ?? attend(wave.dir)) : undefined);
  };
  const hold = (reason?: string) => {
    if (reason !== held) line.tell({ type: 'lane-held', lane: lane.id, reason });
    held = reason;
  };
  const git = laneGit(wave);
  const context: LaneContext = {
    ...laneSurroundings(wave),
    lane,
    hold,
    signal: stopper.signal,
    client: process.pid,
    git: git && {
      ...git,
      async tip() {
        await depot.fetch(`refs/heads/${git.branch}`);
        const tip = await branchTip(depot.place, git.branch);
        // Whatever has landed in that has been reported by now.
        if (lane.write) await refresh();
        return tip;
      },
      async land(from, to) {
        await refresh();
        stopper.signal.throwIfAborted();
        return parcel.send(progress, [{ ref: `refs/heads/${git.branch}`, from, to }]);
      },
    },
    barrier: (agent) => new Map(line.briefing.barred).get(agent) ?? line.briefing.overBudget,
    costLeft: () => line.briefing.costLeft,
    mergers: () => line.briefing.mergers.map(({ commit, ...which }) => ({ ...site.lane(which), commit })),
    ancestors: () => new Set(line.briefing.ancestors),
    async queueToMerge() {
      line.wantsToMerge = true;
      for (await refresh(); !line.briefing.mayMerge && !stopper.signal.aborted; await refresh())
        await pause(MERGE_TURN_MS);
      return () => {
        line.wantsToMerge = false;
      };
    },
    async record(next: Progress, { end, aftermath }) {
      if (stopper.signal.reason === VOID) throw new Superseded();
      const isNewWork = next.commit !== progress.commit;
      [progress, held, hasEnded, line.spent] = [next, undefined, end !== undefined, undefined];
      // The workflow hears of nothing that another worker could not fetch.
      if (end || isNewWork) await parcel.send(next);
      line.tell(eventOfTurn(lane.id, next, { end, aftermath }));
      if (!end && (partAt(lane, next) || wave.policy.mode === 'confirm')) await refresh();
    },
  };

  const tick = async () => {
    const call = callNow(wave, lane, progress);
    if (call && (lane.budget ?? wave.plan.budget)) line.spent = { ...spentIn([call]), isOver: call.isOver };
    await parcel.sendNews(progress);
    if (!hasEnded) await refresh();
  };
  const over = new AbortController();
  void (async () => {
    while (await pause(TICK_MS, !hasEnded, { signal: over.signal }).catch(() => false))
      await tick().catch((error) => error instanceof Superseded && !hasEnded && stopper.abort(VOID));
  })();
  try {
    line.tell({ type: 'lane-advanced', lane: lane.id, progress });
    await refresh();
    await runLane(context, progress);
    return await line.rest();
  } finally {
    over.abort();
  }
}

export function voidTicket(stopper: AbortController): void {
  stopper.abort(VOID);
}
