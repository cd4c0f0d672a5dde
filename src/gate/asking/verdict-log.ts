import { appendFileSync } from 'node:fs';
import { attempt } from '../../os/errno.ts';
import { readIfThere } from '../../store/files.ts';
import type { Setting, Verdict } from '../types.ts';

/** A question has two lines: its `ask`, and what came of it. */
export interface LoggedVerdict extends Verdict {
  at: string;
  step: number;
  role: Setting['role'];
  command: string;
  question?: string;
  approvedBy?: string;
  deniedBy?: string;
}

const LONGEST_COMMAND = 20_000;

export function logVerdict(path: string, entry: Omit<LoggedVerdict, 'at'>): void {
  const over = entry.command.length - LONGEST_COMMAND;
  const command = over > 0 ? `${entry.command.slice(0, -over)} [${over} more characters]` : entry.command;
  appendFileSync(path, `${JSON.stringify({ at: new Date().toISOString(), ...entry, command })}\n`, { mode: 0o600 });
}

/** A line that a full disk tore is passed over. */
export function readRefusals(path: string): LoggedVerdict[] {
  const lines = readIfThere(path)?.split('\n') ?? [];
  return lines.flatMap((line) => (line.includes('"decision":"deny"') ? (attempt(() => JSON.parse(line)) ?? []) : []));
}
