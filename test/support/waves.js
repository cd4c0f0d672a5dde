import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive, until } from './world.js';

export function waveDir(world, wave = 'plan') {
  const [project] = readdirSync(join(world.state, 'projects'));
  return join(world.state, 'projects', project, 'waves', wave);
}

export function journalOf(world, wave) {
  const lines = readFileSync(join(waveDir(world, wave), 'journal.jsonl'), 'utf8').split('\n');
  return lines.slice(0, -1).map((line) => JSON.parse(line));
}

export function verdictsOf(world, lane, wave) {
  const lines = readFileSync(join(waveDir(world, wave), 'lanes', lane, 'verdicts.jsonl'), 'utf8').split('\n');
  return lines.slice(0, -1).map((line) => JSON.parse(line));
}

/** The command as a Node program, which the gate does not read: for testing what stands behind the gate. */
export function unjudged(world, command) {
  const source = `process.exitCode = require('node:child_process').spawnSync(${JSON.stringify(command)}, { shell: true, stdio: 'inherit' }).status;`;
  return `node ${world.write(join(world.root, 'unjudged.cjs'), source)}`;
}

/** The pids of a wave's conductor and of the sentinel among its children, once both are up. Linux only. */
export function crewOf(world, wave) {
  const proc = (pid, file) => (isAlive(pid) ? readFileSync(`/proc/${pid}/${file}`, 'utf8') : '');
  return until(() => {
    const conductor = journalOf(world, wave).findLast(({ type }) => type === 'conductor-started').pid;
    const children = proc(conductor, `task/${conductor}/children`).match(/\d+/g) ?? [];
    const sentinel = children.find((pid) => proc(pid, 'cmdline').startsWith('nightlane sentinel'));
    return sentinel && { conductor, sentinel: Number(sentinel) };
  });
}

/** The conductor is paused first, so that it cannot replace its sentinel. */
export async function killCrew(world, wave) {
  const { conductor, sentinel } = await crewOf(world, wave);
  process.kill(conductor, 'SIGSTOP');
  for (const pid of [sentinel, conductor]) process.kill(pid, 'SIGKILL');
  await until(async () => (await world.status(wave)).state === 'interrupted');
}

/** The files in which the wave's branch differs from main. */
export const landed = (world) => world.git('diff', '--name-only', 'main', 'nightlane/plan').split('\n').filter(Boolean);

/** A shell command that waits until the wave's branch differs from a commit, for 50 seconds at most. */
export const afterLanding = (commit) =>
  `for i in $(seq 500); do git diff --quiet ${commit} nightlane/plan || break; sleep 0.1; done`;
