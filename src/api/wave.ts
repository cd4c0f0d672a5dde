import { resolve } from 'node:path';
import * as control from '../wave/control.ts';
import { findTarget, findWave } from '../wave/find.ts';
import type { JournalReader } from '../wave/journal.ts';
import { refuseInsideLane } from '../wave/nesting.ts';
import { type Collection, collect } from '../wave/read/collect.ts';
import { type WaveStatus, waveStatus } from '../wave/read/status.ts';
import type { Wave } from '../wave/wave.ts';
import { type Duration, milliseconds } from './duration.ts';

export interface WaveOptions {
  cwd?: string;
  name?: string;
  agent?: string;
  base?: string;
}

export interface WaitOptions {
  /** After this long, the status is given as it stands. */
  timeout?: Duration;
  /** Ends the waiting, with its reason as the error. The wave goes on. */
  signal?: AbortSignal;
}

export interface WaveHandle {
  name: string;
  status(): WaveStatus;
  wait(options?: WaitOptions): Promise<WaveStatus>;
  /** The status now, and after each change until the end. A slow reader skips to the latest. */
  follow(options?: WaitOptions): AsyncIterable<WaveStatus>;
  stop(lane?: string): Promise<WaveStatus>;
  resume(options?: { lane?: string; note?: string }): Promise<WaveStatus>;
  collect(out?: string): Promise<Collection>;
}

/** Starts a plan, given by its path or as a value. The wave outlives this process. */
export async function startWave(plan: string | object, { cwd = '.', ...rest }: WaveOptions = {}): Promise<WaveHandle> {
  const work = typeof plan === 'string' ? { plan } : { inline: plan };
  const { startWave: start } = await import('../wave/start/start.ts');
  return handleOf((await start({ ...rest, cwd: resolve(cwd), work })).wave, resolve(cwd));
}

/** Runs a plan to its end. Here the signal stops the wave. */
export async function runWave(
  plan: string | object,
  options: WaveOptions & { signal?: AbortSignal } = {},
): Promise<WaveStatus> {
  const { signal, ...rest } = options;
  signal?.throwIfAborted();
  const wave = await startWave(plan, rest);
  return wave.wait({ signal }).catch((error) => (signal?.aborted ? wave.stop() : Promise.reject(error)));
}

/** A wave of the project around `cwd`, however it was started. */
export function openWave(name: string, { cwd = '.' }: { cwd?: string } = {}): WaveHandle {
  return handleOf(findWave(cwd, name), resolve(cwd));
}

function handleOf(wave: Wave, cwd: string): WaveHandle {
  const target = (lane?: string) => (lane === undefined ? { wave } : findTarget(cwd, `${wave.name}/${lane}`));
  return {
    name: wave.name,
    status: () => waveStatus(wave),
    wait: async ({ timeout, signal } = {}) => control.waitForWave(wave, { timeoutMs: milliseconds(timeout), signal }),
    follow: (options = {}) => statuses(wave, options),
    stop: async (lane) => control.stop(target(lane)),
    async resume({ lane, note } = {}) {
      refuseInsideLane();
      return control.resume(target(lane), note);
    },
    collect: (out) => collect(wave, out && resolve(cwd, out)),
  };
}

async function* statuses(wave: Wave, { timeout, signal }: WaitOptions): AsyncGenerator<WaveStatus> {
  const end = performance.now() + (milliseconds(timeout) ?? Number.POSITIVE_INFINITY);
  for (let seen = -1; ; ) {
    const until = (_: unknown, { offset }: JournalReader) => offset > seen;
    let offset = seen;
    const onChange = (journal: JournalReader) => {
      offset = journal.offset;
    };
    const status = await control.waitForWave(wave, { until, onChange, signal, timeoutMs: end - performance.now() });
    seen = offset;
    yield status;
    if (status.endedAt || performance.now() >= end) return;
  }
}
