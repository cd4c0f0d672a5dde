import { waitForWave } from '../control.ts';
import { refuseInsideLane } from '../nesting.ts';
import type { WaveStatus } from '../read/status.ts';
import type { Wave } from '../wave.ts';
import { createWave } from './create.ts';
import { draftWave, type WaveRequest } from './draft.ts';

/** Validates a plan and starts its wave, which outlives this process. */
export async function startWave(request: WaveRequest): Promise<{ wave: Wave; status: WaveStatus }> {
  refuseInsideLane();
  const wave = await createWave(await draftWave(request));
  return { wave, status: await onceConducted(wave) };
}

/** Only a conductor that has posted its sentinel can be left alone. */
export function onceConducted(wave: Wave): Promise<WaveStatus> {
  return waitForWave(wave, { until: ({ conductor }) => conductor !== undefined });
}
