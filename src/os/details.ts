import type { ProcessDetails, ProcessId } from './types.ts';

/** The command of a process that ended before it could be described. */
export const GONE = '(already gone)';
const LONGEST_COMMAND = 1000;

export function detailsOf(pid: number, command: string | undefined, ports: number[]): ProcessDetails {
  return {
    pid,
    command: (command || GONE).slice(0, LONGEST_COMMAND),
    ports: [...new Set(ports)].sort((a, b) => a - b),
  };
}

export function processKey({ pid, born }: ProcessId): string {
  return `${pid}/${born}`;
}
