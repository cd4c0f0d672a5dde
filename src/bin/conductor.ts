import { serve } from '../job/sentinel.ts';
import { keepAwake } from '../os/awake.ts';
import { conduct } from '../wave/conduct/conductor.ts';
import { readWave } from '../wave/wave.ts';

void serve('conductor', async (dir, lock) => {
  const wave = readWave(dir);
  const allowSleep = wave?.keepAwake ? keepAwake(`nightlane is running the wave ${wave.name}`) : undefined;
  if (wave?.cluster) await (await import('../cluster/client/mirror.ts')).mirror(wave, wave.cluster);
  else if (wave) await conduct(wave, lock);
  await allowSleep?.();
});
