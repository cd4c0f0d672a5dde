// Each takes a Scratch and gives one way to start, list and stop shell commands, or nothing if it is not installed.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { processesOfWave, until } from './measure.js';
import { peerProgram } from './peers.js';
import { onPath } from './scratch.js';

let waves = 0;

export function nightlane(scratch) {
  const wave = `wave${waves++}`;
  let client;
  let count;
  return {
    start(commands) {
      count = commands.length;
      client = scratch.startWave(wave, count, (id) => commands[id.slice(1)]);
    },
    list: () => scratch.nightlane('status', wave),
    stop: () => scratch.nightlane('stop', wave),
    pids: () => processesOfWave(scratch, client).map(({ pid }) => pid),
    async close() {
      if (scratch.json('ps').jobs.length > 0) throw new Error('stop returned while jobs were alive');
      await until(() => client.exitCode !== null);
      const stopped = scratch.json('status', wave).lanes.filter(({ cause }) => cause === 'stopped');
      if (stopped.length !== count) throw new Error(`only ${stopped.length} lanes were stopped`);
    },
  };
}

export function pm2(scratch) {
  const program = peerProgram('pm2');
  if (!program) return undefined;
  // A daemon of its own, which does not ask the network for a newer version: `touch` marks a home as not new.
  const PM2_HOME = mkdtempSync(join(scratch.root, 'pm2'));
  writeFileSync(join(PM2_HOME, 'touch'), '');
  Object.assign(scratch.env, { PM2_HOME, PM2_DISCRETE_MODE: 'true', PM2_DISABLE_VERSION_CHECK: 'true' });
  const run = (...args) => scratch.node(program, ...args);
  return {
    start(commands) {
      const shell = { script: onPath('sh'), interpreter: 'none', autorestart: false };
      const apps = commands.map((command, index) => ({ name: `job${index}`, args: ['-c', command], ...shell }));
      scratch.write('apps.json', JSON.stringify({ apps }));
      run('start', 'apps.json');
    },
    list: () => run('list'),
    stop: () => run('stop', 'all'),
    pids: () => [Number(readFileSync(join(PM2_HOME, 'pm2.pid'), 'utf8'))],
    close: () => run('kill'),
  };
}

export function pueue(scratch) {
  const [program, daemonProgram] = ['pueue', 'pueued'].map(peerProgram);
  if (!program) return undefined;
  const options = { cwd: scratch.dir, env: { PATH: scratch.env.PATH, HOME: mkdtempSync(join(scratch.root, 'q')) } };
  const run = (...args) => execFileSync(program, args, { ...options, stdio: 'pipe' });
  const answers = () => {
    try {
      return run('parallel', '0');
    } catch {
      return false;
    }
  };
  let daemon;
  return {
    async start(commands) {
      daemon = spawn(daemonProgram, [], { ...options, stdio: 'ignore' });
      await until(answers);
      for (const command of commands) run('add', '--', command);
    },
    list: () => run('status'),
    stop: () => run('kill', '--all'),
    pids: () => [daemon.pid],
    close: () => daemon.kill() && once(daemon, 'exit'),
  };
}
