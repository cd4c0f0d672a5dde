import { openSync, readlinkSync } from 'node:fs';
import { attempt } from '../errno.ts';
import type { Foreground } from '../types.ts';
import { libc } from './libc.ts';
import { readStat } from './proc.ts';

const tcgetattr = libc<[number, Buffer]>('int tcgetattr(int, void *)');
const tcsetattr = libc<[number, number, Buffer]>('int tcsetattr(int, int, void *)');
const tcsetpgrp = libc<[number, number]>('int tcsetpgrp(int, int)');
const setDisposition = libc<[number, number]>('long signal(int, long)');
const exitNow = libc<[number]>('void _exit(int)');
const SIGTTOU = 22;
const SIG_IGN = 1;
const TCSANOW = 0;

export const linuxForeground: Foreground = {
  inheritedDescriptors,
  ownsTerminal,
  saveTerminal,
  exit: (code) => exitNow(code) as never,
};

/**
 * Node marks descriptors 3 to 15 close-on-exec, inherited or not; higher ones pass through by themselves.
 * Its own are event descriptors, /dev/null, and pipes of which it holds both ends.
 */
function inheritedDescriptors(): number[] {
  const targets = Array.from({ length: 32 }, (_, fd) => attempt(() => readlinkSync(`/proc/self/fd/${fd}`)));
  const isNodes = (target: string) =>
    target.startsWith('anon_inode:') ||
    target === '/dev/null' ||
    (target.startsWith('pipe:') &&
      targets.indexOf(target) > 2 &&
      targets.indexOf(target) < targets.lastIndexOf(target));
  return targets.flatMap((target, fd) => (fd > 2 && fd < 16 && target && !isNodes(target) ? fd : []));
}

function ownsTerminal(): boolean {
  const self = readStat(process.pid);
  return self !== undefined && self.group === self.foregroundGroup;
}

function saveTerminal(): () => void {
  const group = readStat(process.pid)?.group;
  const terminal = ownsTerminal() ? attempt(() => openSync('/dev/tty', 'r+')) : undefined;
  const modes = Buffer.alloc(256);
  if (group === undefined || terminal === undefined || tcgetattr(terminal, modes) !== 0) return () => {};
  return () => {
    // If the job took the terminal for a group of its own, that group is gone by now. A live one is the shell's.
    const holder = readStat(process.pid)?.foregroundGroup ?? group;
    if (holder !== group && holder > 1 && attempt(() => process.kill(-holder, 0))) return;
    setDisposition(SIGTTOU, SIG_IGN);
    tcsetpgrp(terminal, group);
    tcsetattr(terminal, TCSANOW, modes);
  };
}
