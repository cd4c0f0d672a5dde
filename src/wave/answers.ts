import { Account } from '../agents/account.ts';
import { isLimit } from '../lane/recovery/policy.ts';
import { agentOf, currentPart } from '../lane/roles.ts';
import type { Plan } from '../plan/plan.ts';
import { NightlaneError } from '../store/errors.ts';
import { revised } from './apply.ts';
import { editOf, requireDisputed } from './edits.ts';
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
    try {
      if (!state.answered.has(id)) journal.append(await answer(wave.name, id, request, state, cutOff));
    } catch (error) {
      if (!(error instanceof NightlaneError) || !error.isUsage) throw error;
      journal.append({ type: 'refused', request: id, message: error.message, hint: error.hint });
    }
    discard(wave, id);
  }
}

async function answer(
  wave: string,
  id: string,
  request: Request,
  state: WaveState,
  cutOff: string[],
): Promise<WaveEvent> {
  const named = (lane?: string) => (lane ? [lane] : [...state.lanes.keys()]);
  const resumed = (lanes: string[]) => ({ type: 'resumed', request: id, lanes: toReopen(state, lanes) }) as const;
  switch (request.type) {
    case 'stop':
      return {
        type: 'stopped',
        request: id,
        lanes: named(request.lane).filter((lane) => !hasEnded(laneState(state, lane))),
      };
    case 'recover':
      return resumed(cutOff);
    case 'resume':
      return { ...resumed(named(request.lane)), note: request.note };
    case 'approve':
      requireDisputed(wave, state, request.lane);
      return { ...resumed([request.lane]), approvedBy: request.by };
    case 'recall':
      return { type: 'resumed', request: id, lanes: [request.lane], feedback: request.feedback };
    case 'add':
      return { type: 'added', request: id, added: request.lane };
    case 'edit': {
      const edit = await editOf(wave, state, request.lane, request.needs);
      return { ...edit, request: id, released: toReopen(state, [], revised(state.plan, edit)) };
    }
  }
}

/** Those of the named lanes that have failed or wait on something, and the lanes that were skipped for their sake. */
export function toReopen(state: WaveState, named: string[], plan: Plan = state.plan): string[] {
  const phaseOf = (id: string) => laneState(state, id).phase.name;
  const reopened = new Set(named.filter((id) => ['failed', 'standby', 'held'].includes(phaseOf(id))));
  const mayRun = (id: string) => reopened.has(id) || (phaseOf(id) !== 'failed' && phaseOf(id) !== 'skipped');
  for (const { id, needs } of plan.order.flatMap((index) => plan.lanes[index] ?? [])) {
    if (phaseOf(id) === 'skipped' && needs.every(mayRun)) reopened.add(id);
  }
  return [...reopened];
}

/** `resume` means now, whatever the account's cooldown says. */
async function cutCooldownsShort(wave: Wave, state: WaveState, only: string | undefined): Promise<void> {
  for (const lane of state.plan.lanes.filter(({ id }) => only === undefined || id === only)) {
    const { phase, progress } = laneState(state, lane.id);
    const part = currentPart(lane, progress);
    if (part && 'failure' in phase && isLimit(phase.failure.cause))
      await new Account(wavePaths(wave.dir).home, agentOf(part).name).cutShort();
  }
}
