import type { Places } from '../places.ts';

export type WaveView = ReturnType<typeof waveView>;

export function waveView(places: Places, at: { project: string; wave: string }) {
  const { status, timeline, wave } = places.wave(at.project, at.wave);
  return {
    project: places.project(at.project),
    status,
    timeline,
    approach: wave.plan.approach,
    budget: wave.plan.budget,
  };
}
