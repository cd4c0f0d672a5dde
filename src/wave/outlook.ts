import { Account, type Standing } from '../agents/account.ts';
import { readDigest } from '../agents/digest.ts';
import { lanePaths } from '../lane/paths.ts';
import { currentAgent } from '../lane/progress.ts';
import { type Conversation, withConversation } from '../lane/recovery/dialogue.ts';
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
    spent: (lane) => spentOn(conversationsOf(wave, lane, laneState(state, lane.id))),
    isSpending(lane) {
      const { progress } = laneState(state, lane.id);
      if (lane.task.kind !== 'agent' || !progress) return false;
      return (
        progress.stage === 'prepare' ||
        (progress.stage === 'work' && !runningCall(wave, lane, laneState(state, lane.id))?.ending)
      );
    },
  };
}

/** The journal hears of a call only when it ends. Until then, the call's own folder has the news. */
export function conversationsOf(wave: Wave, lane: Lane, state: LaneState): Conversation[] {
  const { progress } = state;
  const digest = runningCall(wave, lane, state);
  if (!progress || !digest || lane.task.kind !== 'agent') return progress?.dialogue.conversations ?? [];
  const { session, usage, replied = false } = digest;
  return withConversation(progress.dialogue, { agent: currentAgent(lane.task, progress).name, session, usage, replied })
    .conversations;
}

function runningCall(wave: Wave, { id, task }: Lane, { phase, progress }: LaneState) {
  const isCalling = task.kind === 'agent' && phase.name === 'active' && progress?.stage === 'work';
  return isCalling ? readDigest(lanePaths(wave.dir, id).job(progress)) : undefined;
}
