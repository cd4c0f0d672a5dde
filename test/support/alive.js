import { closeSync, constants, existsSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export function isAlive(pid) {
  try {
    if (process.platform !== 'linux') return process.kill(pid, 0);
    return !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** What still lives of the zoo's shape that ran in this folder. */
export function survivors(dir) {
  const lists = ['pids', 'helpers'].map((file) => join(dir, file)).filter(existsSync);
  const pids = lists.flatMap((file) => readFileSync(file, 'utf8').match(/\d+/g) ?? []).map(Number);
  // A hopper's old pids may be anyone's by now.
  if (existsSync(join(dir, 'pulse'))) return [...pids.slice(0, 1).filter(isAlive), ...pulse(join(dir, 'pulse'))];
  return pids.filter(isAlive);
}

function pulse(fifo) {
  try {
    closeSync(openSync(fifo, constants.O_WRONLY | constants.O_NONBLOCK));
    return ['a hopper'];
  } catch (error) {
    if (error.code === 'ENXIO') return [];
    throw error;
  }
}
