import type { Lane, Plan } from '../plan/plan.ts';
import { laneState, type WaveState } from './state.ts';

const LONGEST_STEM = 48;

/** The next lane that an arbiter has asked for, and that is not in the plan yet. */
export function nextFollowUp(plan: Plan, state: WaveState): Lane | undefined {
  for (const lane of plan.lanes) {
    const tasks = lane.arbiter && laneState(state, lane.id).progress?.followUps;
    const prompt = tasks?.[plan.lanes.filter(({ follows }) => follows === lane.id).length];
    const troupe = lane.task.kind === 'agent' ? lane.task : lane.review;
    if (!prompt || !troupe) continue;
    return {
      ...lane,
      id: freeId(`${lane.id.slice(0, LONGEST_STEM)}-follow-up`, state),
      follows: lane.id,
      needs: [lane.id],
      task: { kind: 'agent', agent: troupe.agent, fallback: troupe.fallback, prompt },
      // With an arbiter of its own, one follow-up could lead to the next without end.
      arbiter: undefined,
    };
  }
  return undefined;
}

function freeId(stem: string, state: WaveState, number = 1): string {
  const id = number === 1 ? stem : `${stem}-${number}`;
  return state.lanes.has(id) ? freeId(stem, state, number + 1) : id;
}
