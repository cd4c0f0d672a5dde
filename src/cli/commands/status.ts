import { findWave, projectWaves } from '../../wave/find.ts';
import { waveStatus } from '../../wave/read/status.ts';
import { type JsonOption, report } from '../print.ts';
import { renderWave, renderWaveList } from '../render/wave.ts';

export async function status(name: string | undefined, options: JsonOption): Promise<void> {
  const cwd = process.cwd();
  if (name !== undefined) return report(waveStatus(findWave(cwd, name)), options, renderWave);

  const [{ checkStatus }, { renderCheckStatus }] = await Promise.all([
    import('../../proof/status.ts'),
    import('../render/check.ts'),
  ]);
  const waves = projectWaves(cwd).map((wave) => waveStatus(wave));
  const checks = await checkStatus(cwd);
  const list = renderWaveList(waves) || 'This project has no waves. Start one with: nightlane run PLAN';
  report({ waves, ...checks }, options, () => [list, renderCheckStatus(checks)].filter(Boolean).join('\n\n'));
}
