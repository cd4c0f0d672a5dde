import { NightlaneError } from '../../store/errors.ts';
import * as control from '../../wave/control.ts';
import { findTarget, findWave } from '../../wave/find.ts';
import { refuseInsideLane } from '../../wave/nesting.ts';
import { type JsonOption, report } from '../print.ts';
import { renderWave, renderWaveList } from '../render/wave.ts';
import { watchWave } from '../watch.ts';

export async function wait(name: string, options: JsonOption & { timeout?: number }): Promise<void> {
  await watchWave(findWave(process.cwd(), name), options);
}

export async function stop(target: string, options: JsonOption): Promise<void> {
  report(await control.stop(findTarget(process.cwd(), target)), options, renderWave);
}

export async function edit(target: string, options: JsonOption & { needs: string[] }): Promise<void> {
  refuseInsideLane('change a wave', 'Say what you need in your final message.');
  const { wave, lane } = findTarget(process.cwd(), target);
  if (!lane)
    throw new NightlaneError(
      'usage',
      'Name the lane to edit.',
      `For example: nightlane edit ${wave.name}/LANE --needs a,b`,
    );
  const needs = options.needs.flatMap((ids) => ids.split(/[\s,]+/)).filter(Boolean);
  report(await control.edit(wave, lane.id, needs), options, renderWave);
}

export async function resume(target: string | undefined, options: JsonOption & { note?: string }): Promise<void> {
  refuseInsideLane();
  if (target !== undefined) {
    return report(await control.resume(findTarget(process.cwd(), target), options.note), options, renderWave);
  }
  if (options.note !== undefined) {
    throw new NightlaneError(
      'usage',
      '--note needs a wave or a lane.',
      'For example: nightlane resume tidy/fix --note "..."',
    );
  }
  const waves = await control.resumeInterrupted();
  report(
    { waves },
    options,
    () => renderWaveList(waves) || 'No wave is interrupted. To try failed work again, name its wave.',
  );
}
