import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { attempt } from '../errno.ts';
import { withDescendants } from '../lineage.ts';
import type { Member, ProcessId } from '../types.ts';

export interface Stat extends Member {
  /** Exited, and only waiting for its parent to notice. */
  dead: boolean;
  group: number;
  foregroundGroup: number;
}

let bootId: string | undefined;

export function readProc(pid: number | 'self', file: string): string | undefined {
  return attempt(() => readFileSync(`/proc/${pid}/${file}`, 'utf8'));
}

export function listPids(): number[] {
  return readdirSync('/proc').map(Number).filter(Number.isInteger);
}

export function readStat(pid: number): Stat | undefined {
  const text = readProc(pid, 'stat');
  if (!text) return undefined;
  // The name may hold spaces and brackets, so fields are counted from its end.
  const fields = text.slice(text.lastIndexOf(')') + 2).split(' ');
  bootId ??= attempt(() => readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()) ?? '';
  return {
    pid,
    parent: Number(fields[1]),
    born: `${bootId}/${fields[19]}`,
    // A zombie with several threads is a live process whose first thread has exited.
    dead: (fields[0] === 'Z' || fields[0] === 'X') && Number(fields[17]) <= 1,
    group: Number(fields[2]),
    foregroundGroup: Number(fields[5]),
  };
}

export function memoryOf({ pid }: ProcessId): number {
  return 1024 * Number(/^Pss:\s+(\d+)/m.exec(readProc(pid, 'smaps_rollup') ?? '')?.[1] ?? 0);
}

/** Live descendants, parents first. */
export function descendantsOf(root: number): Member[] {
  if (!existsSync(`/proc/self/task/${process.pid}/children`)) return scanForDescendants(root);
  const found: Stat[] = [];
  const parents = new Set([root]);
  for (const parent of parents) {
    for (const pid of childrenOf(parent)) {
      const stat = readStat(pid);
      // A pid that was reused since it was listed has a parent outside the family.
      if (!stat || parents.has(pid) || !parents.has(stat.parent)) continue;
      parents.add(pid);
      found.push(stat);
    }
  }
  return found.filter(({ dead }) => !dead);
}

function childrenOf(pid: number): number[] {
  const threads = attempt(() => readdirSync(`/proc/${pid}/task`)) ?? [];
  return threads.flatMap((thread) => readProc(pid, `task/${thread}/children`)?.match(/\d+/g) ?? []).map(Number);
}

/** For kernels built without the `children` files. */
function scanForDescendants(root: number): Member[] {
  const table = listPids().flatMap((pid) => readStat(pid) ?? []);
  return withDescendants(table, ({ parent }) => parent === root).filter(({ dead }) => !dead);
}
