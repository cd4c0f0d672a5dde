import { resolve } from 'node:path';
import { SHELLS, type Shell } from './gate/shells.ts';
import type { Verdict } from './gate/types.ts';
import type { CheckResult } from './proof/result.ts';
import { NightlaneError } from './store/errors.ts';

export type { Duration } from './api/duration.ts';
export { type Job, type JobOptions, type JobResult, runJob, startJob } from './api/job.ts';
export { openWave, runWave, startWave, type WaitOptions, type WaveHandle, type WaveOptions } from './api/wave.ts';
export type { Finding } from './proof/findings.ts';
export type { Collection } from './wave/read/collect.ts';
export type { LaneStatus } from './wave/read/lane-status.ts';
export type { WaveStatus } from './wave/read/status.ts';
export type { CheckResult, Verdict };
export { NightlaneError };

/** The gate's verdict on a command, by the policy of the project around `cwd`. It runs nothing. */
export async function judge(
  command: string,
  options: { cwd?: string; unattended?: boolean; shell?: Shell } = {},
): Promise<Verdict> {
  if (options.shell !== undefined && !SHELLS.includes(options.shell))
    throw new NightlaneError(
      'usage',
      `The gate reads no shell named ${options.shell}.`,
      `Use one of ${SHELLS.join(', ')}.`,
    );
  const [{ judgeCommand }, { localGate }] = await Promise.all([
    import('./gate/judge.ts'),
    import('./gate/policy/local.ts'),
  ]);
  const { policy, setting } = await localGate(
    resolve(options.cwd ?? '.'),
    options.unattended ? 'unattended' : undefined,
  );
  return judgeCommand(command, policy, setting, options.shell);
}

/** Runs the project's journeys on the reference and on the working tree, and says what differs. */
export async function check(options: { cwd?: string; against?: string; only?: string } = {}): Promise<CheckResult> {
  return (await import('./proof/check.ts')).check({ ...options, cwd: resolve(options.cwd ?? '.') });
}
