import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { basename } from 'node:path';
import { keepAwake } from '../os/awake.ts';
import { sleepOnLock } from '../os/lock.ts';
import { conduct } from './conductor.ts';
import { CREW_LOCK_FD, spawnMember } from './crew.ts';
import { readWave, wavePaths } from './wave.ts';

/** After this many early deaths in a row the wave is left `interrupted`, rather than crash for ever. */
const MAX_STRIKES = 25;
const EARLY_DEATH_MS = 5000;

/**
 * A sentinel is a conductor that waits for the lock. When the holder dies it takes over in place, with the
 * environment that it was born with, and posts a sentinel of its own.
 */
export async function serve(dir: string, role: string, earlierStrikes: number): Promise<void> {
  process.title = `nightlane ${role} ${basename(dir)}`;
  const lock = sleepOnLock(wavePaths(dir).conductorLock);
  const strikes = role === 'sentinel' && performance.now() < EARLY_DEATH_MS ? earlierStrikes + 1 : 0;
  if (strikes > MAX_STRIKES) throw new Error(`${MAX_STRIKES} conductors in a row died within seconds`);

  const dismissSentinel = postSentinel(dir, strikes);
  process.title = `nightlane conductor ${basename(dir)}`;
  const wave = readWave(dir);
  const allowSleep = wave?.keepAwake ? keepAwake(`nightlane is running the wave ${wave.name}`) : undefined;
  if (wave) await conduct(wave, lock);
  await allowSleep?.();
  await dismissSentinel();
}

function postSentinel(dir: string, strikes: number): () => Promise<void> {
  let sentinel: ChildProcess | undefined;
  let losses = 0;
  const post = () => {
    const postedAt = performance.now();
    sentinel = spawnMember(dir, CREW_LOCK_FD, 'sentinel', strikes).once('exit', () => {
      sentinel = undefined;
      losses = performance.now() - postedAt < EARLY_DEATH_MS ? losses + 1 : 0;
      if (losses <= MAX_STRIKES) post();
    });
  };
  post();
  return async () => {
    if (!sentinel?.removeAllListeners('exit').kill('SIGKILL')) return;
    sentinel.ref();
    await once(sentinel, 'exit');
  };
}
