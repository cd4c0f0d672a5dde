import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect } from 'vitest';
import { awaitLock, isLocked, sleepOnLock, tryLock } from '../../src/os/lock.ts';
import { test } from '../support/world.js';

/** Hands a lock over to a child, which holds it until it ends. */
function holder(path, seconds = '50') {
  const lock = tryLock(path);
  const child = spawn('sleep', [seconds], { stdio: ['ignore', 'ignore', 'ignore', lock.fd] });
  lock.release();
  return child;
}

test('a lock has one holder at a time', ({ world }) => {
  const path = world.path('lock');
  const lock = tryLock(path);
  expect([isLocked(path), tryLock(path)]).toEqual([true, undefined]);
  lock.release();
  expect([isLocked(path), world.has('lock')]).toEqual([false, true]);
});

test('looking at a lock creates nothing', ({ world }) => {
  expect([isLocked(world.path('lock')), world.has('lock')]).toEqual([false, false]);
});

test('a paused holder keeps its lock, and a killed one loses it at once', async ({ world }) => {
  const path = world.path('lock');
  const child = holder(path);
  child.kill('SIGSTOP');
  const whilePaused = tryLock(path);
  child.kill('SIGKILL');
  await once(child, 'exit');
  expect([whilePaused, isLocked(path)]).toEqual([undefined, false]);
});

test('a child does not inherit a lock that it was not given', ({ world }) => {
  const lock = tryLock(world.path('lock'));
  world.spawn('sleep', ['50']);
  lock.release();
  expect(isLocked(world.path('lock'))).toBe(false);
});

test.for([awaitLock, sleepOnLock])('%o gets the lock when its holder ends', async (wait, { world }) => {
  const path = world.path('lock');
  holder(path, '0.1');
  const lock = await wait(path);
  expect(isLocked(path)).toBe(true);
  lock.release();
  expect(isLocked(path)).toBe(false);
});
