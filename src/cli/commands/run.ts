import { NightlaneError } from '../../store/errors.ts';
import { sweepDaily } from '../../upkeep/gc/daily.ts';
import { post } from '../../wave/inbox.ts';
import { refuseInsideLane } from '../../wave/nesting.ts';
import { createWave } from '../../wave/start/create.ts';
import { draftWave, type WaveRequest } from '../../wave/start/draft.ts';
import { previewWave } from '../../wave/start/preview.ts';
import { onceConducted } from '../../wave/start/start.ts';
import type { Wave } from '../../wave/wave.ts';
import { type JsonOption, report, warn } from '../print.ts';
import { renderPreview } from '../render/preview.ts';
import { renderStarted } from '../render/wave.ts';
import { watchWave } from '../watch.ts';

interface RunOptions extends JsonOption {
  prompt?: string;
  write?: boolean;
  agent?: string;
  wave?: string;
  base?: string;
  detach?: boolean;
  dryRun?: boolean;
  cluster?: boolean;
}

export async function run(plan: string | undefined, options: RunOptions): Promise<void> {
  const { agent, wave: name, base } = options;
  if (!options.dryRun) refuseInsideLane();
  const draft = await draftWave({
    cwd: process.cwd(),
    work: workOf(plan, options),
    agent,
    name,
    base,
    onCluster: options.cluster,
  });
  if (options.dryRun) return report(await previewWave(draft), options, renderPreview);

  const ready = options.cluster ? await (await import('../../cluster/client/submit.ts')).submit(draft) : draft;
  const creation = createWave(ready, { attended: !options.detach });
  stopOnInterrupt(creation);
  const wave = await creation;
  sweepDaily(wave.project);
  if (!options.json) for (const note of wave.notes) warn(note);
  if (!options.detach) return watchWave(wave, options);
  if (!options.json && wave.policy.mode === 'confirm' && !wave.notify)
    warn('The gate asks before every command, and denies it if nobody is there. Keep a page of nightlane board open.');
  report(await onceConducted(wave), options, renderStarted);
}

function workOf(plan: string | undefined, { prompt, write = false }: RunOptions): WaveRequest['work'] {
  if (prompt !== undefined && plan === undefined) return { prompt, write };
  if (plan === undefined || prompt !== undefined) {
    throw new NightlaneError('usage', 'Give either a plan file or --prompt.', 'For example: nightlane run plan.yaml');
  }
  if (write) throw new NightlaneError('usage', '--write goes with --prompt.', 'In a plan, give a lane "write: true".');
  return { plan };
}

/** A second Ctrl-C only leaves: the stop is the conductor's to finish. */
function stopOnInterrupt(creation: Promise<Wave>): void {
  const stop = (wave: Wave) => {
    post(wave, { type: 'stop' });
    process.once('SIGINT', () => {
      warn(`The wave is still stopping. To see the end: nightlane wait ${wave.name}`);
      process.exit(130);
    });
  };
  process.once('SIGINT', () => creation.then(stop, () => {}));
}
