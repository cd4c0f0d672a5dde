import { findWave, projectWaves } from '../../wave/find.ts';
import { waveStatus } from '../../wave/status.ts';
import { type JsonOption, report } from '../print.ts';
import { renderWave, renderWaveList } from '../render/wave.ts';

export function status(name: string | undefined, options: JsonOption): void {
  if (name !== undefined) {
    report(waveStatus(findWave(process.cwd(), name)), options, renderWave);
    return;
  }
  const waves = projectWaves(process.cwd()).map((wave) => waveStatus(wave));
  report(
    { waves },
    options,
    () => renderWaveList(waves) || 'This project has no waves. Start one with: nightlane run PLAN',
  );
}
