import { Account } from '../agents/account.ts';
import { currentAgent } from '../lane/progress.ts';
import { isLimit } from '../lane/recovery/policy.ts';
import type { Plan } from '../plan/plan.ts';
import type { WaveEvent } from './events.ts';
import { discard, pending, type Request } from './inbox.ts';
import type { Journal } from './journal.ts';
import { hasEnded, laneState, type WaveState } from './state.ts';
import { type Wave, wavePaths } from './wave.ts';

/** `cutOff` holds the lanes that died along with the last conductor. */
export async function answerRequests(wave: Wave, journal: Journal, cutOff: string[]): Promise<void> {
  const { state } = journal;
  for (const { id, request } of pending(wave)) {
    if (request.type === 'resume' && request.replaces === process.pid) return;
    if (request.type === 'resume') await cutCooldownsShort(wave, state, request.lane);
    if (!state.answered.has(id)) journal.append(answer(id, request, wave.plan, state, cutOff));
    discard(wave, id);
  }
}

function answer(id: string, request: Request, plan: Plan, state: WaveState, cutOff: string[]): WaveEvent {
  const named = request.type === 'recover' ? cutOff : request.lane ? [request.lane] : [...state.lanes.keys()];
  if (request.type === 'stop') {
    return { type: 'stopped', request: id, lanes: named.filter((lane) => !hasEnded(laneState(state, lane))) };
  }
  const note = request.type === 'resume' ? request.note : undefined;
  return { type: 'resumed', request: id, lanes: toReopen(plan, state, named), note };
}

/** Those of the named lanes that have failed or stand by, and the lanes that were skipped for their sake alone. */
export function toReopen(plan: Plan, state: WaveState, named: string[]): string[] {
  const phaseOf = (id: string) => laneState(state, id).phase.name;
  const reopened = new Set(named.filter((id) => phaseOf(id) === 'failed' || phaseOf(id) === 'standby'));
  const mayRun = (id: string) => reopened.has(id) || (phaseOf(id) !== 'failed' && phaseOf(id) !== 'skipped');
  for (const { id, needs } of plan.order.flatMap((index) => plan.lanes[index] ?? [])) {
    if (phaseOf(id) === 'skipped' && needs.every(mayRun)) reopened.add(id);
  }
  return [...reopened];
}

/** `resume` means now, whatever the account's cooldown says. */
async function cutCooldownsShort(wave: Wave, state: WaveState, only: string | undefined): Promise<void> {
  for (const { id, task } of wave.plan.lanes.filter((lane) => only === undefined || lane.id === only)) {
    const { phase, progress } = laneState(state, id);
    if (task.kind !== 'agent' || !('failure' in phase) || !isLimit(phase.failure.cause)) continue;
    await new Account(wavePaths(wave.dir).home, currentAgent(task, progress).name).cutShort();
  }
}
