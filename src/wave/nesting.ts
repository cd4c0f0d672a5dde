import { enclosingLane } from '../job/list.ts';
import { NightlaneError } from '../store/errors.ts';
import { realHome } from '../store/home.ts';

export function refuseInsideLane(
  action = 'start waves of its own',
  hint = 'Add the work to the plan as further lanes.',
): void {
  const { NIGHTLANE_WAVE: wave, NIGHTLANE_LANE: lane } = process.env;
  const owner = lane ? { wave, lane } : enclosingLane(realHome());
  if (!owner) return;
  throw new NightlaneError(
    'nested-wave',
    `This is the lane ${owner.wave}/${owner.lane}, and a lane cannot ${action}.`,
    hint,
  );
}
