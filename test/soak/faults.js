import { readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { processes } from './site.js';

const ROLES = {
  conductor: /^nightlane conductor/,
  sentinel: /^nightlane sentinel/,
  supervisor: /^nightlane supervisor/,
  keeper: /^nightlane keeper/,
  prover: /^nightlane prover/,
  client: /^nightlane (wait|resume|check|exec|service|status)/,
};

/** Deals one fault, and gives its name. With nothing to strike it gives none, and is not counted. */
export function strike(site, random) {
  const [kind, role, victim, length] = [random(), random(), random(), random()];
  if (kind < 0.06) return fillDisk(site, 50 + length * 400);
  if (kind < 0.12) return cutJournal(site, length);
  const [name, pattern] = Object.entries(ROLES)[Math.floor(role * Object.keys(ROLES).length)];
  const candidates = processes().filter(({ title }) => pattern.test(title));
  const { pid } = candidates[Math.floor(victim * candidates.length)] ?? {};
  if (!pid) return undefined;
  if (kind < 0.6) return signal(pid, 'SIGKILL') && `kill ${name}`;
  setTimeout(() => signal(pid, 'SIGCONT'), length * 1000);
  return signal(pid, 'SIGSTOP') && `pause ${name}`;
}

async function fillDisk({ state }, ms) {
  const filler = join(state, 'filler');
  try {
    writeFileSync(filler, Buffer.alloc(40 * 1024 * 1024));
  } catch (error) {
    if (error.code !== 'ENOSPC') throw error;
  }
  await pause(ms);
  rmSync(filler);
  return 'full disk';
}

/** As a power cut might: the writer dies, and part of its last line is gone, even if that was acted on. */
async function cutJournal({ journal }, share) {
  const crew = () => processes().filter(({ title }) => /^nightlane (conductor|sentinel) plan/.test(title));
  const paused = crew().filter(({ pid }) => signal(pid, 'SIGSTOP'));
  const [text, stopped] = [readFileSync(journal), crew()];
  const lastLine = text.length - text.lastIndexOf('\n', -2) - 1;
  const isStill = stopped.length > 0 && stopped.every(({ state }) => state === 'T') && text.length > 0;
  if (isStill) truncateSync(journal, text.length - Math.ceil(share * lastLine));
  for (const { pid } of stopped) signal(pid, 'SIGKILL');
  // A child has its parent's title until it starts its own program.
  for (const { pid } of paused) signal(pid, 'SIGCONT');
  return isStill && 'cut journal';
}

export function signal(pid, name) {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}
