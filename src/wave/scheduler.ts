import type { Lane, Plan } from '../plan/plan.ts';
import { hasEnded, laneState, type WaveState } from './state.ts';

export type Action =
  | { type: 'start'; lane: Lane }
  | { type: 'skip'; lane: Lane; need: string }
  /** `cancel` ends a lane that is not running. `interrupt` asks a running one to end itself. */
  | { type: 'cancel' | 'interrupt'; lane: Lane }
  | { type: 'end' };

/** What to do next. Pure: the same state always gives the same actions. */
export function schedule(plan: Plan, state: WaveState): Action[] {
  const lanes = [...state.lanes.values()];
  if (lanes.every(hasEnded)) return state.endedAt ? [] : [{ type: 'end' }];

  const actions: Action[] = [];
  const broken = new Set<string>();
  let slots = plan.parallel - lanes.filter(({ phase }) => phase.name === 'active').length;
  for (const lane of plan.order.flatMap((index) => plan.lanes[index] ?? [])) {
    const { phase, stopRequested } = laneState(state, lane.id);
    if (phase.name === 'failed' || phase.name === 'skipped') broken.add(lane.id);
    if (phase.name === 'active' && stopRequested) actions.push({ type: 'interrupt', lane });
    if (phase.name !== 'waiting') continue;

    const need = lane.needs.find((id) => broken.has(id));
    if (stopRequested || need) {
      actions.push(need && !stopRequested ? { type: 'skip', lane, need } : { type: 'cancel', lane });
      broken.add(lane.id);
    } else if (slots > 0 && lane.needs.every((id) => laneState(state, id).phase.name === 'done')) {
      actions.push({ type: 'start', lane });
      slots--;
    }
  }
  return actions;
}
