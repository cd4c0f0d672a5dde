import { NightlaneError } from '../store/errors.ts';
import type { WaveEvent } from './events.ts';
import { laneState, type WaveState } from './state.ts';

/** Refuses unless the lane's needs can be set to these. The client asks first, and the conductor again. */
export async function editOf(wave: string, state: WaveState, id: string, needs: string[]) {
  const { phase, progress } = laneState(state, id);
  if (progress || (phase.name !== 'waiting' && phase.name !== 'skipped')) {
    throw new NightlaneError(
      'usage',
      `${wave}/${id} has ${progress ? 'started' : 'been stopped'}, so its needs cannot change.`,
      'Only a lane that waits, or was skipped, can be edited.',
    );
  }
  // It brings the parsers of plans along, which a conductor and a `stop` otherwise do without.
  const { withNeeds } = await import('../plan/revise.ts');
  const { lanes, order } = withNeeds(state.plan, id, needs, `${wave}/${id}`);
  const changed = lanes.flatMap((lane, index) => {
    const { needs, place } = state.plan.lanes[index] ?? lane;
    return needs === lane.needs && place === lane.place ? [] : { id: lane.id, needs: lane.needs, place: lane.place };
  });
  return { type: 'edited', changed, order } satisfies Partial<WaveEvent>;
}

/** Refuses unless the lane's work has met a reviewer, and waits for a person's word. */
export function requireDisputed(wave: string, state: WaveState, id: string): void {
  const { phase, progress } = laneState(state, id);
  const isJudged = progress?.stage === 'review' || progress?.stage === 'arbitrate';
  if ((phase.name === 'held' || phase.name === 'failed') && isJudged) return;
  throw new NightlaneError(
    'usage',
    `${wave}/${id} is not held or failed by a review, so there is nothing to overrule.`,
    `A command that waits has an id of its own: nightlane approvals`,
  );
}
