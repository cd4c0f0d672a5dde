import { Account, type Standing } from '../agents/account.ts';
import { readDigest } from '../agents/digest.ts';
import { lanePaths } from '../lane/paths.ts';
import type { Progress } from '../lane/progress.ts';
import { withConversation } from '../lane/recovery/dialogue.ts';
import { agentOf, conversationsIn, partAt } from '../lane/roles.ts';
import type { Lane } from '../plan/plan.ts';
import { type Spent, spentOn } from './meter.ts';
import { type LaneState, laneState, type WaveState } from './state.ts';
import { type Wave, wavePaths } from './wave.ts';

/** What the scheduler needs to know that is not in the journal. */
export interface Outlook {
  now: number;
  standing(agent: string): Standing;
  /** The running call included. */
  spent(lane: Lane): Spent;
  /** Whether an active lane's agent is at work, or about to be. */
  isSpending(lane: Lane): boolean;
}

export function look(wave: Wave, state: WaveState): Outlook {
  const now = Date.now();
  const standings = new Map<string, Standing>();
  return {
    now,
    standing(agent) {
      const standing = standings.get(agent) ?? new Account(wavePaths(wave.dir).home, agent).read(now).standing;
      standings.set(agent, standing);
      return standing;
    },
    spent: (lane) => spentOn(conversationsIn(progressNow(wave, lane, laneState(state, lane.id)))),
    isSpending(lane) {
      const known = laneState(state, lane.id);
      if (known.progress?.stage === 'prepare') return lane.task.kind === 'agent';
      return partAt(lane, known.progress) !== undefined && !runningCall(wave, lane, known)?.digest.ending;
    },
  };
}

/** The journal hears of a call only when it ends. Until then, the call's own folder has the news. */
export function progressNow(wave: Wave, lane: Lane, state: LaneState): Progress | undefined {
  const call = runningCall(wave, lane, state);
  if (!call || !state.progress) return state.progress;
  const { part, digest } = call;
  const { session, usage, replied = false } = digest;
  const dialogue = withConversation(part.dialogue, { agent: agentOf(part).name, session, usage, replied });
  return { ...state.progress, [part.field]: dialogue };
}

function runningCall(wave: Wave, lane: Lane, { phase, progress }: LaneState) {
  const part = phase.name === 'active' ? partAt(lane, progress) : undefined;
  const digest = part && progress && readDigest(lanePaths(wave.dir, lane.id).job(progress));
  return part && digest && { part, digest };
}
