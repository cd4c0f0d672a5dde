import type { Plan } from '../plan/plan.ts';
import type { WaveEvent } from './events.ts';
import type { Request } from './inbox.ts';
import { hasEnded, laneState, type WaveState } from './state.ts';

/** The one event that answers a request. `cutOff` holds the lanes that died along with the last conductor. */
export function answer(id: string, request: Request, plan: Plan, state: WaveState, cutOff: string[]): WaveEvent {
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
